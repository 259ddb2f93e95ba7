/* The modules that can be included. A module's key is its package's name, a dot and its own name. */
#ifndef HS_SQL_DIALECT_PACKAGES_H
#define HS_SQL_DIALECT_PACKAGES_H

#include "sql/dialect/dialect.h"

struct hs_module_text {
    const char *name, *sql;
};

/* The files under src/sql/stdlib, by key, up to one without a name. scripts/embed-texts writes the list. */
extern const struct hs_module_text hs_built_in_modules[];

struct hs_sql_package {
    const char *name;
    bool is_built_in;
};

struct hs_module {
    const char *key, *sql;
    const struct hs_sql_package *package;
    enum { HS_MODULE_WAITING, HS_MODULE_RUNNING, HS_MODULE_INCLUDED, HS_MODULE_POISONED } state;
    size_t done; /* Bytes of `sql` that have run. An include that was cancelled goes on from there. */
};

/* Fills dialect->packages and dialect->modules, unless that was done. */
hs_status hs_open_packages(struct hs_dialect *dialect);

/* The package whose name is `key` or a dotted prefix of it, or NULL. */
const struct hs_sql_package *hs_find_package(const struct hs_dialect *dialect, struct hs_bytes key);

/* Copies the modules, whose names leave out the package's. A failure changes nothing; the message is in the
 * env. */
hs_status hs_add_sql_package(struct hs_dialect *dialect, const char *name, const char *const *module_names,
                             const char *const *module_texts, size_t count, bool replaces);

/* Whether `key` starts with `prefix` and a dot. */
static inline bool hs_is_under(struct hs_bytes key, struct hs_bytes prefix)
{
    return key.size > prefix.size && key.data[prefix.size] == '.' &&
           hs_equal(hs_head(key, prefix.size), prefix);
}

#endif
