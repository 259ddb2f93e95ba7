/* A snapshot on its way into the store. Each node becomes an object and each edge a reference, in file order
 * but for elements.
 * Names come last in the file, so the graph is read first, with its names as numbers, and explained after. */
#ifndef HS_IMPORTERS_V8_STATE_H
#define HS_IMPORTERS_V8_STATE_H

#include "base/encoding.h"
#include "importers/file.h"

enum hs_v8_type {
    HS_V8_HIDDEN, /* Also a type that is not known. */
    HS_V8_ARRAY,
    HS_V8_STRING,
    HS_V8_OBJECT,
    HS_V8_CODE,
    HS_V8_CLOSURE,
    HS_V8_REGEXP,
    HS_V8_NUMBER,
    HS_V8_NATIVE,
    HS_V8_SYNTHETIC,
    HS_V8_CONCATENATED,
    HS_V8_SLICED,
    HS_V8_SYMBOL,
    HS_V8_BIGINT,
    HS_V8_SHAPE,
    HS_V8_WASM,
    HS_V8_TYPE_COUNT,
};

enum hs_v8_edge {
    HS_V8_UNNAMED, /* V8's `hidden`, and a kind that is not known. */
    HS_V8_ELEMENT, /* These two have a number in place of a name. */
    HS_V8_VARIABLE,
    HS_V8_PROPERTY,
    HS_V8_INTERNAL,
    HS_V8_SHORTCUT,
    HS_V8_WEAK,
    HS_V8_EDGE_COUNT,
};

/* As the file spells them. */
extern const char *const hs_v8_type_names[HS_V8_TYPE_COUNT], *const hs_v8_edge_names[HS_V8_EDGE_COUNT];

enum hs_v8_attachment { HS_V8_UNKNOWN, HS_V8_ATTACHED, HS_V8_DETACHED };

/* The names that mean something to the importer. */
enum hs_v8_word {
    HS_WORD_OTHER,
    HS_WORD_INDEX, /* These two have a number: the index, and the id of the WeakMap's table. */
    HS_WORD_PAIR,
    HS_WORD_NUMBERED, /* As in `4 / IdentityMapBase`. */
    HS_WORD_TABLE,
    HS_WORD_ELEMENTS,
    HS_WORD_PROPERTIES,
    HS_WORD_PROTOTYPE,
    HS_WORD_SCOPE,
    HS_WORD_OUTER_SCOPE,
    HS_WORD_SHARED,
    HS_WORD_SCRIPT,
    HS_WORD_EXTENSION,
    HS_WORD_EXPORT_CELL,
    HS_WORD_VALUE,
    HS_WORD_SCOPE_INFO,
    HS_WORD_FUNCTION_NAME,
    HS_WORD_GLOBAL_PROXY,
    HS_WORD_OBJECT,
    HS_WORD_CONTEXT,
    HS_WORD_CELL,
    HS_WORD_DICTIONARY,
    HS_WORD_CONSTANTS,
    HS_WORD_ODDBALL,
    HS_WORD_EXTERNAL_TEXT,
    HS_WORD_GC_ROOTS,
    HS_WORD_PASSING_ROOTS,
    HS_WORD_HANDLES,
    HS_WORD_DOM_ROOTS,
};

struct hs_v8_node {
    uint8_t type : 4, attachment : 2;
    uint8_t table : 2; /* An hs_v8_table. */
};

enum hs_v8_table { HS_V8_NO_TABLE, HS_V8_MAP_TABLE, HS_V8_SET_TABLE, HS_V8_WEAK_TABLE };

struct hs_v8_import {
    struct hs_trackers *trackers;
    struct hs_store *store;
    struct hs_graph *graph;
    struct hs_pool pool;
    uint32_t file;
    struct hs_range objects, references, texts; /* The last are rows of `text_ends`. */
    bool is_incomplete;
    uint64_t malformed_count;

    /* From the first object or reference on. A name is the number of one of the file's strings. */
    HS_ARRAY(struct hs_v8_node) nodes;
    hs_u32_array node_names;
    hs_u8_array edges;
    hs_u32_array edge_names;

    /* By name. */
    hs_u8_array words;
    hs_u32_array numbers;

    /* From the top-level scope of a file, and the cells of its exports, to the file's name. */
    struct hs_map scripts;

    struct hs_map definitions_by_line, definitions_by_column;
    hs_u32_array script_ids; /* Of this snapshot's definitions, which are the last in the store. */
};

static inline struct hs_v8_node *hs_v8_node(const struct hs_v8_import *import, uint32_t object)
{
    return &import->nodes.at[object - import->objects.begin];
}

