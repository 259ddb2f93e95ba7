/* One pass over the JSON: the layout from its header, then nodes and edges into columns, and where each
 * string ends. */
#include "base/lines.h"
#include "importers/json.h"
#include "importers/v8/state.h"

const char *const hs_v8_type_names[] = {"hidden",
                                        "array",
                                        "string",
                                        "object",
                                        "code",
                                        "closure",
                                        "regexp",
                                        "number",
                                        "native",
                                        "synthetic",
                                        "concatenated string",
                                        "sliced string",
                                        "symbol",
                                        "bigint",
                                        "object shape",
                                        "wasm object"};
const char *const hs_v8_edge_names[] = {"hidden",   "element",  "context", "property",
                                        "internal", "shortcut", "weak"};

enum key {
    SNAPSHOT,
    META,
    NODE_FIELDS,
    EDGE_FIELDS,
    LOCATION_FIELDS,
    NODE_TYPES,
    EDGE_TYPES,
    NODES,
    EDGES,
    LOCATIONS,
    STRINGS
};
static const char *const keys[] = {"snapshot",        "meta",       "node_fields", "edge_fields",
                                   "location_fields", "node_types", "edge_types",  "nodes",
                                   "edges",           "locations",  "strings",     NULL};

/* The fields that are needed come first. */
enum field { TYPE, NAME, ID, TARGET = ID, SIZE, EDGE_COUNT, ATTACHMENT, IGNORED };
enum location_field { NODE, SCRIPT, LINE, COLUMN };
static const char *const node_fields[] = {"type", "name", "id", "self_size", "edge_count", "detachedness"};
static const char *const edge_fields[] = {"type", "name_or_index", "to_node"};
static const char *const location_fields[] = {"object_index", "script_id", "line", "column"};

enum { MOST_FIELDS = 64, MOST_TYPES = 256, LONGEST_NUMBER = 18, PIECE_SIZE = 64 << 10 };

struct layout {
    uint8_t fields[MOST_FIELDS]; /* By place in a record. */
    uint32_t field_count, seen_fields;
    uint8_t types[MOST_TYPES];
    uint32_t type_count;
};

struct reader {
    struct hs_v8_import *import;
    struct hs_json json;
    uint64_t start; /* Of the content, in its file. */
    struct layout nodes, edges, locations;
    enum key list; /* NODES or a later one while that array is open, and otherwise SNAPSHOT. */
    const struct layout *open_layout;
    uint64_t list_start;
    uint64_t record[IGNORED + 1];
    uint32_t place; /* In the record. */
};

static uint8_t place_of(struct hs_bytes text, const char *const *names, uint8_t count, uint8_t otherwise)
{
    for (uint8_t place = 0; place < count; place++)
        if (hs_equal(text, hs_text(names[place])))
            return place;
    return otherwise;
}

static hs_status add_field(struct reader *reader, struct layout *layout, uint8_t field)
{
    if (layout->field_count == MOST_FIELDS)
        return hs_fail(reader->import->pool.env, HS_LIMIT,
                       "the snapshot's nodes or edges have more than %d fields", MOST_FIELDS);
    layout->fields[layout->field_count++] = field;
    layout->seen_fields |= 1U << field;
    return HS_OK;
}

static void add_type(struct layout *layout, uint8_t type)
{
    if (layout->type_count < MOST_TYPES)
        layout->types[layout->type_count++] = type;
}

/* Of the lists in `node_types` and `edge_types`, only that for the field `type` is an array. */
static hs_status read_layout(struct reader *reader, struct hs_bytes text)
{
    const struct hs_json *json = &reader->json;
    if (json->path.count < 4 || json->path.at[0] != SNAPSHOT || json->path.at[1] != META ||
        reader->import->nodes.count || reader->import->edges.count)
        return HS_OK;
    const bool is_nested = json->path.count > 4;
    if (json->path.at[2] == NODE_FIELDS && !is_nested)
        return add_field(reader, &reader->nodes, place_of(text, node_fields, HS_COUNT(node_fields), IGNORED));
    if (json->path.at[2] == EDGE_FIELDS && !is_nested)
        return add_field(reader, &reader->edges, place_of(text, edge_fields, HS_COUNT(edge_fields), IGNORED));
    if (json->path.at[2] == LOCATION_FIELDS && !is_nested)
        return add_field(reader, &reader->locations,
                         place_of(text, location_fields, HS_COUNT(location_fields), IGNORED));
    if (json->path.at[2] == NODE_TYPES && is_nested)
        add_type(&reader->nodes, place_of(text, hs_v8_type_names, HS_V8_TYPE_COUNT, HS_V8_HIDDEN));
    if (json->path.at[2] == EDGE_TYPES && is_nested)
        add_type(&reader->edges, place_of(text, hs_v8_edge_names, HS_V8_EDGE_COUNT, HS_V8_UNNAMED));
    return HS_OK;
}

