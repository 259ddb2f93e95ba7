/* Where the user keeps the names that a trace lacks: binaries with symbols, and R8 or ProGuard mappings. They
 * are given by flags and by Perfetto's environment variables. Whatever returns false has reported why. */
#ifndef SHELL_NAMES_H
#define SHELL_NAMES_H

#include "shell/arguments.h"
#include "symbols/symbolize.h"

extern const struct flag symbols_flag, mapping_flag;

/* It must not move once it is open. */
struct names {
    HS_ARRAY(struct symbol_place) places;
    struct symbol_search search; /* Its places are set from the above when it is used. */
    bool expects_symbols;        /* Finding none at all deserves a warning. */
    struct hs_buffer mappings;   /* Packets. */
    struct hs_env env;
    struct hs_pool pool;
};

void names_open(struct names *names);
void names_close(struct names *names);

/* Adds each path of a list, unchecked. `list` may be NULL. */
void names_add_places(struct names *names, const char *list, const char *separators, bool is_probed);

/* --symbols and PERFETTO_BINARY_PATH. Unless `may_probe`, PERFETTO_SYMBOLIZER_MODE is ignored. */
bool names_read_places(struct names *names, const struct arguments *arguments, bool may_probe);

/* Each [PACKAGE=]FILE that is given with `flag`. */
bool names_read_mappings(struct names *names, const struct arguments *arguments, const struct flag *flag);

/* PERFETTO_PROGUARD_MAP. Unless `is_needed`, a mapping that cannot be read is only a warning. */
bool names_read_mapping_variable(struct names *names, bool is_needed);

enum symbol_detail {
    TELL_DOUBTS,  /* Files that were refused, or taken on trust. */
    TELL_MISSING, /* Also the binaries whose frames still have no names. */
    TELL_EVERYTHING,
};

/* Symbolizes without changing the trace. Either way, free the symbols. */
bool names_find_symbols(struct names *names, heapsql *handle, const char *trace_name,
                        enum symbol_detail detail, struct symbols *symbols);

/* Gives the trace all the names that are found. */
bool names_apply(struct names *names, heapsql *handle, const char *trace_name);

#endif
