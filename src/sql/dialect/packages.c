#include "sql/dialect/packages.h"

static hs_status open_built_in(struct hs_dialect *dialect, const struct hs_module_text *text)
{
    struct hs_bytes name = hs_before(hs_text(text->name), ".");
    void **slot = hs_registry_slot(dialect, &dialect->packages, name);
    if (slot && !*slot) {
        struct hs_sql_package *package = hs_alloc(dialect->pool, 1, sizeof *package);
        if (!package || !(package->name = hs_dialect_keep(dialect, name)))
            return HS_NOMEM;
        package->is_built_in = true;
        *slot = package;
    }
    struct hs_module *module = slot ? hs_alloc(dialect->pool, 1, sizeof *module) : NULL;
    if (!module)
        return HS_NOMEM;
    *module = (struct hs_module){.key = text->name, .sql = text->sql, .package = *slot};
    slot = hs_registry_slot(dialect, &dialect->modules, hs_text(text->name));
    if (!slot)
        return HS_NOMEM;
    *slot = module;
    return HS_OK;
}

hs_status hs_open_packages(struct hs_dialect *dialect)
{
    for (; hs_built_in_modules[dialect->opened_modules].name; dialect->opened_modules++)
        HS_TRY(open_built_in(dialect, &hs_built_in_modules[dialect->opened_modules]));
    return HS_OK;
}

const struct hs_sql_package *hs_find_package(const struct hs_dialect *dialect, struct hs_bytes key)
{
    for (uint32_t i = 0; i < dialect->packages.values.count; i++) {
        const struct hs_sql_package *package = dialect->packages.values.at[i];
        if (package && (hs_equal(key, hs_text(package->name)) || hs_is_under(key, hs_text(package->name))))
            return package;
    }
    return NULL;
}

/* Whether an INCLUDE can spell it. */
static bool is_dotted_name(const char *name)
{
    return *name && *name != '.' && !hs_ends_with(hs_text(name), ".") && !strstr(name, "..") &&
           !strstr(name, "--") && !strpbrk(name, " \t\r\n*;'\"`[/!");
}

static hs_status check_name(struct hs_dialect *dialect, const char *name, bool replaces)
{
    struct hs_env *env = dialect->pool->env;
    if (!is_dotted_name(name))
        return hs_fail(env, HS_MISUSE, "'%s' cannot be the name of a package", name);
    for (uint32_t i = 0; i < dialect->packages.values.count; i++) {
        const struct hs_sql_package *other = dialect->packages.values.at[i];
        if (!other)
            continue;
        if (strcmp(name, other->name) == 0 && !replaces)
            return hs_fail(env, HS_MISUSE, "there is already a package named '%s'", name);
        if (hs_is_under(hs_text(name), hs_text(other->name)) ||
            hs_is_under(hs_text(other->name), hs_text(name)))
            return hs_fail(env, HS_MISUSE, "package '%s' would overlap package '%s'", name, other->name);
    }
    return HS_OK;
}

/* Makes all that can fail, down to the module's slot. */
static hs_status prepare_module(struct hs_dialect *dialect, const struct hs_sql_package *package,
                                const char *name, const char *sql, struct hs_module *module)
{
    char *key = sqlite3_mprintf("%s.%s", package->name, name);
    *module = (struct hs_module){
        .key = key ? hs_dialect_keep(dialect, hs_text(key)) : NULL,
        .sql = hs_dialect_keep(dialect, hs_text(sql)),
        .package = package,
    };
    sqlite3_free(key);
    return module->key && module->sql && hs_registry_slot(dialect, &dialect->modules, hs_text(module->key))
               ? HS_OK
               : HS_NOMEM;
}

static void **module_slot(const struct hs_dialect *dialect, const struct hs_module *module)
{
    return &dialect->modules.values.at[hs_strings_find(&dialect->modules.names, hs_text(module->key)) - 1];
}

hs_status hs_add_sql_package(struct hs_dialect *dialect, const char *name, const char *const *module_names,
                             const char *const *module_texts, size_t count, bool replaces)
{
    HS_TRY(hs_open_packages(dialect));
    HS_TRY(check_name(dialect, name, replaces));
    struct hs_sql_package *package = hs_alloc(dialect->pool, 1, sizeof *package);
    struct hs_module *modules = hs_alloc(dialect->pool, count, sizeof *modules);
    if (!package || !modules || !(package->name = hs_dialect_keep(dialect, hs_text(name))))
        return HS_NOMEM;
    for (size_t i = 0; i < count; i++)
        HS_TRY(prepare_module(dialect, package, module_names[i], module_texts[i], &modules[i]));
    void **slot = hs_registry_slot(dialect, &dialect->packages, hs_text(name));
    if (!slot)
        return HS_NOMEM;

    for (uint32_t i = 0; i < dialect->modules.values.count; i++) {
        const struct hs_module *old = dialect->modules.values.at[i];
        if (old && old->package == *slot)
            dialect->modules.values.at[i] = NULL;
    }
    *slot = package;
    for (size_t i = 0; i < count; i++)
        *module_slot(dialect, &modules[i]) = &modules[i];
    return HS_OK;
}
