/* Where the user keeps the names that a trace lacks: binaries with symbols, and R8 or ProGuard mappings. They
 * are given by flags and by Perfetto's environment variables. Whatever returns false has reported why. */
#ifndef SHELL_NAMES_H
#define SHELL_NAMES_H

#include "base/bytes.h"
#include "shell/arguments.h"

#include <heapsql.h>

extern const struct flag symbols_flag, mapping_flag;

struct names {
    heapsql_names *set;
    bool has_places, has_mappings;
};

void names_open(struct names *names);
void names_close(struct names *names);

/* Adds a place that need not exist. */
void names_add_place(struct names *names, heapsql_place kind, const char *path);

/* The same for each path of a list, which may be NULL. */
void names_add_places(struct names *names, heapsql_place kind, const char *list, const char *separators);

/* --symbols and PERFETTO_BINARY_PATH. Unless `may_probe`, PERFETTO_SYMBOLIZER_MODE is ignored. */
bool names_read_places(struct names *names, const struct arguments *arguments, bool may_probe);

/* Each [PACKAGE=]FILE that is given with `flag`. */
bool names_read_mappings(struct names *names, const struct arguments *arguments, const struct flag *flag);

/* PERFETTO_PROGUARD_MAP. Unless `is_needed`, a mapping that cannot be read is only a warning. */
bool names_read_mapping_variable(struct names *names, bool is_needed);

/* Symbolizes without changing the trace. */
bool names_find_symbols(struct names *names, heapsql *handle, const char *trace_name, heapsql_detail detail);

/* Borrowed until the names are closed. */
struct hs_bytes names_packets(struct names *names, heapsql_packets kind);

/* Gives the trace all the names that are found. */
bool names_apply(struct names *names, heapsql *handle, const char *trace_name);

#endif