static inline uint32_t hs_v8_node_name(const struct hs_v8_import *import, uint32_t object)
{
    return import->node_names.at[object - import->objects.begin];
}

static inline enum hs_v8_edge hs_v8_edge(const struct hs_v8_import *import, uint32_t reference)
{
    return import->edges.at[reference - import->references.begin];
}

static inline uint32_t hs_v8_edge_name(const struct hs_v8_import *import, uint32_t reference)
{
    return import->edge_names.at[reference - import->references.begin];
}

static inline enum hs_v8_word hs_v8_word(const struct hs_v8_import *import, uint32_t name)
{
    return name < import->words.count ? import->words.at[name] : HS_WORD_OTHER;
}

static inline bool hs_v8_is_string(enum hs_v8_type type)
{
    return type == HS_V8_STRING || type == HS_V8_CONCATENATED || type == HS_V8_SLICED;
}

/* `object` may be HS_NONE. */
static inline bool hs_v8_has_text(const struct hs_v8_import *import, uint32_t object)
{
    return object != HS_NONE && hs_v8_node(import, object)->type == HS_V8_STRING &&
           hs_v8_node_name(import, object) < import->words.count;
}

/* A string's name is its text, and so means nothing. */
static inline enum hs_v8_word hs_v8_node_word(const struct hs_v8_import *import, uint32_t object)
{
    return hs_v8_is_string(hs_v8_node(import, object)->type)
               ? HS_WORD_OTHER
               : hs_v8_word(import, hs_v8_node_name(import, object));
}

/* The word of an internal edge. */
static inline enum hs_v8_word hs_v8_link_word(const struct hs_v8_import *import, uint32_t reference)
{
    return hs_v8_edge(import, reference) == HS_V8_INTERNAL
               ? hs_v8_word(import, hs_v8_edge_name(import, reference))
               : HS_WORD_OTHER;
}

static inline bool hs_v8_is_element(const struct hs_v8_import *import, uint32_t reference)
{
    return hs_v8_edge(import, reference) == HS_V8_ELEMENT ||
           hs_v8_link_word(import, reference) == HS_WORD_INDEX;
}

/* The target of the first internal edge with this word, or HS_NONE. */
static inline uint32_t hs_v8_follow(const struct hs_v8_import *import, uint32_t object, enum hs_v8_word word)
{
    for (struct hs_range set = hs_references_of(import->graph, object); set.begin < set.end; set.begin++)
        if (hs_v8_link_word(import, set.begin) == word)
            return import->graph->targets.at[set.begin];
    return HS_NONE;
}

/* Absent if the file lacks it. It lasts until the next call. */
static inline struct hs_bytes hs_v8_text(const struct hs_v8_import *import, uint32_t name)
{
    return name < import->texts.end - import->texts.begin
               ? hs_read_snapshot_text(import->graph, import->file, import->texts.begin + name)
               : HS_ABSENT;
}

/* Of the byte order mark that an editor may have added. */
static inline size_t hs_v8_mark_size(struct hs_bytes start)
{
    return hs_encoding_of(start).name ? 0 : hs_encoding_of(start).mark_size;
}

/* The name of a function's script, or HS_NONE. */
uint32_t hs_v8_script_name(const struct hs_v8_import *import, uint32_t function);

/* The path or URL in such a name, without what may be data. It may be empty, and lasts as hs_v8_text's does.
 */
struct hs_bytes hs_v8_script_address(const struct hs_v8_import *import, uint32_t name);

/* `node` counts from the snapshot's first, and the line and column from 0. */
hs_status hs_v8_add_location(struct hs_v8_import *import, uint32_t node, uint32_t script_id, uint32_t line,
                             uint32_t column);

/* The steps, in their order. Each has a file of its own. */
hs_status hs_v8_read_graph(struct hs_v8_import *import, struct hs_file *file);
hs_status hs_v8_read_words(struct hs_v8_import *import);
hs_status hs_v8_put_elements_last(struct hs_v8_import *import);
hs_status hs_v8_find_retention(struct hs_v8_import *import);
hs_status hs_v8_open_stores(struct hs_v8_import *import);
hs_status hs_v8_fold_sizes(struct hs_v8_import *import);
hs_status hs_v8_find_detached(struct hs_v8_import *import);
hs_status hs_v8_find_modules(struct hs_v8_import *import);
hs_status hs_v8_name_scripts(struct hs_v8_import *import);
hs_status hs_v8_name_classes(struct hs_v8_import *import);
hs_status hs_v8_name_fields(struct hs_v8_import *import);

#endif
