#include "analysis/stacks/stack_filters.h"

#include "analysis/stacks/frame_functions.h"
#include "base/buffer.h"
#include "base/lines.h"
#include "tables/trace.h"

struct last_list {
    struct hs_buffer text;
    bool is_read;
};

struct filters {
    struct last_list skipped_list, rule_list;
    struct hs_bits skipped;
    struct hs_stack_rules rules;
};

static hs_status start_filters(struct hs_derivation derivation, void *result)
{
    (void)derivation, (void)result;
    return HS_OK;
}

static const struct hs_derived_kind filters_kind = {sizeof(struct filters), start_filters, "stack_filters",
                                                    HS_PER_SESSION};

static bool is_last(const struct last_list *last, struct hs_bytes list)
{
    return last->is_read && hs_equal(hs_buffer_bytes(&last->text), list);
}

static hs_status keep(struct hs_pool *pool, struct last_list *last, struct hs_bytes list)
{
    hs_free(pool, last->text.bytes.at);
    last->text = hs_buffer_new(pool);
    hs_buffer_add(&last->text, list);
    last->is_read = last->text.status == HS_OK;
    return last->text.status;
}

hs_status hs_read_skipped_functions(struct hs_store *store, struct hs_bytes list, const struct hs_bits **out)
{
    struct hs_pool *pool = &store->session->pool;
    const struct hs_frame_functions *all;
    struct filters *filters;
    HS_TRY(hs_derive(store, &hs_frame_functions_kind, &all));
    HS_TRY(hs_derive(store, &filters_kind, &filters));
    *out = &filters->skipped;
    if (is_last(&filters->skipped_list, list))
        return HS_OK;
    filters->skipped_list.is_read = false;
    hs_free(pool, filters->skipped.words.at);
    filters->skipped = (struct hs_bits){0};
    for (struct hs_bytes rest = list; rest.size; hs_take_literal(&rest, ",")) {
        int64_t id;
        if (!hs_take_decimal(&rest, &id) || id < 0 || id >= all->functions.count)
            return hs_fail(pool->env, HS_SQL,
                           "the functions to skip must be ids of stack_profile_frame_function, as in '3,17'");
        HS_TRY(hs_bits_add(pool, &filters->skipped, (uint32_t)id));
    }
    return keep(pool, &filters->skipped_list, list);
}

static hs_status take_rule(struct hs_pool *pool, struct hs_bytes *rest, struct hs_stack_rules *rules)
{
    int64_t rule;
    int64_t function;
    uint64_t key;
    struct hs_map *map = &rules->by_hash;
    bool has_rule = hs_take_decimal(rest, &rule) && rule >= 0 && rule < HS_NONE;
    if (has_rule && hs_take_literal(rest, ":") && hs_take_decimal(rest, &function)) {
        map = &rules->by_function;
        key = (uint64_t)function;
    } else if (!has_rule || !hs_take_literal(rest, "#") || !hs_take_hex(rest, &key)) {
        return hs_fail(pool->env, HS_SQL, "the rules must be as in '0:17,1#9f0c'");
    }
    return rule < hs_map_get(map, key) ? hs_map_put(pool, map, key, (uint32_t)rule) : HS_OK;
}

hs_status hs_read_stack_rules(struct hs_store *store, struct hs_bytes list, const struct hs_stack_rules **out)
{
    static const struct hs_stack_rules none = {0};
    struct hs_pool *pool = &store->session->pool;
    struct filters *filters;
    HS_TRY(hs_derive(store, &filters_kind, &filters));
    *out = list.size ? &filters->rules : &none;
    if (!list.size || is_last(&filters->rule_list, list))
        return HS_OK;
    filters->rule_list.is_read = false;
    hs_free(pool, filters->rules.by_function.entries);
    hs_free(pool, filters->rules.by_hash.entries);
    filters->rules = none;
    for (struct hs_bytes rest = list; rest.size; hs_take_literal(&rest, ","))
        HS_TRY(take_rule(pool, &rest, &filters->rules));
    return keep(pool, &filters->rule_list, list);
}
