/* heap_graph_accumulations: the places where a dump's bytes pile up.
 *
 * The search goes down the dominator tree. What an object dominates is grouped by class, with a list or tree
 * of one class counting as one flat group. The search moves on into the few members that stand out from their
 * group, and what it leaves behind at an object has accumulated there. So no byte is in two rows, a
 * collection is one row however it is built, and two leaks under one owner are two rows.
 *
 * It runs twice: for the bytes that are strongly held, and for those that only soft references hold. */
#include <stdlib.h>

#include "analysis/analysis_tables.h"
#include "analysis/graph/origins.h"
#include "analysis/graph/retained.h"
#include "analysis/graph/runtime_paths.h"

enum {
    LEAST_SHARE = 50, /* Less than this part of the dump is not worth a row. */
    STANDS_OUT = 4,   /* Times the mean of the rest of its group. */
    CHAIN_STEPS = 32, /* A class that comes back CHAIN_REPEATS times in so many steps links a list. */
    CHAIN_REPEATS = 8,
    DEEPEST_CONTENT = 6,
    PROGRAM_SHARE = 10, /* Bytes are the program's if its objects retain this part of them. */
    RECENT_PLACES = 256,
    SAMPLED_MEMBERS = 64 /* To find the root path that is typical of a group. */
};

struct row {
    struct hs_totals retained, members;
    uint32_t holder, example;
    hs_string class_name, content_name;
    bool is_soft, is_runtime;
};

typedef HS_ARRAY(struct row) row_array;

struct member {
    struct hs_totals own; /* What it retains, less the members below it. */
    uint32_t place;
};

struct group {
    struct hs_totals retained;
    uint32_t count;
};

struct heaviest {
    uint32_t place, child;
};

/* Nodes are places in the dominator tree. One more place, `top`, stands above those that nothing dominates.
 */
struct search {
    struct hs_derivation call;
    const struct hs_graph *graph;
    const struct hs_retained *retained;
    struct hs_path_shapes *shapes;
    row_array *rows;
    bool is_soft; /* Which bytes count. */
    uint32_t top;
    struct heaviest recent[RECENT_PLACES]; /* The same large collection is at the end of many chains. */
    struct hs_bits program_kinds, tables;  /* The second is by class. */
    double least_weight, dump_weight;
    hs_u32_array holders; /* Still to be examined. */

    /* Of the holder being examined. */
    hs_u32_array members, present_kinds;
    struct group *groups; /* By kind. */
    HS_ARRAY(struct member) heavy;
};

/* A double, so that no dump can overflow a comparison. */
static double weight(struct hs_totals totals)
{
    return (double)totals.size + (double)totals.native_size;
}

static void add(struct hs_totals *sum, struct hs_totals totals, int sign)
{
    sum->count += totals.count * sign;
    hs_accumulate(&sum->size, hs_wrapping_multiply(totals.size, sign));
    hs_accumulate(&sum->native_size, hs_wrapping_multiply(totals.native_size, sign));
}

static struct hs_totals retained_at(const struct search *search, uint32_t place)
{
    struct hs_totals soft = hs_softly_retained_at(search->retained, place);
    if (search->is_soft)
        return soft;
    struct hs_totals strong = hs_retained_at(search->retained, place);
    add(&strong, soft, -1);
    return strong;
}

static uint32_t object_at(const struct search *search, uint32_t place)
{
    return place == search->top ? HS_NONE : search->retained->tree.nodes[place];
}

/* Like the top, JavaScript's global object dominates whatever has no owner. */
static bool holds_all(const struct search *search, uint32_t place)
{
    return place == search->top || hs_has_trait(search->graph, object_at(search, place), HS_CLASS_JS_GLOBAL);
}

/* The first class that has the name of the object's. */
static inline uint32_t kind_at(const struct search *search, uint32_t place)
{
    uint32_t class = place == search->top ? HS_NONE : hs_class_at(search->retained, place);
    return class == HS_NONE ? HS_NONE : search->retained->names->namesakes[class];
}

