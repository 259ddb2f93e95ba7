#include "shell/perfetto/flags.h"

#define IGNORED(name, letters, value)                                                                        \
    &(const struct flag)                                                                                     \
    {                                                                                                        \
        name, letters, value, NULL, FLAG_REPEATABLE                                                          \
    }
#define UNSUPPORTED(name, letters, value)                                                                    \
    &(const struct flag)                                                                                     \
    {                                                                                                        \
        name, letters, value, NULL, FLAG_UNSUPPORTED                                                         \
    }

/* No result depends on these. */
const struct flag *const ignored_perfetto_flags[] = {
    IGNORED("no-ftrace-raw", "", NULL),
    IGNORED("full-sort", "", NULL),
    IGNORED("crop-track-events", "", NULL),
    IGNORED("analyze-trace-proto-content", "", NULL),
    IGNORED("extra-checks", "", NULL),
    IGNORED("dev", "", NULL),
    IGNORED("dev-flag", "", "K=V"),
    IGNORED("allow-sql-file-access", "", NULL),
    IGNORED("register-files-dir", "", "DIR"),
    IGNORED("metatrace-buffer-capacity", "", "N"),
    IGNORED("metatrace-categories", "", "LIST"),
    NULL,
};

const struct flag *const unsupported_perfetto_flags[] = {
    UNSUPPORTED("metric-extension", "", "DIR@PATH"),
    UNSUPPORTED("summary", "", NULL),
    UNSUPPORTED("summary-spec", "", "FILE"),
    UNSUPPORTED("summary-metrics-v2", "", "LIST"),
    UNSUPPORTED("summary-metadata-query", "", "ID"),
    UNSUPPORTED("summary-format", "", "FORMAT"),
    UNSUPPORTED("override-stdlib", "", "DIR"),
    UNSUPPORTED("metatrace", "m", "FILE"),
    NULL,
};
