/* Gives each node a class, and its text if it has one. A class's name comes from the program's code or from
 * V8, never from data: so it has no string's text, no element's attributes, no URL and no id. */
#include "importers/v8/state.h"

enum { LONGEST_NAME = 200 };

/* All that a class depends on. */
struct sort {
    uint32_t name;
    uint8_t type, table;
    bool is_detached, is_dictionary;
    bool is_module; /* Then the name is its file's. */
};

struct naming {
    struct hs_v8_import *import;
    struct hs_map by_sort, by_name;
    struct hs_buffer name;
    struct hs_bits with_parent; /* The classes whose superclass has been sought. */
};

static bool is_dictionary(const struct hs_v8_import *import, uint32_t object)
{
    for (struct hs_range set = hs_references_of(import->graph, object); set.begin < set.end; set.begin++) {
        const uint32_t target = import->graph->targets.at[set.begin];
        if (hs_v8_edge(import, set.begin) == HS_V8_ELEMENT ||
            (hs_v8_link_word(import, set.begin) == HS_WORD_PROPERTIES && target != HS_NONE &&
             hs_v8_node_word(import, target) == HS_WORD_DICTIONARY))
            return true;
    }
    return false;
}

static struct sort sort_of(const struct hs_v8_import *import, uint32_t object)
{
    const struct hs_v8_node node = *hs_v8_node(import, object);
    const enum hs_v8_word word = hs_v8_node_word(import, object);
    const uint32_t script = word == HS_WORD_CONTEXT || word == HS_WORD_EXPORT_CELL
                                ? hs_map_get(&import->scripts, object)
                                : HS_NONE;
    if (script != HS_NONE)
        return (struct sort){script, node.type, .is_module = true};
    const bool is_named = node.type == HS_V8_OBJECT || node.type == HS_V8_CLOSURE ||
                          node.type == HS_V8_HIDDEN || node.type == HS_V8_NATIVE ||
                          node.type == HS_V8_SYNTHETIC;
    return (struct sort){is_named ? hs_v8_node_name(import, object) : HS_NONE, node.type, node.table,
                         node.type == HS_V8_NATIVE && node.attachment == HS_V8_DETACHED,
                         node.type == HS_V8_OBJECT && word == HS_WORD_OBJECT &&
                             is_dictionary(import, object)};
}

static void add_bracketed(struct hs_buffer *name, struct hs_bytes text)
{
    hs_buffer_add_char(name, '(');
    hs_buffer_add(name, text);
    hs_buffer_add_char(name, ')');
}

/* `text` is what follows `system / `. V8's word for an object's shape is not JavaScript's Map. */
static uint32_t name_record(struct hs_buffer *name, struct hs_bytes text)
{
    text = hs_before(text, " ");
    add_bracketed(name, hs_equal(text, hs_text("Map")) ? hs_text("object shape") : text);
    if (hs_equal(text, hs_text("NativeContext")))
        return HS_CLASS_ENGINE | HS_CLASS_JS_GLOBAL;
    return HS_CLASS_ENGINE | (hs_equal(text, hs_text("Hole")) ? HS_CLASS_JS_HOLE : 0);
}

static uint32_t name_native(struct hs_buffer *name, struct hs_bytes text, bool is_detached)
{
    if (hs_starts_with(text, "Node / ")) { /* To Node, `detached` is what it has a weak handle to. */
        hs_buffer_add(name, text);
        return 0;
    }
    if (hs_starts_with(text, "blink::") || hs_starts_with(text, "cppgc::") ||
        hs_equal(text, hs_text("InternalNode"))) {
        hs_buffer_add(name, hs_before(text, "<"));
        return HS_CLASS_ENGINE;
    }
    if (hs_starts_with(text, "Detached ")) {
        text = hs_after(text, " ");
        is_detached = true;
    }
    hs_buffer_add_text(name, is_detached ? "Detached " : "");
    if (hs_starts_with(text, "<") && hs_contains(text, " ")) {
        hs_buffer_add(name, hs_before(text, " "));
        hs_buffer_add_char(name, '>');
    } else {
        hs_buffer_add(name, hs_before(text, " / "));
    }
    return hs_equal(hs_buffer_bytes(name), hs_text("Window")) ? HS_CLASS_JS_GLOBAL : 0;
}

static uint32_t name_object(struct hs_buffer *name, struct hs_bytes text, struct sort sort)
{
    text = hs_before(text, " / ");
    if (hs_ends_with(text, " [JSGlobalObject]") || hs_equal(text, hs_text("global")) ||
        hs_equal(text, hs_text("Window"))) {
        hs_buffer_add_text(name, hs_starts_with(text, "Window") ? "window" : "global");
        return HS_CLASS_JS_GLOBAL;
    }
    hs_buffer_add(name, hs_before(text, " [JSGlobal"));
    hs_buffer_add_text(name, sort.is_dictionary ? " (dictionary)" : "");
    if (hs_equal(text, hs_text("Array")))
        return HS_CLASS_GENERIC | HS_CLASS_JS_ARRAY;
    return hs_equal(text, hs_text("Object")) ? HS_CLASS_GENERIC : 0;
}