/* Whether any bytes that count lie at or below the child of a place that counts. */
static inline bool counts(const struct search *search, uint32_t place)
{
    const struct hs_retained *retained = search->retained;
    /* Below the outermost soft objects all are soft, so a search of the strong ones meets no others. */
    if (!search->is_soft)
        return !hs_bits_has(&retained->soft.places.bits, place);
    return hs_softly_retained_at(retained, place).count;
}

/* The first child of `parent` that counts, from `place` on, or HS_NONE. */
static inline uint32_t next_child(const struct search *search, uint32_t parent, uint32_t place)
{
    const struct hs_graph *graph = search->graph;
    const uint32_t end = parent == search->top ? search->top : hs_end_of_place(search->retained, parent);
    for (; place < end; place = hs_end_of_place(search->retained, place)) {
        /* The entries of JavaScript's Map are its own children, as the bytes of its table are its own. */
        while (search->tables.words.count && parent != search->top &&
               hs_bits_has(&search->tables, hs_class_at(search->retained, place)))
            if (++place == end)
                return HS_NONE;
        const bool is_in_dump =
            parent != search->top || hs_is_run_of(HS_RUN_OF(&graph->runs, object_at(search, place)),
                                                  &graph->dumps.at[search->call.dump]);
        if (is_in_dump && counts(search, place))
            return place;
    }
    return HS_NONE;
}

#define EACH_CHILD(search, child, parent)                                                                    \
    for (uint32_t child = next_child(search, parent, (parent) == (search)->top ? 0 : (parent) + 1);          \
         (child) != HS_NONE;                                                                                 \
         (child) = next_child(search, parent, hs_end_of_place((search)->retained, child)))

/* Leaves out the children of the kind `skipped`, unless that is HS_NONE. */
static uint32_t heaviest_child(const struct search *search, uint32_t place, uint32_t skipped)
{
    uint32_t heaviest = HS_NONE;
    double most = 0;
    EACH_CHILD(search, child, place)
    {
        const double own = weight(retained_at(search, child));
        if ((heaviest == HS_NONE || own > most) &&
            (skipped == HS_NONE || kind_at(search, child) != skipped)) {
            heaviest = child;
            most = own;
        }
    }
    return heaviest;
}

static struct hs_totals own_totals(const struct search *search, uint32_t place)
{
    struct hs_totals own = retained_at(search, place);
    EACH_CHILD(search, child, place)
    {
        if (kind_at(search, child) == kind_at(search, place))
            add(&own, retained_at(search, child), -1);
    }
    return own;
}

static hs_status prepare(struct search *search)
{
    struct hs_pool *scratch = search->call.scratch;
    search->top = search->retained->tree.count;
    HS_ALLOC_OR_RETURN(scratch, search->groups, search->graph->classes.count);
    for (uint32_t row = 0; row < search->graph->classes.count; row++) {
        if (search->graph->classes.at[row].traits & (HS_CLASS_MAP_TABLE | HS_CLASS_SET_TABLE))
            HS_TRY(hs_bits_add(scratch, &search->tables, row));
        if (!hs_is_runtime_name(hs_string_bytes(search->call.store, search->retained->names->names[row])))
            HS_TRY(hs_bits_add(scratch, &search->program_kinds, row));
    }
    return HS_OK;
}

static void weigh_dump(struct search *search)
{
    struct hs_totals dump = {0};
    EACH_CHILD(search, child, search->top)
    {
        add(&dump, retained_at(search, child), 1);
    }
    /* The strong bytes are first, so that a large cache hides no leak. */
    search->dump_weight += weight(dump);
    search->least_weight = HS_MAX(search->dump_weight / LEAST_SHARE, 1);
}

static hs_status add_member(struct search *search, uint32_t place, struct group *group)
{
    group->count++;
    HS_TRY(HS_PUSH(search->call.scratch, &search->members, place));
    if (weight(retained_at(search, place)) < search->least_weight)
        return HS_OK;
    struct member member = {own_totals(search, place), place};
    return weight(member.own) < search->least_weight ? HS_OK
                                                     : HS_PUSH(search->call.scratch, &search->heavy, member);
}

