/* Names each reference: `Class.property`, `(closure).variable`, an index, or `<link>` for one of V8's own.
 *
 * An object can serve as a map, and then its property names are data, which reports must not print and which
 * would give each entry a path of its own. So the property of a plain object or of a large one is a field
 * only if the program's code has its name, and any other only if its name reads as that code does. The others
 * are keyed. */
#include "base/lines.h"
#include "importers/v8/vocabulary.h"

enum { LONGEST_NAME = 80, LONGEST_LAYOUT = 32, MOST_VARIABLES = 128, EDGE_BITS = 3 };

static const uint32_t KEYED = HS_NONE - 1; /* In place of a field. */

struct naming {
    struct hs_v8_import *import;
    struct hs_graph *graph;
    struct hs_pool *kept;
    struct hs_buffer name;
    hs_string edge_types[HS_V8_EDGE_COUNT];
    struct hs_map by_edge, by_name; /* To fields. */
    struct hs_v8_vocabulary vocabulary;
    hs_u32_array strings; /* By name: one more than a string that has it as its text. */
};

/* What the names of one node's edges depend on. */
struct owner {
    uint32_t class;
    bool may_be_map;
    uint32_t first_variable; /* The edge of a block's ScopeInfo that names its first slot, or HS_NONE. */
};

static hs_status find_strings(struct naming *naming)
{
    struct hs_v8_import *import = naming->import;
    HS_TRY(HS_EXTEND(&import->pool, &naming->strings, import->words.count));
    for (uint32_t object = import->objects.begin; object < import->objects.end; object++)
        if (hs_v8_has_text(import, object))
            naming->strings.at[hs_v8_node_name(import, object)] = object + 1;
    return HS_OK;
}

