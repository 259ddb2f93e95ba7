/* A node is a group of visits to sites. Opening it moves each visit on, to the site's children or to its
 * parent, and groups them again by name. The largest node that waits is opened next. */
#include "analysis/flame/flame.h"

#include <ctype.h>

#include "base/map.h"

enum { MOST_NODES = 20000 };

struct visit {
    uint32_t site, field;
    uint32_t origin; /* The site whose amounts it carries. */
};

typedef HS_ARRAY(struct visit) visit_array;

struct group {
    struct hs_flame_node node;
    visit_array visits;
    uint64_t example_magnitude;
    bool is_wanted, is_in_focus;
};

typedef HS_ARRAY(struct group) group_array;
typedef HS_ARRAY(struct hs_flame_node) node_array;

struct cutter {
    struct hs_pool *pool;
    struct hs_flame_source source;
    bool is_bottom_up;
    /* By site. From the top down the amounts include the descendants', and one more item is above all. */
    struct hs_flame_amounts *amounts;
    uint32_t *first_children, *next_siblings; /* One more than a site. */

    struct hs_map wanted; /* Hashes that are given whatever their size. */
    struct hs_cell focus;
    uint64_t least;
    uint32_t most_nodes;
    bool lists_children; /* All of the focus's, and nothing below them. */
    group_array waiting, found;
    visit_array next;
};

static uint64_t extend_hash(const struct cutter *cutter, uint64_t hash, uint32_t site, uint32_t field)
{
    const uint64_t *hashes = cutter->source.hashes;
    hash = (hash ^ hash >> 32) * 0x9e3779b97f4a7c15U + hashes[cutter->source.sites[site].name];
    return (hash ^ hash >> 29) * 0xd6e8feb86659fd93U + (field ? hashes[field] : 0);
}

static bool is_match(const struct cutter *cutter, uint32_t site, uint32_t field)
{
    return hs_bits_has(&cutter->source.matching_names, cutter->source.sites[site].name) ||
           hs_bits_has(&cutter->source.matching_fields, field);
}

static void add_amounts(struct hs_flame_amounts *sum, const struct hs_flame_amounts *amounts)
{
    hs_accumulate(&sum->size, amounts->size);
    hs_accumulate(&sum->count, amounts->count);
    hs_accumulate(&sum->matched_size, amounts->matched_size);
    sum->magnitude += amounts->magnitude;
}

static hs_status weigh_sites(struct cutter *cutter, struct hs_flame_amounts *whole)
{
    const uint32_t count = cutter->source.site_count;
    struct hs_bits matched = {0};
    HS_ALLOC_OR_RETURN(cutter->pool, cutter->amounts, (size_t)count + 1);
    for (uint32_t i = 0; i < count; i++) {
        const struct hs_flame_site *site = &cutter->source.sites[i];
        const bool is_matched = hs_bits_has(&matched, site->parent) || is_match(cutter, i, site->field);
        if (is_matched)
            HS_TRY(hs_bits_add(cutter->pool, &matched, i));
        cutter->amounts[i] =
            (struct hs_flame_amounts){site->size, site->count, is_matched ? site->size : 0,
                                      site->size < 0 ? -(uint64_t)site->size : (uint64_t)site->size};
        add_amounts(whole, &cutter->amounts[i]);
    }
    if (cutter->is_bottom_up)
        return HS_OK;
    HS_ALLOC_OR_RETURN(cutter->pool, cutter->first_children, (size_t)count + 1);
    HS_ALLOC_OR_RETURN(cutter->pool, cutter->next_siblings, (size_t)count + 1);
    for (uint32_t i = count; i-- > 0;) {
        const uint32_t parent = HS_MIN(cutter->source.sites[i].parent, count);
        add_amounts(&cutter->amounts[parent], &cutter->amounts[i]);
        cutter->next_siblings[i] = cutter->first_children[parent];
        cutter->first_children[parent] = i + 1;
    }
    return HS_OK;
}

static hs_status want_way_down(struct cutter *cutter)
{
    const struct hs_flame_site *sites = cutter->source.sites;
    uint64_t *hashes;
    HS_ALLOC_OR_RETURN(cutter->pool, hashes, (size_t)cutter->source.site_count + 1);
    for (uint32_t site = 0; site < cutter->source.site_count; site++) {
        const uint32_t parent = sites[site].parent;
        hashes[site] = extend_hash(cutter, parent == HS_NONE ? 0 : hashes[parent], site, sites[site].field);
        if (hashes[site] != (uint64_t)cutter->focus.value)
            continue;
        for (; site != HS_NONE; site = sites[site].parent)
            HS_TRY(hs_map_put(cutter->pool, &cutter->wanted, hashes[site], 0));
        break;
    }
    return HS_OK;
}