static uint32_t name_by_type(struct hs_buffer *name, struct sort sort)
{
    static const char *const tables[] = {NULL, "Map table", "Set table", "WeakMap table"};
    if (sort.type == HS_V8_REGEXP) {
        hs_buffer_add_text(name, "RegExp");
        return 0;
    }
    add_bracketed(name, hs_text(sort.table                  ? tables[sort.table]
                                : sort.type == HS_V8_HIDDEN ? "system"
                                : sort.type == HS_V8_CODE   ? "compiled code"
                                                            : hs_v8_type_names[sort.type]));
    if (sort.table)
        return HS_CLASS_ENGINE | (sort.table == HS_V8_SET_TABLE ? HS_CLASS_SET_TABLE : HS_CLASS_MAP_TABLE);
    if (hs_v8_is_string(sort.type))
        return HS_CLASS_JS_STRING | (sort.type == HS_V8_CONCATENATED ? HS_CLASS_JS_JOINED : 0);
    return sort.type == HS_V8_HIDDEN || sort.type == HS_V8_ARRAY || sort.type == HS_V8_CODE ||
                   sort.type == HS_V8_SHAPE || sort.type == HS_V8_SYNTHETIC
               ? HS_CLASS_ENGINE
               : 0;
}

/* A file goes without its folder, which differs between machines, unless it is that folder's index. */
static uint32_t name_module(struct hs_buffer *name, struct hs_bytes script)
{
    script = hs_before(script, ",");
    struct hs_bytes file = hs_after_last(hs_after_last(script, '/'), '\\');
    if (!file.size) {
        hs_buffer_add_text(name, "(closure)");
        return HS_CLASS_SCOPE;
    }
    if (hs_starts_with(script, "node:")) {
        file = script;
    } else if (hs_starts_with(file, "index.") && file.size < script.size) {
        const struct hs_bytes folder = hs_head(script, script.size - file.size - 1);
        file = hs_skip(script, folder.size - hs_after_last(hs_after_last(folder, '/'), '\\').size);
    }
    hs_buffer_add_text(name, "(module ");
    hs_buffer_add(name, hs_head(file, LONGEST_NAME));
    hs_buffer_add_char(name, ')');
    return HS_CLASS_SCOPE | HS_CLASS_MODULE;
}

/* Writes the name, and gives the traits. */
static uint32_t name_class(const struct hs_v8_import *import, struct sort sort, struct hs_buffer *name)
{
    if (sort.is_module)
        return name_module(name, hs_v8_script_address(import, sort.name));
    const struct hs_bytes text = hs_head(hs_v8_text(import, sort.name), LONGEST_NAME);
    const enum hs_v8_word word = hs_v8_word(import, sort.name);
    if (sort.type == HS_V8_CLOSURE) {
        hs_buffer_add(name, text.size ? text : hs_text("anonymous"));
        hs_buffer_add_text(name, "()");
        return 0;
    }
    if (word == HS_WORD_CONTEXT) {
        hs_buffer_add_text(name, "(closure)");
        return HS_CLASS_SCOPE;
    }
    if (word == HS_WORD_ODDBALL && sort.type != HS_V8_OBJECT) {
        hs_buffer_add_text(name, "(constant)");
        return 0;
    }
    if (hs_starts_with(text, "system / "))
        return name_record(name, hs_after(text, " / "));
    if (!text.size || sort.type == HS_V8_HIDDEN)
        return name_by_type(name, sort);
    if (sort.type == HS_V8_OBJECT)
        return name_object(name, text, sort);
    return name_native(name, text, sort.is_detached) |
           (sort.type == HS_V8_SYNTHETIC ? HS_CLASS_ENGINE : HS_CLASS_JS_NATIVE);
}

static hs_status find_class(struct naming *naming, struct sort sort, uint32_t *row)
{
    struct hs_v8_import *import = naming->import;
    const uint64_t key =
        hs_pair(sort.name, (uint32_t)(sort.is_module << 8 | sort.type << 4 | sort.table << 2 |
                                      sort.is_detached << 1 | sort.is_dictionary));
    *row = hs_map_get(&naming->by_sort, key);
    if (*row != HS_NONE)
        return HS_OK;
    const uint32_t traits = HS_CLASS_JAVASCRIPT | name_class(import, sort, hs_buffer_reset(&naming->name));
    hs_string name;
    HS_TRY(hs_intern_buffer(import->store, &naming->name, &name));
    *row = hs_map_get(&naming->by_name, hs_pair(name, traits));
    if (*row == HS_NONE) {
        HS_TRY(hs_add_class(import->store, row));
        import->graph->classes.at[*row].name = name;
        import->graph->classes.at[*row].traits = traits;
        HS_TRY(hs_map_put(&import->pool, &naming->by_name, hs_pair(name, traits), *row));
    }
    return hs_map_put(&import->pool, &naming->by_sort, key, *row);
}