/* Children of the holder's own class are left out: they are in the holder's group. */
static hs_status gather_groups(struct search *search, uint32_t holder)
{
    for (uint32_t i = 0; i < search->present_kinds.count; i++)
        search->groups[search->present_kinds.at[i]] = (struct group){0};
    search->members.count = search->present_kinds.count = search->heavy.count = 0;
    EACH_CHILD(search, child, holder)
    {
        uint32_t kind = kind_at(search, child);
        if (kind == HS_NONE || kind == kind_at(search, holder))
            continue;
        if (!search->groups[kind].count)
            HS_TRY(HS_PUSH(search->call.scratch, &search->present_kinds, kind));
        add(&search->groups[kind].retained, retained_at(search, child), 1);
        HS_TRY(add_member(search, child, &search->groups[kind]));
    }
    for (uint32_t i = 0; i < search->members.count; i++) {
        HS_TRY(hs_check_cancelled_at(search->call.scratch->env, i));
        uint32_t kind = kind_at(search, search->members.at[i]);
        EACH_CHILD(search, child, search->members.at[i])
        {
            if (kind_at(search, child) == kind)
                HS_TRY(add_member(search, child, &search->groups[kind]));
        }
    }
    return HS_OK;
}

/* Whether the object starts a list whose links alternate between classes. */
static bool starts_chain(struct search *search, uint32_t place)
{
    uint32_t kind = kind_at(search, place);
    unsigned repeats = 0;
    for (unsigned step = 0; step < CHAIN_STEPS; step++) {
        struct heaviest *recent = &search->recent[place % RECENT_PLACES];
        if (recent->place != place)
            *recent = (struct heaviest){place, heaviest_child(search, place, HS_NONE)};
        const uint32_t next = recent->child;
        if (next == HS_NONE)
            break;
        repeats += kind_at(search, next) == kind && kind_at(search, place) != kind;
        place = next;
    }
    return repeats >= CHAIN_REPEATS;
}

/* As `state.inner.queue` is, where all three are JavaScript's plain objects. */
static bool is_nested_by_name(const struct search *search, uint32_t owner, uint32_t object)
{
    const struct hs_root_paths *paths = search->shapes->paths;
    for (unsigned step = 0; step < DEEPEST_CONTENT && hs_has_trait(search->graph, object, HS_CLASS_GENERIC);
         step++) {
        const uint32_t holder = hs_holder_in(paths, object);
        if (holder == HS_NONE ||
            !hs_declared_field_name(search->graph, holder, hs_last_reference(paths, object)))
            return false;
        if (holder == owner)
            return true;
        object = holder;
    }
    return false;
}

/* Two fields of one object are two things, even if their classes are the same. */
static bool is_in_named_field(const struct search *search, uint32_t holder, struct member member)
{
    uint32_t object = object_at(search, member.place);
    uint32_t owner = object_at(search, holder);
    if (is_nested_by_name(search, owner, object))
        return true;
    if (owner == HS_NONE || hs_holder_in(search->shapes->paths, object) != owner ||
        member.own.count != retained_at(search, member.place).count)
        return false;
    return hs_declared_field_name(search->graph, owner, hs_last_reference(search->shapes->paths, object)) !=
           0;
}

/* The weight above which members of this kind stand out. Inside a collection they must also make up most of
 * the group, or a few large elements would split one leak. `heavy` is sorted. */
static double standing_out_above(const struct search *search, uint32_t holder, uint32_t kind)
{
    const struct group *group = &search->groups[kind];
    double rest = weight(group->retained);
    uint32_t rest_count = group->count;
    double lightest = rest + 1;
    for (uint32_t i = 0; i < search->heavy.count; i++) {
        if (kind_at(search, search->heavy.at[i].place) != kind)
            continue;
        double own = weight(search->heavy.at[i].own);
        rest -= own;
        if (group->count == 1)
            return own;
        if (--rest_count && own >= STANDS_OUT * rest / rest_count &&
            (holds_all(search, holder) || STANDS_OUT * rest <= weight(group->retained)))
            lightest = own;
    }
    return lightest;
}