static bool has_fields_up_to(const struct layout *layout, unsigned last)
{
    const uint32_t needed = (2U << last) - 1;
    return (layout->seen_fields & needed) == needed;
}

static uint8_t type_in(const struct reader *reader, const struct layout *layout)
{
    const bool is_listed = reader->record[TYPE] < layout->type_count;
    reader->import->malformed_count += !is_listed;
    return is_listed ? layout->types[reader->record[TYPE]] : 0;
}

static uint32_t narrow(uint64_t number)
{
    return (uint32_t)HS_MIN(number, HS_NONE);
}

/* Until the sets are made, `first_references` has the numbers of edges. */
static hs_status add_node(struct reader *reader)
{
    struct hs_v8_import *import = reader->import;
    struct hs_pool *kept = &import->store->pool;
    const uint64_t *record = reader->record;
    const struct hs_v8_node node = {type_in(reader, &reader->nodes), record[ATTACHMENT] <= HS_V8_DETACHED
                                                                         ? record[ATTACHMENT]
                                                                         : HS_V8_UNKNOWN};
    HS_TRY(HS_PUSH(&import->pool, &import->nodes, node));
    HS_TRY(HS_PUSH(&import->pool, &import->node_names, narrow(record[NAME])));
    HS_TRY(HS_PUSH(kept, &import->graph->snapshots.node_ids, narrow(record[ID])));
    HS_TRY(HS_PUSH(kept, &import->graph->first_references, narrow(record[EDGE_COUNT])));
    return hs_ints_push(kept, &import->graph->self_sizes, (int64_t)record[SIZE]);
}

/* Until then, too, a target counts from the snapshot's first node. */
static hs_status add_edge(struct reader *reader)
{
    struct hs_v8_import *import = reader->import;
    const uint32_t offset = narrow(reader->record[TARGET]);
    const uint32_t width = reader->nodes.field_count;
    HS_TRY(HS_PUSH(&import->pool, &import->edges, type_in(reader, &reader->edges)));
    HS_TRY(HS_PUSH(&import->pool, &import->edge_names, narrow(reader->record[NAME])));
    return HS_PUSH(&import->store->pool, &import->graph->targets, offset % width ? HS_NONE : offset / width);
}

static hs_status add_location(struct reader *reader)
{
    const uint64_t *record = reader->record;
    const uint64_t node = record[NODE] / reader->nodes.field_count;
    if (record[NODE] % reader->nodes.field_count || node >= reader->import->nodes.count)
        return HS_OK;
    return hs_v8_add_location(reader->import, (uint32_t)node, narrow(record[SCRIPT]), narrow(record[LINE]),
                              narrow(record[COLUMN]));
}

static inline hs_status add_number(struct reader *reader, uint64_t number)
{
    const struct layout *layout = reader->open_layout;
    reader->record[layout->fields[reader->place++]] = number;
    if (reader->place < layout->field_count)
        return HS_OK;
    reader->place = 0;
    return reader->list == NODES   ? add_node(reader)
           : reader->list == EDGES ? add_edge(reader)
                                   : add_location(reader);
}

/* What is no whole number from 0 up counts as 0, so that the records after it keep their places. */
static hs_status read_number(struct reader *reader, enum hs_json_token token, struct hs_bytes text)
{
    bool is_sound = token == HS_JSON_NUMBER && text.size <= LONGEST_NUMBER;
    uint64_t number = 0;
    for (size_t i = 0; is_sound && i < text.size; i++) {
        is_sound = text.data[i] >= '0' && text.data[i] <= '9';
        number = number * 10 + (uint64_t)(text.data[i] - '0');
    }
    reader->import->malformed_count += !is_sound;
    return add_number(reader, is_sound ? number : 0);
}