static hs_status want_way_up(struct cutter *cutter)
{
    const struct hs_flame_site *sites = cutter->source.sites;
    hs_u64_array way = {0};
    for (uint32_t origin = 0; origin < cutter->source.site_count; origin++) {
        HS_TRY(hs_check_cancelled(cutter->pool->env));
        uint64_t hash = 0;
        way.count = 0;
        for (uint32_t site = sites[origin].size ? origin : HS_NONE, field = 0;
             site != HS_NONE && hash != (uint64_t)cutter->focus.value;
             field = sites[site].field, site = sites[site].parent) {
            hash = extend_hash(cutter, hash, site, field);
            HS_TRY(HS_PUSH(cutter->pool, &way, hash));
        }
        if (hash != (uint64_t)cutter->focus.value)
            continue;
        for (uint32_t i = 0; i < way.count; i++)
            HS_TRY(hs_map_put(cutter->pool, &cutter->wanted, way.at[i], 0));
        break;
    }
    return HS_OK;
}

/* Puts the visits that follow a group's in `next`, and notes what ends in the group. A field goes with the
 * object that it holds on the way down, and with its owner on the way up. */
static hs_status move_on(struct cutter *cutter, struct group *group)
{
    const struct hs_flame_site *sites = cutter->source.sites;
    cutter->next.count = 0;
    for (uint32_t site = 0; cutter->is_bottom_up && !group->node.depth && site < cutter->source.site_count;
         site++)
        HS_TRY(HS_PUSH(cutter->pool, &cutter->next, (struct visit){site, 0, site}));
    for (uint32_t i = 0; i < group->visits.count; i++) {
        const struct visit visit = group->visits.at[i];
        if (cutter->is_bottom_up && sites[visit.site].parent != HS_NONE) {
            HS_TRY(HS_PUSH(cutter->pool, &cutter->next,
                           (struct visit){sites[visit.site].parent, sites[visit.site].field, visit.origin}));
        } else if (group->node.depth) {
            hs_accumulate(&group->node.self_size, sites[visit.origin].size);
            hs_accumulate(&group->node.self_count, sites[visit.origin].count);
        }
        for (uint32_t after = cutter->is_bottom_up ? 0 : cutter->first_children[visit.site]; after;
             after = cutter->next_siblings[after - 1])
            HS_TRY(HS_PUSH(cutter->pool, &cutter->next,
                           (struct visit){after - 1, sites[after - 1].field, after - 1}));
    }
    return HS_OK;
}

/* Groups `next` into `found`, with `places` from their hashes. Visits without bytes are dropped. */
static hs_status group_visits(struct cutter *cutter, const struct hs_flame_node *parent,
                              struct hs_map *places)
{
    cutter->found.count = 0;
    for (uint32_t i = 0; i < cutter->next.count; i++) {
        HS_TRY(hs_check_cancelled_at(cutter->pool->env, i));
        const struct visit visit = cutter->next.at[i];
        const struct hs_flame_amounts *amounts = &cutter->amounts[visit.origin];
        if (!amounts->magnitude)
            continue;
        const uint64_t hash = extend_hash(cutter, (uint64_t)parent->hash, visit.site, visit.field);
        uint32_t place = hs_map_get(places, hash);
        if (place == HS_NONE) {
            place = cutter->found.count;
            const struct hs_flame_node node = {.hash = (int64_t)hash,
                                               .depth = parent->depth + 1,
                                               .name = cutter->source.sites[visit.site].name,
                                               .field = visit.field,
                                               .is_match = is_match(cutter, visit.site, visit.field)};
            HS_TRY(HS_PUSH(cutter->pool, &cutter->found, (struct group){node}));
            HS_TRY(hs_map_put(cutter->pool, places, hash, place));
        }
        struct group *group = &cutter->found.at[place];
        add_amounts(&group->node.all, amounts);
        if (amounts->magnitude > group->example_magnitude) {
            group->example_magnitude = amounts->magnitude;
            group->node.example = cutter->source.sites[visit.site].example;
        }
    }
    return HS_OK;
}

static bool is_worth_waiting(const struct cutter *cutter, const struct group *group)
{
    return group->is_wanted || (group->is_in_focus && group->node.all.magnitude >= cutter->least);
}