static int heaviest_first(const void *left, const void *right)
{
    const struct member *a = left;
    const struct member *b = right;
    if (weight(a->own) != weight(b->own))
        return weight(a->own) > weight(b->own) ? -1 : 1;
    return (a->place > b->place) - (a->place < b->place);
}

/* Queues the members that stand out, keeps only those in `heavy`, and takes them from their groups. */
static hs_status follow_outstanding(struct search *search, uint32_t holder)
{
    uint32_t first = search->holders.count;
    if (search->heavy.count)
        qsort(search->heavy.at, search->heavy.count, sizeof *search->heavy.at, heaviest_first);
    for (uint32_t i = 0; i < search->heavy.count; i++) {
        struct member member = search->heavy.at[i];
        if (!starts_chain(search, member.place) &&
            (is_in_named_field(search, holder, member) ||
             weight(member.own) >= standing_out_above(search, holder, kind_at(search, member.place))))
            HS_TRY(HS_PUSH(search->call.scratch, &search->holders, member.place));
    }
    search->heavy.count = search->holders.count - first;
    for (uint32_t i = 0; i < search->heavy.count; i++) {
        uint32_t place = search->holders.at[first + i];
        struct group *group = &search->groups[kind_at(search, place)];
        search->heavy.at[i] = (struct member){own_totals(search, place), place};
        add(&group->retained, search->heavy.at[i].own, -1);
        group->count--;
    }
    return HS_OK;
}

static bool is_followed(const struct search *search, uint32_t place)
{
    for (uint32_t i = 0; i < search->heavy.count; i++)
        if (search->heavy.at[i].place == place)
            return true;
    return false;
}

/* A vote by weight among some members, which finds the path of the majority if there is one. The example is
 * its heaviest, since a report names the thread that the path starts at. */
static hs_status find_example(struct search *search, uint32_t kind, uint32_t *example)
{
    uint32_t stride = search->groups[kind].count / SAMPLED_MEMBERS + 1;
    uint32_t leader = HS_NONE;
    double lead = -1;
    double example_weight = 0;
    for (uint32_t i = 0, seen = 0; i < search->members.count; i++) {
        uint32_t place = search->members.at[i];
        if (kind_at(search, place) != kind || is_followed(search, place) || seen++ % stride)
            continue;
        uint32_t shape;
        HS_TRY(hs_shape_of(search->call.store, search->shapes, object_at(search, place), &shape));
        double vote = weight(own_totals(search, place));
        lead += shape == leader ? vote : -vote;
        bool takes_lead = lead < 0 || leader == HS_NONE;
        if (takes_lead) {
            leader = shape;
            lead = HS_MIN(-lead, vote);
        }
        if (takes_lead || (shape == leader && vote > example_weight)) {
            *example = object_at(search, place);
            example_weight = vote;
        }
    }
    return HS_OK;
}

/* The links of a list that alternates between classes are all below its first. */
static int64_t count_links(const struct search *search, uint32_t first)
{
    int64_t count = 0;
    for (uint32_t place = first; place < hs_end_of_place(search->retained, first); place++)
        count += kind_at(search, place) == kind_at(search, first) && retained_at(search, place).count;
    return count;
}

/* The first class that is not plumbing on the way down through an object's heaviest parts. */
static hs_string content_of(const struct search *search, uint32_t place)
{
    const struct hs_store *store = search->call.store;
    for (unsigned step = 0; step <= DEEPEST_CONTENT && place != HS_NONE; step++) {
        hs_string name =
            hs_stable_class_name(search->graph, search->retained->names, object_at(search, place));
        if (name && !hs_is_plumbing_name(hs_string_bytes(store, name)))
            return name;
        place = heaviest_child(search, place, kind_at(search, place));
    }
    return 0;
}