static bool is_identifier(struct hs_bytes text)
{
    for (size_t i = 0; i < text.size; i++) {
        const uint8_t byte = text.data[i];
        const bool is_letter = (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
        const bool is_digit = byte >= '0' && byte <= '9';
        if (!is_letter && byte != '_' && byte != '$' && byte < 0x80 && !(i ? is_digit : byte == '#'))
            return false;
    }
    return text.size && text.size <= LONGEST_NAME;
}

/* A dot would end the name of a class. */
static void add_undotted(struct hs_buffer *name, struct hs_bytes text)
{
    for (size_t i = 0; i < HS_MIN(text.size, LONGEST_NAME); i++)
        hs_buffer_add_char(name, (char)(text.data[i] == '.' ? ':' : text.data[i]));
}

/* False if it is not a name as code has them. */
static bool add_member(struct naming *naming, struct hs_bytes text, bool is_from_heap)
{
    struct hs_buffer *name = &naming->name;
    if (hs_starts_with(text, "<symbol") && hs_ends_with(text, ">")) {
        const struct hs_bytes description = hs_after(hs_head(text, text.size - 1), " ");
        const bool is_private = hs_starts_with(description, "#");
        hs_buffer_add_text(name, is_private ? "" : "Symbol(");
        add_undotted(name, description);
        hs_buffer_add_text(name, is_private ? "" : ")");
        return !description.size || (is_identifier(hs_after_last(hs_after_last(description, '.'), ':')) &&
                                     (is_private || hs_v8_reads_as_code(&naming->vocabulary, description)));
    }
    hs_buffer_add(name, text);
    const bool is_accessor = hs_starts_with(text, "get ") || hs_starts_with(text, "set ");
    text = is_accessor ? hs_after(text, " ") : text;
    return is_identifier(text) &&
           (!(is_accessor || is_from_heap) || hs_v8_reads_as_code(&naming->vocabulary, text));
}

/* The edges of a root are numbered, as in `12 / DevTools console`. */
static void add_link(struct hs_buffer *name, struct hs_bytes text)
{
    struct hs_bytes rest = text;
    int64_t number;
    hs_buffer_add_char(name, '<');
    add_undotted(name, hs_take_decimal(&rest, &number) && hs_starts_with(rest, " / ") ? hs_after(rest, " / ")
                                                                                      : text);
    hs_buffer_add_char(name, '>');
}

/* `class` is HS_NONE for a link, and `text` absent for one without a name. A name that no string of the heap
 * has is V8's or the embedder's. */
static hs_status add_field(struct naming *naming, uint32_t class, enum hs_v8_edge edge, struct hs_bytes text,
                           bool is_from_heap, uint32_t *row)
{
    struct hs_store *store = naming->import->store;
    struct hs_buffer *name = hs_buffer_reset(&naming->name);
    struct hs_field field = {.type_name = naming->edge_types[edge]};
    *row = KEYED;
    if (class != HS_NONE) {
        hs_buffer_add(
            name, hs_before(hs_string_bytes(store, naming->graph->classes.at[class].name), " (dictionary)"));
        hs_buffer_add_char(name, '.');
        if (edge == HS_V8_VARIABLE)
            add_undotted(name, text);
        else if (!add_member(naming, text, is_from_heap))
            return HS_OK;
    } else if (text.data) {
        add_link(name, text);
    }
    if (text.data)
        HS_TRY(hs_intern_buffer(store, name, &field.name));
    *row = hs_map_get(&naming->by_name, hs_pair(field.name, edge));
    if (*row != HS_NONE)
        return HS_OK;
    *row = naming->graph->fields.count;
    HS_TRY(HS_PUSH(naming->kept, &naming->graph->fields, field));
    return hs_map_put(&naming->import->pool, &naming->by_name, hs_pair(field.name, edge), *row);
}

static hs_status find_field(struct naming *naming, uint32_t class, enum hs_v8_edge edge, uint32_t name,
                            uint32_t *row)
{
    const uint64_t key = hs_pair(class << EDGE_BITS | edge, name);
    *row = hs_map_get(&naming->by_edge, key);
    if (*row != HS_NONE)
        return HS_OK;
    const bool is_from_heap = name < naming->strings.count && naming->strings.at[name];
    HS_TRY(add_field(naming, class, edge, hs_v8_text(naming->import, name), is_from_heap, row));
    return hs_map_put(&naming->import->pool, &naming->by_edge, key, *row);
}

/* V8 names the variables of a function, but only numbers those of a block, and skips small integers as it
 * counts. The names of the ScopeInfo fit if the count comes out at theirs. */
static uint32_t find_variables(const struct hs_v8_import *import, uint32_t context)
{
    const struct hs_graph *graph = import->graph;
    uint64_t count = 0;
    for (struct hs_range set = hs_references_of(graph, context); set.begin < set.end; set.begin++) {
        if (hs_v8_edge(import, set.begin) == HS_V8_VARIABLE)
            return HS_NONE;
        if (hs_v8_edge(import, set.begin) == HS_V8_UNNAMED)
            count = HS_MAX(count, (uint64_t)hs_v8_edge_name(import, set.begin) + 1);
    }
    const uint32_t info = count ? hs_v8_follow(import, context, HS_WORD_SCOPE_INFO) : HS_NONE;
    if (info == HS_NONE)
        return HS_NONE;
    struct hs_range names = hs_references_of(graph, info);
    names.end = HS_MIN(names.end, (uint64_t)names.begin + MOST_VARIABLES);
    while (names.begin < names.end && hs_v8_edge(import, names.begin) != HS_V8_UNNAMED)
        names.begin++;
    uint32_t end = names.begin;
    while (end < names.end && hs_v8_edge(import, end) == HS_V8_UNNAMED &&
           hs_v8_has_text(import, graph->targets.at[end]))
        end++;
    return end - names.begin == count ? names.begin : HS_NONE;
}

static struct owner describe_owner(const struct hs_v8_import *import, uint32_t object)
{
    struct owner owner = {import->graph->object_classes.at[object], .first_variable = HS_NONE};
    const uint32_t traits = import->graph->classes.at[owner.class].traits;
    if (traits & HS_CLASS_SCOPE) {
        owner.first_variable = find_variables(import, object);
    } else if (!(traits & (HS_CLASS_ENGINE | HS_CLASS_JS_STRING))) {
        const uint32_t store = hs_v8_follow(import, object, HS_WORD_PROPERTIES);
        const bool is_large = store != HS_NONE && hs_v8_node_word(import, store) == HS_WORD_DICTIONARY;
        owner.may_be_map = is_large ? hs_v8_follow(import, object, HS_WORD_GLOBAL_PROXY) == HS_NONE
                                    : traits & HS_CLASS_GENERIC;
    }
    return owner;
}

static uint32_t element_or_key(uint32_t index)
{
    return index < hs_element_index(KEYED) ? hs_element_name(index) : KEYED;
}

/* A row of the fields, an element name or KEYED. */
static hs_status name_edge(struct naming *naming, const struct owner *owner, uint32_t reference,
                           uint32_t *field)
{
    const struct hs_v8_import *import = naming->import;
    const enum hs_v8_edge edge = hs_v8_edge(import, reference);
    const uint32_t name = hs_v8_edge_name(import, reference);
    const enum hs_v8_word word = edge > HS_V8_ELEMENT ? hs_v8_word(import, name) : HS_WORD_OTHER;
    if (edge == HS_V8_UNNAMED && owner->first_variable != HS_NONE)
        return find_field(naming, owner->class, HS_V8_VARIABLE,
                          hs_v8_node_name(import, naming->graph->targets.at[owner->first_variable + name]),
                          field);
    if (edge == HS_V8_ELEMENT || (edge == HS_V8_INTERNAL && word == HS_WORD_INDEX)) {
        *field = element_or_key(edge == HS_V8_ELEMENT ? name : import->numbers.at[name]);
        return HS_OK;
    }
    if (edge == HS_V8_UNNAMED || name >= import->words.count ||
        (word == HS_WORD_INDEX && edge != HS_V8_PROPERTY))
        return find_field(naming, HS_NONE, edge, HS_NONE, field);
    if (edge == HS_V8_INTERNAL && word == HS_WORD_PAIR)
        return add_field(naming, HS_NONE, edge, hs_text("WeakMap value"), false, field);
    if ((edge != HS_V8_PROPERTY && edge != HS_V8_VARIABLE) || word == HS_WORD_PROTOTYPE)
        return find_field(naming, HS_NONE, edge, name, field);
    *field = KEYED;
    const bool is_data =
        owner->may_be_map && naming->strings.at[name] && !hs_bits_has(&naming->vocabulary.in_code, name);
    return is_data ? HS_OK : find_field(naming, owner->class, edge, name, field);
}

/* The references of most objects are named as in the layout of their class, which takes no memory. That comes
 * from a late instance, as the first few are often prototypes and templates. */
static hs_status lay_out_classes(struct naming *naming)
{
    struct hs_v8_import *import = naming->import;
    struct hs_graph *graph = naming->graph;
    struct sample {
        uint32_t count, object;
    };
    HS_ARRAY(struct sample) samples = {0};
    HS_TRY(HS_EXTEND(&import->pool, &samples, graph->classes.count));
    for (uint32_t object = import->objects.begin; object < import->objects.end; object++) {
        struct sample *sample = &samples.at[graph->object_classes.at[object]];
        if (__builtin_popcount(++sample->count) == 1)
            sample->object = object;
    }
    for (uint32_t class = 0; class < samples.count; class ++) {
        if (!samples.at[class].count)
            continue;
        const struct owner owner = describe_owner(import, samples.at[class].object);
        const struct hs_range set = hs_references_of(graph, samples.at[class].object);
        const uint32_t first = graph->layouts.count;
        for (uint32_t i = 0, field;
             i < HS_MIN(set.end - set.begin, LONGEST_LAYOUT) && !hs_v8_is_element(import, set.begin + i);
             i++) {
            HS_TRY(name_edge(naming, &owner, set.begin + i, &field));
            HS_TRY(HS_PUSH(naming->kept, &graph->layouts, hs_is_element_name(field) ? HS_NONE : field));
        }
        graph->classes.at[class].layout = (struct hs_range){first, graph->layouts.count};
    }
    return HS_OK;
}

static hs_status store_name(struct naming *naming, uint32_t reference, uint32_t field)
{
    if (field == KEYED) {
        const struct hs_v8_import *import = naming->import;
        const uint32_t name = hs_v8_edge_name(import, reference);
        const uint32_t key = hs_v8_edge(import, reference) == HS_V8_PROPERTY ? naming->strings.at[name] : 0;
        field = key ? hs_element_name(key - 1) : HS_NONE;
        HS_TRY(hs_bits_add(naming->kept, &naming->graph->snapshots.keyed, reference));
    }
    HS_TRY(hs_marks_add(naming->kept, &naming->graph->named, reference));
    return HS_PUSH(naming->kept, &naming->graph->own_fields, field);
}

static hs_status name_references(struct naming *naming, uint32_t object)
{
    const struct hs_graph *graph = naming->graph;
    const struct owner owner = describe_owner(naming->import, object);
    struct hs_range layout = graph->classes.at[owner.class].layout;
    for (struct hs_range set = hs_references_of(graph, object); set.begin < set.end;
         set.begin++, layout.begin++) {
        uint32_t field;
        HS_TRY(name_edge(naming, &owner, set.begin, &field));
        const uint32_t usual = layout.begin < layout.end ? graph->layouts.at[layout.begin]
                                                         : hs_element_name(layout.begin - layout.end);
        if (field != usual || field == KEYED)
            HS_TRY(store_name(naming, set.begin, field));
    }
    return HS_OK;
}

hs_status hs_v8_name_fields(struct hs_v8_import *import)
{
    struct naming naming = {import, import->graph, &import->store->pool, hs_buffer_new(&import->pool)};
    for (size_t edge = 0; edge < HS_V8_EDGE_COUNT; edge++)
        HS_TRY(hs_intern_text(import->store, hs_v8_edge_names[edge], &naming.edge_types[edge]));
    import->graph->snapshots.element_type = naming.edge_types[HS_V8_ELEMENT];
    import->graph->snapshots.property_type = naming.edge_types[HS_V8_PROPERTY];
    import->graph->snapshots.weak_type = naming.edge_types[HS_V8_WEAK];
    HS_TRY(find_strings(&naming));
    HS_TRY(hs_v8_learn_vocabulary(import, &naming.vocabulary));
    HS_TRY(lay_out_classes(&naming));
    for (uint32_t object = import->objects.begin; object < import->objects.end; object++) {
        HS_TRY(hs_check_cancelled_at(import->pool.env, object));
        HS_TRY(name_references(&naming, object));
    }
    return HS_OK;
}
