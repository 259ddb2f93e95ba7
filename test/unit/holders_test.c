/* Groups, cuts and holders against a plain search of random heap dumps with those objects or references
 * removed. */
#include <inttypes.h>

#include "queries.h"
#include "random.h"
#include "random_graph.h"
#include "testing.h"

enum { SEEDS = 150, QUESTIONS = 6, MOST_OBJECTS = 70 };

/* Some of a dump's objects, by place. */
struct set {
    bool has[MOST_OBJECTS];
};

static const struct set nothing;

static bool is_cleared(const struct model_reference *reference, const char *field)
{
    return field && reference->field_name && strcmp(reference->field_name, field) == 0;
}

static struct set search(const struct model_dump *dump, const struct set *gone, const char *cleared_field)
{
    struct set alive = {0};
    uint32_t stack[MOST_OBJECTS];
    uint32_t height = 0;
    for (uint32_t place = 0; place < dump->objects.count; place++) {
        alive.has[place] = dump->objects.at[place].root_type && !gone->has[place];
        if (alive.has[place])
            stack[height++] = place;
    }
    while (height) {
        const struct hs_range references = dump->objects.at[stack[--height]].references;
        for (uint32_t i = references.begin; i < references.end; i++) {
            const struct model_reference *reference = &dump->references.at[i];
            if (!reference->is_followed || is_cleared(reference, cleared_field) ||
                gone->has[reference->target] || alive.has[reference->target])
                continue;
            alive.has[reference->target] = true;
            stack[height++] = reference->target;
        }
    }
    return alive;
}

static struct set minus(struct set set, struct set others)
{
    for (uint32_t place = 0; place < MOST_OBJECTS; place++)
        set.has[place] &= !others.has[place];
    return set;
}

static uint32_t count_of(struct set set)
{
    uint32_t count = 0;
    for (uint32_t place = 0; place < MOST_OBJECTS; place++)
        count += set.has[place];
    return count;
}

/* Its size and native size. */
static const char *sizes_of(const struct model_dump *dump, struct set set)
{
    int64_t size = 0;
    int64_t native_size = 0;
    for (uint32_t place = 0; place < dump->objects.count; place++) {
        hs_accumulate(&size, set.has[place] ? dump->objects.at[place].self_size : 0);
        hs_accumulate(&native_size, set.has[place] ? dump->objects.at[place].native_size : 0);
    }
    return format_text("%" PRId64 "|%" PRId64, size, native_size);
}

/* Some objects, and the same as arguments in SQL. */
struct choice {
    struct set set;
    const char *object_ids, *type_ids;
};

static struct choice choose(const struct model_dump *dump, bool takes_objects, bool takes_class)
{
    struct choice choice = {.object_ids = "NULL", .type_ids = "NULL"};
    const uint32_t rarity = 1 + random_below(12);
    const struct model_object *sample = &dump->objects.at[random_below(dump->objects.count)];
    takes_class &= !sample->is_missing;
    struct hs_buffer ids = new_buffer();
    for (uint32_t place = 0; place < dump->objects.count; place++) {
        const struct model_object *object = &dump->objects.at[place];
        choice.set.has[place] = takes_objects && object->row != HS_NONE && one_in(rarity);
        if (choice.set.has[place])
            hs_buffer_format(&ids, "%s%u", ids.bytes.count ? "," : "", object->row);
        choice.set.has[place] |= takes_class && !object->is_missing && object->type == sample->type;
    }
    if (ids.bytes.count)
        choice.object_ids = format_text("'%s'", text_of(&ids));
    if (takes_class)
        choice.type_ids = format_text("(SELECT type_id FROM heap_graph_object WHERE id = %u)", sample->row);
    return choice;
}

static struct choice choose_group(const struct model_dump *dump)
{
    const uint32_t kind = random_below(3);
    return choose(dump, kind != 0, kind != 1);
}

/* Gives whether the question was one of those that a wrong short cut would fail. */
typedef bool question(heapsql *h, const struct model_dump *dump);

static void ask_of_random_dumps(question *ask)
{
    uint32_t telling = 0;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        random_seed(seed);
        const struct graph_shape shape = {
            .dumps = 1 + seed % 2,
            .objects = 1 + random_below(MOST_OBJECTS),
            .objects_per_packet = 20,
            .roots = seed % 7,
            .longest_array = seed % 3 ? 6 : 30,
            .repeats_objects = seed % 4 == 1,
            .has_odd_sizes = seed % 5 == 0,
            .has_native_sizes = true,
        };
        struct test_trace trace = new_trace();
        const struct model_dump *dumps = add_random_graphs(&trace, shape);
        heapsql *h = load_bytes(bytes_of(&trace.bytes));
        for (uint32_t i = 0; i < QUESTIONS; i++)
            telling += ask(h, strong_view(&dumps[i % shape.dumps]));
        heapsql_close(h);
    }
    assert_true(telling > SEEDS / 5);
}