/* Adds what the program's objects retain of a member's own bytes. */
static hs_status weigh_program(struct search *search, uint32_t member, hs_u32_array *waiting, double *sum)
{
    if (hs_bits_has(&search->program_kinds, kind_at(search, member))) {
        *sum += weight(own_totals(search, member));
        return HS_OK;
    }
    HS_TRY(HS_PUSH(search->call.scratch, waiting, member));
    while (waiting->count) {
        uint32_t place = waiting->at[--waiting->count];
        EACH_CHILD(search, child, place)
        {
            if (hs_bits_has(&search->program_kinds, kind_at(search, child)))
                *sum += weight(retained_at(search, child));
            else if (place != member || kind_at(search, child) != kind_at(search, member))
                HS_TRY(HS_PUSH(search->call.scratch, waiting, child));
        }
    }
    return HS_OK;
}

static hs_status judge_owner(struct search *search, uint32_t kind, struct row *row)
{
    HS_TRY(hs_has_runtime_path(search->call.store, search->shapes,
                               row->holder == HS_NONE ? row->example : row->holder, weight(row->retained),
                               &row->is_runtime));
    hs_u32_array waiting = {0};
    double program = 0;
    for (uint32_t i = 0; row->is_runtime && i < search->members.count; i++) {
        uint32_t place = search->members.at[i];
        if (!is_followed(search, place) && (row->holder != HS_NONE || kind_at(search, place) == kind))
            HS_TRY(weigh_program(search, place, &waiting, &program));
        row->is_runtime = program * PROGRAM_SHARE < weight(row->retained);
    }
    return HS_OK;
}

/* `kind` is the group to name, or HS_NONE. */
static hs_status add_row(struct search *search, uint32_t holder, struct hs_totals retained, uint32_t kind)
{
    struct row row = {.retained = retained,
                      .holder = object_at(search, holder),
                      .example = HS_NONE,
                      .is_soft = search->is_soft};
    if (kind != HS_NONE) {
        row.class_name = search->retained->names->names[kind];
        row.members = search->groups[kind].retained;
        row.members.count = search->groups[kind].count;
        HS_TRY(find_example(search, kind, &row.example));
        uint32_t place = search->retained->tree.places[row.example];
        row.content_name = content_of(search, place);
        if (row.members.count == 1 && starts_chain(search, place))
            row.members.count = count_links(search, place);
    }
    HS_TRY(judge_owner(search, kind, &row));
    return HS_PUSH(search->call.kept, search->rows, row);
}

static hs_status examine(struct search *search, uint32_t holder)
{
    HS_TRY(gather_groups(search, holder));
    HS_TRY(follow_outstanding(search, holder));
    uint32_t largest = HS_NONE;
    for (uint32_t i = 0; i < search->present_kinds.count; i++) {
        uint32_t kind = search->present_kinds.at[i];
        struct hs_totals retained = search->groups[kind].retained;
        if (!search->groups[kind].count)
            continue;
        if (holds_all(search, holder) && weight(retained) >= search->least_weight)
            HS_TRY(add_row(search, search->top, retained, kind));
        if (largest == HS_NONE || weight(retained) > weight(search->groups[largest].retained))
            largest = kind;
    }
    if (holds_all(search, holder))
        return HS_OK;
    struct hs_totals left = own_totals(search, holder);
    for (uint32_t i = 0; i < search->heavy.count; i++)
        add(&left, search->heavy.at[i].own, -1);
    return weight(left) < search->least_weight ? HS_OK : add_row(search, holder, left, largest);
}

static int largest_first(const void *left, const void *right)
{
    const struct row *a = left;
    const struct row *b = right;
    if (weight(a->retained) == weight(b->retained) && a->is_soft != b->is_soft)
        return a->is_soft - b->is_soft;
    return heaviest_first(&(struct member){a->retained, HS_MIN(a->holder, a->example)},
                          &(struct member){b->retained, HS_MIN(b->holder, b->example)});
}

static hs_status search_dump(struct search *search)
{
    memset(search->recent, 0xff, sizeof search->recent);
    weigh_dump(search);
    HS_TRY(HS_PUSH(search->call.scratch, &search->holders, search->top));
    while (search->holders.count)
        HS_TRY(examine(search, search->holders.at[--search->holders.count]));
    return HS_OK;
}

