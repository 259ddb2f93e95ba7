/* heap_graph_find: the objects that an id, an address, a class or a static field stands for. */
#include "analysis/analysis_tables.h"
#include "analysis/objects/addresses.h"
#include "analysis/objects/display.h"
#include "analysis/objects/field_paths.h"
#include "analysis/objects/sweeps.h"
#include "base/lines.h"
#include "base/units.h"

struct row {
    uint32_t object, class_object;
    hs_string name, error;
    struct hs_java_value value;
};

typedef HS_ARRAY(struct row) row_array;

static hs_status add_object(struct hs_derivation call, uint32_t object, row_array *rows)
{
    return HS_PUSH(call.kept, rows, (struct row){object, HS_NONE, .value = hs_reference_to(object)});
}

static hs_status find_by_address(struct hs_derivation call, uint64_t address, row_array *rows)
{
    const struct hs_graph *graph = &call.store->graph;
    for (uint32_t run = 0, object; run < graph->runs.count; run++) {
        HS_TRY(hs_find_address(call, hs_run_objects(graph, run), address, &object));
        if (object != HS_NONE)
            HS_TRY(add_object(call, object, rows));
    }
    return HS_OK;
}

/* How much of `text` names the class, whole or without its package or outer classes, with `.` or `$` before
 * a nested one. 0 if it does not. */
static size_t match_class(struct hs_bytes name, struct hs_bytes text, bool *is_whole)
{
    for (size_t start = 0; start < name.size; start++) {
        const size_t size = name.size - start;
        if ((start && !strchr(".$", name.data[start - 1])) || size > text.size ||
            (size < text.size && text.data[size] != '.'))
            continue;
        size_t same = 0;
        while (same < size && (name.data[start + same] == text.data[same] ||
                               (name.data[start + same] == '$' && text.data[same] == '.')))
            same++;
        *is_whole = !start;
        if (same == size)
            return size;
    }
    return 0;
}

/* `path` leads on from `start`, and is empty or begins with `.` or `[`. */
static hs_status add_followed(struct hs_derivation call, uint32_t start, struct hs_bytes start_name,
                              struct hs_bytes path, row_array *rows)
{
    struct row row = {.class_object = start, .value = hs_reference_to(start)};
    struct hs_buffer name = hs_buffer_new(call.scratch);
    hs_buffer_add(&name, start_name);
    hs_buffer_add(&name, path);
    HS_TRY(hs_intern_buffer(call.store, &name, &row.name));
    hs_free(call.scratch, name.bytes.at);
    hs_status status =
        path.size ? hs_follow_path(call.store, start, hs_skip(path, hs_starts_with(path, ".")), &row.value)
                  : HS_OK;
    if (status == HS_SQL) { /* It may lead somewhere in another dump. */
        row.value = (struct hs_java_value){0};
        status = hs_intern_text(call.store, hs_env_explain(call.store->pool.env, status), &row.error);
    }
    HS_TRY(status);
    row.object = hs_object_in(row.value);
    return HS_PUSH(call.kept, rows, row);
}

static bool is_path(struct hs_bytes text)
{
    return !text.size || hs_starts_with(text, ".") || hs_starts_with(text, "[");
}

static hs_status find_by_node_id(struct hs_derivation call, struct hs_bytes text, row_array *rows)
{
    const struct hs_snapshots *all = &call.store->graph.snapshots;
    struct hs_bytes path = hs_skip(text, 1);
    int64_t id;
    if (!hs_take_decimal(&path, &id) || !is_path(path))
        return HS_OK;
    for (uint32_t node = 0, row = 0; node < all->node_ids.count; node++) {
        row += row + 1 < all->rows.count && node == all->rows.at[row + 1].first_node;
        if (all->node_ids.at[node] == id)
            HS_TRY(add_followed(call, all->rows.at[row].first_object + (node - all->rows.at[row].first_node),
                                hs_head(text, text.size - path.size), path, rows));
    }
    return HS_OK;
}

/* Follows the text, or what it has after the class's name, from each instance of the classes, and keeps what
 * leads to an object. */
static hs_status follow_instances(struct hs_derivation call, const struct hs_bits *classes,
                                  struct hs_bytes text, bool names_class, row_array *rows)
{
    hs_u32_array objects = {0};
    struct hs_buffer dotted = hs_buffer_new(call.scratch);
    hs_buffer_add_char(&dotted, '.');
    hs_buffer_add(&dotted, text);
    HS_TRY(dotted.status);
    if (classes->words.count)
        HS_TRY(hs_list_instances(call.store, classes, call.scratch, &objects));
    for (uint32_t i = 0; i < objects.count; i++) {
        const struct hs_bytes name = hs_class_name_of(call.store, objects.at[i]);
        HS_TRY(add_followed(call, objects.at[i], name,
                            names_class ? hs_skip(text, name.size) : hs_buffer_bytes(&dotted), rows));
        rows->count -= HS_LAST(rows).object == HS_NONE;
    }
    return HS_OK;
}

/* A snapshot has no static fields. There a name starts with a class, such as `global`, or else with a
 * top-level or global variable. */