static bool ask_about_group(heapsql *h, const struct model_dump *dump)
{
    const struct choice group = choose_group(dump);
    const struct set alive = search(dump, &nothing, NULL);
    const struct set lost = minus(alive, search(dump, &group.set, NULL));
    int64_t soft_size = 0;
    for (uint32_t place = 0; place < dump->objects.count; place++) {
        const struct model_object *object = &dump->objects.at[place];
        if (lost.has[place] && object->is_soft)
            hs_accumulate(&soft_size, hs_wrapping_add(object->self_size, object->native_size));
    }
    const char *arguments = format_text("%s, %s", group.object_ids, group.type_ids);
    assert_rows(h,
                format_text("SELECT member_count, retained_count, retained_size, retained_native_size, "
                            "retained_soft_size FROM heap_graph_group(%s)",
                            arguments),
                format_text("%u|%u|%s|%" PRId64 "\n", count_of(minus(alive, minus(alive, group.set))),
                            count_of(lost), sizes_of(dump, lost), soft_size));
    return count_of(lost) >
           query_integer(h, format_text("SELECT retained_count FROM heap_graph_retained_set(%s)", arguments));
}

TEST(a_group_retains_what_is_lost_without_all_of_it)
{
    ask_of_random_dumps(ask_about_group);
}

static const char *choose_field(const struct model_dump *dump)
{
    return dump->references.count ? dump->references.at[random_below(dump->references.count)].field_name
                                  : NULL;
}

static const char *ids_of_field(const char *field)
{
    return field ? format_text("(SELECT group_concat(id) FROM heap_graph_declared_field WHERE name = '%s')",
                               field)
                 : "NULL";
}

static bool ask_about_cut(heapsql *h, const struct model_dump *dump)
{
    const struct choice group = choose_group(dump);
    const struct choice gone = choose(dump, false, one_in(2));
    const char *field = choose_field(dump);
    const struct set alive = search(dump, &nothing, NULL);
    const struct set members = minus(alive, minus(alive, group.set));
    const struct set held = minus(alive, search(dump, &group.set, NULL));
    const struct set left = search(dump, &gone.set, field);
    const struct set freed = minus(held, left);
    const struct set all_freed = count_of(members) ? minus(alive, left) : nothing;
    const uint32_t freed_members = count_of(minus(members, left));
    assert_rows(h,
                format_text("SELECT * FROM heap_graph_without(%s, %s, %s, %s)", group.object_ids,
                            group.type_ids, ids_of_field(field), gone.type_ids),
                format_text("%u|%u|%s|%u|%s|%u|%s\n", freed_members, count_of(freed), sizes_of(dump, freed),
                            count_of(members) - freed_members, sizes_of(dump, minus(held, freed)),
                            count_of(all_freed), sizes_of(dump, all_freed)));
    return freed_members && freed_members < count_of(members);
}

TEST(a_cut_frees_what_a_search_without_it_does_not_reach)
{
    ask_of_random_dumps(ask_about_cut);
}

/* Whether the tree of an object's holders has the field, if clearing that frees the object. */
static bool ask_about_holders(heapsql *h, const struct model_dump *dump)
{
    const char *field = choose_field(dump);
    if (!field || !hs_starts_with(hs_text(field), "app."))
        return false;
    const struct set freed = minus(search(dump, &nothing, NULL), search(dump, &nothing, field));
    for (uint32_t place = 0; place < dump->objects.count; place++)
        if (freed.has[place])
            assert_rows(h,
                        format_text("SELECT max(field_name = '%s'), max(root_type NOT NULL), max(is_partial) "
                                    "FROM heap_graph_holders(%u, NULL, NULL, NULL, NULL)",
                                    field, dump->objects.at[place].row),
                        "1|1|0\n");
    return count_of(freed);
}

TEST(the_holders_have_each_field_that_an_object_depends_on)
{
    ask_of_random_dumps(ask_about_holders);
}

static bool ask_about_tree(heapsql *h, const struct model_dump *dump)
{
    const char *objects = format_text("(SELECT * FROM heap_graph_retained_object JOIN process USING (upid) "
                                      "WHERE pid = %u AND depth NOT NULL)",
                                      dump->pid);
    const char *where =
        format_text("(SELECT upid FROM process WHERE pid = %u), %" PRId64, dump->pid, dump->ts);
    const char *levels = query_rows(
        h, format_text("SELECT depth - 1, class_name, count(*), sum(retained_count) FROM %s GROUP BY 1, 2",
                       objects));
    assert_rows(h,
                format_text("SELECT level, class_name, sum(object_count), sum(retained_count) "
                            "FROM heap_graph_dominated(%s, NULL, NULL, NULL) GROUP BY 1, 2",
                            where),
                levels);
    const uint32_t most = 1 + random_below(8);
    assert_rows(
        h,
        format_text("SELECT amount FROM heap_graph_largest_objects(%s, 'retained_count', %u)", where, most),
        query_rows(h, format_text("SELECT retained_count FROM %s ORDER BY 1 DESC LIMIT %u", objects, most)));
    return *levels;
}

TEST(walks_of_the_dominator_tree_agree_with_its_table)
{
    ask_of_random_dumps(ask_about_tree);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(a_group_retains_what_is_lost_without_all_of_it),
        CASE(a_cut_frees_what_a_search_without_it_does_not_reach),
        CASE(the_holders_have_each_field_that_an_object_depends_on),
        CASE(walks_of_the_dominator_tree_agree_with_its_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