static hs_status compute(struct hs_derivation call, void *rows)
{
    struct search search = {.call = call, .graph = &call.store->graph, .rows = rows};
    HS_TRY(hs_derive(call.store, &hs_strong_retained_kind, &search.retained));
    HS_TRY(hs_derive(call.store, &hs_path_shapes_kind, &search.shapes));
    HS_TRY(prepare(&search));
    HS_TRY(search_dump(&search));
    search.is_soft = true;
    if (search.retained->softness->objects.words.count)
        HS_TRY(search_dump(&search));
    if (search.rows->count)
        qsort(search.rows->at, search.rows->count, sizeof *search.rows->at, largest_first);
    return HS_OK;
}

static void list_arrays(struct hs_image *image, void *rows)
{
    HS_IMAGE_ARRAY(image, *(row_array *)rows);
}

const struct hs_derived_kind hs_accumulations_kind = {sizeof(row_array), compute, "accumulations", HS_SHARED,
                                                      list_arrays};

static hs_status find_accumulations(struct hs_derivation call, const struct hs_argument *arguments,
                                    void *rows)
{
    const uint32_t dump = hs_find_graph_dump(&call.store->graph, arguments[0].integer, arguments[1].integer);
    const row_array *found;
    if (dump == HS_NONE)
        return HS_OK;
    HS_TRY(hs_derive_for_dump(call.store, &hs_accumulations_kind, dump, &found));
    return HS_APPEND(call.kept, (row_array *)rows, found->at, found->count);
}

static const struct hs_column columns[] = {
    {"holder_id", HS_ROW_OR_NULL(struct row, holder),
     .doc = "The object at which the bytes accumulate. NULL for instances that no one object holds."},
    {"retained_count", HS_INTEGER(struct row, retained.count),
     .doc = "The objects that accumulate there, without those of other rows."},
    {"retained_size", HS_INTEGER(struct row, retained.size), .doc = "Their own bytes."},
    {"retained_native_size", HS_INTEGER(struct row, retained.native_size), .doc = "Their native bytes."},
    {"member_class_name", HS_TEXT(struct row, class_name),
     .doc = "The class that retains most of that. NULL if the holder alone is large."},
    {"member_count", HS_INTEGER(struct row, members.count),
     .doc = "Its instances that the holder dominates directly or through each other."},
    {"member_size", HS_INTEGER(struct row, members.size), .doc = "The bytes that they retain."},
    {"member_native_size", HS_INTEGER(struct row, members.native_size), .doc = "The same for native bytes."},
    {"member_id", HS_ROW_OR_NULL(struct row, example), .doc = "One of them, with a typical root path."},
    {"content_class_name", HS_TEXT(struct row, content_name),
     .doc = "The first class that is not the runtime's or a collection's, from that member down through its "
            "heaviest parts."},
    {"is_soft", HS_INTEGER(struct row, is_soft),
     .doc = "The row counts only objects that soft references alone keep alive. Other rows count none of "
            "those."},
    {"is_runtime", HS_INTEGER(struct row, is_runtime),
     .doc = "The runtime holds the bytes for its own ends: the program's classes are not on their path, and "
            "retain less than a tenth of them."},
    {"in_upid", HS_ALWAYS_NULL(HS_TYPE_INTEGER), .doc = "The process."},
    {"in_graph_sample_ts", HS_ALWAYS_NULL(HS_TYPE_INTEGER), .doc = "When the dump was taken."},
};

const struct hs_table_function hs_accumulations_function = {
    {"heap_graph_accumulations",
     "Where 2% or more of a dump's bytes, native ones included, pile up in the dominator tree; largest "
     "first. "
     "Strongly held bytes are measured against their own total. No byte is in two rows.",
     HS_RESULT_ROWS(struct row), HS_COLUMNS(columns)},
    .argument_count = 2,
    .run = find_accumulations,
};