static hs_status note_text_end(struct reader *reader)
{
    struct hs_v8_import *import = reader->import;
    return hs_ints_push(&import->store->pool, &import->graph->snapshots.text_ends,
                        (int64_t)(reader->start + hs_json_token_end(&reader->json)));
}

static hs_status open_list(struct reader *reader, int key)
{
    struct hs_v8_import *import = reader->import;
    if (key < NODES || (key == LOCATIONS && !has_fields_up_to(&reader->locations, COLUMN)) ||
        (key == STRINGS && import->texts.begin))
        return HS_OK;
    if (!has_fields_up_to(&reader->nodes, EDGE_COUNT) || !has_fields_up_to(&reader->edges, TARGET) ||
        !reader->nodes.type_count || !reader->edges.type_count)
        return hs_fail(import->pool.env, HS_FORMAT,
                       "the V8 heap snapshot does not start by describing its nodes and edges");
    reader->list = (enum key)key;
    reader->open_layout = key == NODES ? &reader->nodes : key == EDGES ? &reader->edges : &reader->locations;
    reader->list_start = hs_json_token_end(&reader->json);
    if (key != STRINGS)
        return HS_OK;
    import->texts.begin = import->graph->snapshots.text_ends.cells.count + 1;
    return note_text_end(reader);
}

static hs_status take_token(void *context, enum hs_json_token token, struct hs_bytes text)
{
    struct reader *reader = context;
    if (reader->list == SNAPSHOT) {
        if (token == HS_JSON_ARRAY && reader->json.path.count == 1)
            return open_list(reader, hs_json_key(&reader->json, 0));
        return token == HS_JSON_STRING ? read_layout(reader, text) : HS_OK;
    }
    if (reader->json.path.count == 1) {
        reader->import->malformed_count += reader->place != 0;
        reader->place = 0;
        reader->list = SNAPSHOT;
        return HS_OK;
    }
    if (reader->list != STRINGS)
        return read_number(reader, token, text);
    if (token == HS_JSON_STRING)
        return note_text_end(reader);
    reader->import->malformed_count++;
    reader->list = SNAPSHOT; /* The later ones would have wrong numbers. */
    return HS_OK;
}

/* Takes each plain number that a comma follows, and gives how many bytes those are. The numbers are most of a
 * file, and yajl alone would take longer over them than all else takes. */
static hs_status scan_numbers(struct reader *reader, struct hs_bytes piece, size_t *taken)
{
    const uint8_t *at = piece.data;
    const uint8_t *last_comma = piece.size ? memrchr(piece.data, ',', piece.size) : NULL;
    *taken = 0;
    while (last_comma && at < last_comma) {
        const uint8_t *digits = at;
        uint64_t number = 0;
        for (; (uint8_t)(*at - '0') <= 9; at++)
            number = number * 10 + (uint8_t)(*at - '0');
        if (at == digits && hs_is_space(*at)) {
            at++;
            continue;
        }
        if ((size_t)(at - digits) - 1 >= LONGEST_NUMBER)
            break;
        while (*at != ',' && hs_is_space(*at))
            at++;
        if (*at++ != ',')
            break;
        HS_TRY(add_number(reader, number));
        *taken = (size_t)(at - piece.data);
    }
    return HS_OK;
}

/* yajl stands just inside the list before and after, so it goes on with the last number, or with what is
 * wrong. */
static hs_status scan_list(struct reader *reader, struct hs_content *content, uint64_t *offset)
{
    for (size_t taken = 1; taken; *offset += taken) {
        HS_TRY(
            scan_numbers(reader, hs_head(hs_content_at(content, *offset, PIECE_SIZE), PIECE_SIZE), &taken));
        reader->json.offset += taken;
    }
    return HS_OK;
}

static hs_status read_json(struct reader *reader, struct hs_content *content)
{
    reader->json.offset = hs_v8_mark_size(hs_content_at(content, 0, HS_SNIFF_SIZE));
    for (uint64_t offset = reader->json.offset; !reader->json.is_malformed;) {
        struct hs_bytes piece = hs_head(hs_content_at(content, offset, 1), PIECE_SIZE);
        if (!piece.size)
            break;
        if (reader->list != STRINGS)
            piece = hs_head(piece, hs_find(piece, "[") + 1);
        HS_TRY(hs_json_feed(&reader->json, piece));
        offset += piece.size;
        if (reader->list != SNAPSHOT && reader->list != STRINGS && reader->list_start == offset)
            HS_TRY(scan_list(reader, content, &offset));
    }
    return hs_content_status(content, hs_json_end(&reader->json));
}