/* Makes the group a row, with all its children pruned, and has those wait that may become rows too. */
static hs_status open_group(struct cutter *cutter, struct group group, struct hs_pool *kept, node_array *rows)
{
    struct hs_map places = {0};
    const bool is_focus = cutter->focus.present && group.node.hash == cutter->focus.value;
    if (is_focus && !cutter->lists_children) {
        group.is_in_focus = true;
        cutter->least = group.node.all.magnitude / cutter->most_nodes;
    }
    HS_TRY(move_on(cutter, &group));
    HS_TRY(group_visits(cutter, &group.node, &places));
    for (uint32_t i = 0; i < cutter->found.count; i++) {
        struct group *child = &cutter->found.at[i];
        child->node.parent = rows->count;
        child->is_in_focus = group.is_in_focus;
        child->is_wanted = (is_focus && cutter->lists_children) ||
                           hs_map_get(&cutter->wanted, (uint64_t)child->node.hash) != HS_NONE;
    }
    for (uint32_t i = 0; i < cutter->next.count; i++) {
        const struct visit visit = cutter->next.at[i];
        if (!cutter->amounts[visit.origin].magnitude)
            continue;
        const uint64_t hash = extend_hash(cutter, (uint64_t)group.node.hash, visit.site, visit.field);
        struct group *child = &cutter->found.at[hs_map_get(&places, hash)];
        if (is_worth_waiting(cutter, child))
            HS_TRY(HS_PUSH(cutter->pool, &child->visits, visit));
    }
    for (uint32_t i = 0; i < cutter->found.count; i++)
        if (is_worth_waiting(cutter, &cutter->found.at[i]))
            HS_TRY(HS_PUSH(cutter->pool, &cutter->waiting, cutter->found.at[i]));
    hs_free(cutter->pool, places.entries);
    hs_free(cutter->pool, group.visits.at);

    group.node.pruned_size = hs_wrapping_subtract(group.node.all.size, group.node.self_size);
    group.node.pruned_count = cutter->found.count;
    if (group.node.parent != HS_NONE) {
        struct hs_flame_node *parent = &rows->at[group.node.parent];
        parent->pruned_size = hs_wrapping_subtract(parent->pruned_size, group.node.all.size);
        parent->pruned_count--;
    }
    return HS_PUSH(kept, rows, group.node);
}

static struct group take_largest(group_array *waiting)
{
    struct group *largest = &HS_LAST(waiting);
    for (uint32_t i = 0; i < waiting->count && !largest->is_wanted; i++)
        if (waiting->at[i].node.all.magnitude > largest->node.all.magnitude)
            largest = &waiting->at[i];
    const struct group taken = *largest;
    *largest = waiting->at[--waiting->count];
    return taken;
}

/* Takes one from the start of a list. */
static hs_status read_hash(struct hs_env *env, struct hs_bytes *list, uint64_t *hash)
{
    const struct hs_bytes digits = hs_before(*list, ",");
    bool is_hex = digits.size && digits.size <= 2 * sizeof *hash;
    *hash = 0;
    for (size_t i = 0; is_hex && i < digits.size; i++) {
        const uint8_t digit = digits.data[i];
        is_hex = isxdigit(digit);
        *hash = *hash << 4 | (digit <= '9' ? digit - '0' : (digit | 0x20) - 'a' + 10);
    }
    *list = hs_after(*list, ",");
    return is_hex ? HS_OK : hs_fail(env, HS_SQL, "a node of a flame graph is named by its hash, in hex");
}

static hs_status choose_nodes(struct cutter *cutter, const struct hs_argument *focus, struct hs_bytes hashes)
{
    uint64_t hash = 0;
    if (hashes.data) {
        while (hashes.size) {
            HS_TRY(read_hash(cutter->pool->env, &hashes, &hash));
            HS_TRY(hs_map_put(cutter->pool, &cutter->wanted, hash, 0));
        }
        return HS_OK;
    }
    if (focus->type != HS_ARGUMENT_NULL)
        HS_TRY(read_hash(cutter->pool->env, &(struct hs_bytes){focus->text.data, focus->text.size}, &hash));
    cutter->focus = hs_integer((int64_t)hash);
    if (!hash)
        return HS_OK;
    return cutter->is_bottom_up ? want_way_up(cutter) : want_way_down(cutter);
}

hs_status hs_cut_flame(struct hs_derivation call, const struct hs_flame_source *source,
                       const struct hs_argument *arguments, void *rows)
{
    enum { IS_BOTTOM_UP, FOCUS, MOST, HASHES };
    const struct hs_cell most = arguments[MOST].integer;
    const struct hs_cell is_bottom_up = arguments[IS_BOTTOM_UP].integer;
    struct cutter cutter = {
        call.scratch, *source, is_bottom_up.present && is_bottom_up.value,
        .most_nodes = most.present && most.value > 0 ? (uint32_t)HS_MIN(most.value, MOST_NODES) : MOST_NODES};
    cutter.lists_children = most.present && !most.value;
    struct group whole = {{.parent = HS_NONE, .example = HS_NONE}};
    HS_TRY(weigh_sites(&cutter, &whole.node.all));
    HS_TRY(choose_nodes(&cutter, &arguments[FOCUS], arguments[HASHES].text));
    if (!cutter.is_bottom_up)
        HS_TRY(HS_PUSH(call.scratch, &whole.visits, (struct visit){source->site_count}));
    HS_TRY(open_group(&cutter, whole, call.kept, rows));
    for (uint32_t in_focus = 0; cutter.waiting.count && in_focus < cutter.most_nodes;) {
        const struct group group = take_largest(&cutter.waiting);
        in_focus += group.is_in_focus;
        HS_TRY(open_group(&cutter, group, call.kept, rows));
    }
    return HS_OK;
}