static uint32_t first_string_in(const struct hs_v8_import *import, uint32_t object)
{
    for (struct hs_range set = hs_references_of(import->graph, object); set.begin < set.end; set.begin++) {
        const uint32_t target = import->graph->targets.at[set.begin];
        if (target != HS_NONE && hs_v8_node(import, target)->type == HS_V8_STRING)
            return hs_v8_node_name(import, target);
    }
    return HS_NONE;
}

/* A number has its digits only if the snapshot was asked to capture them. */
static uint32_t text_of(const struct hs_v8_import *import, uint32_t object)
{
    const enum hs_v8_type type = hs_v8_node(import, object)->type;
    const struct hs_class *class = hs_class_of(import->graph, object);
    if (type == HS_V8_NUMBER || type == HS_V8_SYMBOL ||
        ((type == HS_V8_HIDDEN || type == HS_V8_NATIVE) &&
         hs_v8_node_word(import, object) == HS_WORD_ODDBALL))
        return first_string_in(import, object);
    const bool is_element =
        type == HS_V8_NATIVE && hs_ends_with(hs_string_bytes(import->store, class->name), ">");
    return type == HS_V8_STRING || type == HS_V8_REGEXP || is_element ? hs_v8_node_name(import, object)
                                                                      : HS_NONE;
}

static hs_status note_text(struct hs_v8_import *import, uint32_t object)
{
    struct hs_pool *kept = &import->store->pool;
    struct hs_graph *graph = import->graph;
    const uint32_t name = text_of(import, object);
    if (name >= import->words.count)
        return HS_OK;
    if (hs_v8_node(import, object)->type == HS_V8_STRING)
        HS_TRY(hs_marks_add(kept, &graph->values.has_data, object));
    HS_TRY(hs_marks_add(kept, &graph->snapshots.with_text, object));
    return HS_PUSH(kept, &graph->snapshots.texts, import->texts.begin + name);
}

static uint32_t prototype_of(const struct hs_v8_import *import, uint32_t object)
{
    for (struct hs_range set = hs_references_of(import->graph, object); set.begin < set.end; set.begin++)
        if (hs_v8_edge(import, set.begin) == HS_V8_PROPERTY &&
            hs_v8_word(import, hs_v8_edge_name(import, set.begin)) == HS_WORD_PROTOTYPE)
            return import->graph->targets.at[set.begin];
    return HS_NONE;
}

/* V8 names a prototype like an instance of the class that it extends. */
static hs_status find_superclass(struct naming *naming, uint32_t object)
{
    struct hs_v8_import *import = naming->import;
    const uint32_t *classes = import->graph->object_classes.at;
    struct hs_class *class = &import->graph->classes.at[classes[object]];
    if (hs_v8_node(import, object)->type != HS_V8_OBJECT ||
        class->traits & (HS_CLASS_GENERIC | HS_CLASS_SCOPE) ||
        hs_bits_has(&naming->with_parent, classes[object]))
        return HS_OK;
    const uint32_t prototype = prototype_of(import, object);
    if (prototype == HS_NONE || classes[prototype] == classes[object])
        return HS_OK;
    const struct hs_class *parent = hs_class_of(import->graph, prototype);
    if (hs_v8_node_word(import, prototype) != HS_WORD_OBJECT &&
        hs_v8_node(import, prototype)->type == HS_V8_OBJECT &&
        !hs_contains(hs_string_bytes(import->store, parent->name), "(prototype)")) {
        class->superclass = classes[prototype];
        class->traits |= parent->traits & HS_CLASS_JS_ARRAY;
    }
    return hs_bits_add(&import->pool, &naming->with_parent, classes[object]);
}

hs_status hs_v8_name_classes(struct hs_v8_import *import)
{
    struct naming naming = {import, .name = hs_buffer_new(&import->pool)};
    for (uint32_t object = import->objects.begin; object < import->objects.end; object++) {
        HS_TRY(hs_check_cancelled_at(import->pool.env, object));
        HS_TRY(find_class(&naming, sort_of(import, object), &import->graph->object_classes.at[object]));
        HS_TRY(note_text(import, object));
    }
    for (uint32_t object = import->objects.begin; object < import->objects.end; object++)
        HS_TRY(find_superclass(&naming, object));
    return HS_OK;
}