static hs_status report_damage(const struct reader *reader)
{
    struct hs_v8_import *import = reader->import;
    const struct hs_json *json = &reader->json;
    import->is_incomplete = !json->is_whole;
    const struct hs_cell offset = hs_integer((int64_t)json->offset);
    const char *loss = json->is_whole ? "" : ", so names are missing, and maybe objects and references";
    if (json->is_malformed) {
        hs_count(import->store, HS_STAT_DAMAGED_INPUT);
        return hs_warn(import->store, HS_STAT_DAMAGED_INPUT, offset,
                       "the snapshot's JSON is malformed, and the rest is not read%s", loss);
    }
    if (json->is_whole)
        return HS_OK;
    *hs_stat(import->store, HS_STAT_TRUNCATED_INPUT) = 1;
    return hs_warn(import->store, HS_STAT_TRUNCATED_INPUT, offset, "the snapshot is cut off%s", loss);
}

/* Gives each node its edges, as far as there are any, and drops those that are left over. */
static hs_status make_sets(struct hs_v8_import *import)
{
    struct hs_pool *kept = &import->store->pool;
    struct hs_graph *graph = import->graph;
    uint32_t next = import->references.begin;
    uint64_t misfits = 0;
    for (uint32_t object = import->objects.begin; object < import->objects.end; object++) {
        const uint32_t count = HS_MIN(graph->first_references.at[object], graph->targets.count - next);
        misfits += count < graph->first_references.at[object];
        graph->first_references.at[object] = count ? next : HS_NONE;
        if (!count)
            continue;
        HS_TRY(hs_marks_add(kept, &graph->set_starts, next));
        HS_TRY(HS_PUSH(kept, &graph->set_owners, object));
        next += count;
    }
    misfits += graph->targets.count - next;
    import->references.end = graph->targets.count = next;
    for (uint32_t reference = import->references.begin; reference < next; reference++) {
        uint32_t *target = &graph->targets.at[reference];
        misfits += *target >= import->nodes.count;
        *target = *target < import->nodes.count ? import->objects.begin + *target : HS_NONE;
    }
    import->malformed_count += import->is_incomplete ? 0 : misfits;
    return HS_OK;
}

static hs_status read_rows(struct reader *reader, struct hs_content *content)
{
    struct hs_v8_import *import = reader->import;
    HS_TRY(read_json(reader, content));
    if (!import->nodes.count)
        return hs_fail(import->pool.env, HS_FORMAT, "the V8 heap snapshot %s",
                       reader->json.is_malformed ? "is malformed before its first node"
                       : reader->json.is_whole   ? "has no nodes"
                                                 : "ends before its first node; it was probably interrupted");
    if ((uint64_t)import->objects.begin + import->nodes.count >= HS_FIRST_ELEMENT_NAME - 1)
        return hs_fail(import->pool.env, HS_LIMIT, "more than %u objects", HS_FIRST_ELEMENT_NAME - 2);
    return HS_OK;
}

hs_status hs_v8_read_graph(struct hs_v8_import *import, struct hs_file *file)
{
    struct hs_graph *graph = import->graph;
    struct reader reader = {import, {&import->pool, keys, take_token, &reader}, file->content.start};
    import->objects.begin = hs_object_count(graph);
    import->references.begin = graph->targets.count;
    const uint32_t earlier_ids = graph->snapshots.node_ids.count;
    const hs_status status = read_rows(&reader, &file->content);
    if (status != HS_OK) { /* The other members of an archive go on without it. */
        graph->first_references.count = graph->self_sizes.cells.count = import->objects.begin;
        graph->targets.count = import->references.begin;
        graph->snapshots.node_ids.count = earlier_ids;
        return status;
    }
    import->objects.end = graph->first_references.count;
    import->texts.end = import->texts.begin ? graph->snapshots.text_ends.cells.count : 0;
    HS_TRY(report_damage(&reader));
    HS_TRY(HS_EXTEND(&import->store->pool, &graph->object_classes, import->objects.end));
    HS_TRY(HS_EXTEND(&import->store->pool, &graph->object_labels, import->objects.end));
    return make_sets(import);
}