static hs_status find_in_snapshots(struct hs_derivation call, struct hs_bytes text, row_array *rows)
{
    const struct hs_graph *graph = &call.store->graph;
    struct hs_bits named = {0};
    struct hs_bits modules = {0};
    for (uint32_t row = 0; row < graph->classes.count; row++) {
        const struct hs_class *class = &graph->classes.at[row];
        const struct hs_bytes name = hs_string_bytes(call.store, class->name);
        if (class->traits & HS_CLASS_JAVASCRIPT && hs_equal(hs_head(text, name.size), name) &&
            is_path(hs_skip(text, name.size)))
            HS_TRY(hs_bits_add(call.scratch, &named, row));
        if (class->traits & (HS_CLASS_MODULE | HS_CLASS_JS_GLOBAL) && !hs_starts_with(name, "(module node:"))
            HS_TRY(hs_bits_add(call.scratch, &modules, row));
    }
    HS_TRY(follow_instances(call, &named, text, true, rows));
    return rows->count ? HS_OK : follow_instances(call, &modules, text, false, rows);
}

/* A class's whole name rules out the classes whose name only ends with it. */
static hs_status find_by_name(struct hs_derivation call, struct hs_bytes text, row_array *rows)
{
    const hs_u32_array *class_objects;
    HS_TRY(hs_derive(call.store, &hs_class_objects_kind, &class_objects));
    for (int wants_whole = 1; wants_whole >= 0 && !rows->count; wants_whole--) {
        for (uint32_t i = 0; i < class_objects->count; i++) {
            const uint32_t object = class_objects->at[i];
            bool is_whole = false;
            const struct hs_bytes name = hs_class_stood_for(hs_class_name_of(call.store, object));
            size_t size = match_class(name, text, &is_whole);
            const struct hs_bytes path = hs_skip(text, size);
            const struct hs_bytes field = hs_before(hs_before(hs_skip(path, 1), "."), "[");
            struct hs_java_value value;
            if (size && is_whole == wants_whole &&
                (!path.size || hs_read_member(call.store, object, HS_NONE, field, &value)))
                HS_TRY(add_followed(call, object, name, path, rows));
        }
    }
    return find_in_snapshots(call, text, rows);
}

static bool is_object(const struct hs_store *store, int64_t id)
{
    return id >= 0 && id < hs_object_count(&store->graph);
}

static hs_status find_objects(struct hs_derivation call, const struct hs_argument *arguments, void *rows)
{
    const struct hs_cell id = arguments[0].integer;
    const struct hs_bytes text = arguments[0].text;
    int64_t address;
    if (id.present)
        return is_object(call.store, id.value) ? add_object(call, (uint32_t)id.value, rows) : HS_OK;
    if (!text.data)
        return HS_OK;
    if (hs_starts_with(text, "@"))
        return find_by_node_id(call, text, rows);
    struct hs_bytes path = text;
    int64_t start;
    if (hs_take_decimal(&path, &start) && (hs_starts_with(path, ".") || hs_starts_with(path, "[")))
        return is_object(call.store, start)
                   ? add_followed(call, (uint32_t)start, hs_head(text, text.size - path.size), path, rows)
                   : HS_OK;
    return hs_parse_integer((const char *)text.data, &address)
               ? find_by_address(call, (uint64_t)address, rows)
               : find_by_name(call, text, rows);
}

static struct hs_cell has_value(const void *rows, uint32_t row)
{
    return hs_integer_if(((const row_array *)rows)->at[row].value.type, 0);
}

static hs_status write_value(struct hs_store *store, const void *rows, uint32_t row, unsigned column,
                             struct hs_buffer *text)
{
    (void)column;
    return hs_display(store, ((const row_array *)rows)->at[row].value, HS_USUAL_DISPLAY_LENGTH, text);
}

static const struct hs_column columns[] = {
    {"object_id", HS_ROW_OR_NULL(struct row, object),
     .doc = "The heap_graph_object. NULL for a field that is null or a primitive."},
    {"class_object_id", HS_ROW_OR_NULL(struct row, class_object),
     .doc = "For a name or fields, the object of the class or id that they start with."},
    {"name", HS_TEXT(struct row, name), .doc = "That name, with the whole of the class's."},
    {"value", HS_DERIVED(HS_TYPE_TEXT, has_value), .doc = "As heap_graph_display() gives it, or `null`."},
    {"error", HS_TEXT(struct row, error),
     .doc = "Why the fields after an id or a static field cannot be followed, if so."},
    {"in_target", HS_ALWAYS_NULL(HS_TYPE_TEXT),
     .doc =
         "An id, an address such as `0x7f3a0010`, a class, or a static field such as `a.Cache.BY_ID`. More "
         "fields may follow that, or an id. The package may be left out. In a V8 snapshot, also a node's id "
         "such as `@78675`, a class, which stands for its instances, or a top-level variable."},
};

const struct hs_table_function hs_find_function = {
    .table = {"heap_graph_find", "The objects that a text stands for, in all dumps and class loaders.",
              HS_RESULT_ROWS(struct row), HS_COLUMNS(columns)},
    .argument_count = 1,
    .run = find_objects,
    .write_text = write_value,
};
