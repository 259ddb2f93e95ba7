/* Hands decoded HeapGraph packets to the heap graph tracker. Each sequence builds one dump at a time. */
#include "base/sort.h"
#include "importers/perfetto/graph_batch.h"
#include "importers/perfetto/payloads.h"
#include "protos/heap_graph.pb-c.h"
#include "trackers/java_names.h"

enum {
    ROOT_TYPES = HS__HEAP_GRAPH_ROOT__TYPE__ROOT_JNI_MONITOR + 1,
    HEAP_TYPES = HS__HEAP_GRAPH_OBJECT__HEAP_TYPE__HEAP_TYPE_BOOT_IMAGE + 1,
};

struct hs_graph_labels {
    uint8_t roots[ROOT_TYPES];
    uint8_t heaps[HEAP_TYPES + 1]; /* The last is for heaps that a later Android may add. */
};

struct hs_graph_reader {
    struct hs_dump *dump;
    uint64_t next_index, last_object_id;
    uint8_t heap;
};

/* One packet of a dump. */
struct reading {
    struct hs_perfetto *importer;
    struct hs_graph_reader *reader;
    uint32_t upid;
    int64_t ts;
};

static enum hs_root_rank rank_of(unsigned root_type)
{
    switch (root_type) {
    case HS__HEAP_GRAPH_ROOT__TYPE__ROOT_STICKY_CLASS:
        return HS_ROOT_STICKY_CLASS;
    case HS__HEAP_GRAPH_ROOT__TYPE__ROOT_JNI_GLOBAL:
        return HS_ROOT_JNI_GLOBAL;
    case HS__HEAP_GRAPH_ROOT__TYPE__ROOT_JNI_LOCAL:
        return HS_ROOT_JNI_LOCAL;
    default:
        return HS_ROOT_OTHER;
    }
}

static hs_status make_labels(struct hs_perfetto *importer)
{
    struct hs_graph_tracker *tracker = &importer->trackers->graphs;
    struct hs_graph_labels *labels = importer->graph_labels = hs_alloc(importer->pool, 1, sizeof *labels);
    if (!labels)
        return HS_NOMEM;
    for (unsigned type = 0; type < ROOT_TYPES; type++)
        HS_TRY(hs_root_label(tracker, hs_enum_name(&hs__heap_graph_root__type__descriptor, type),
                             rank_of(type), &labels->roots[type]));
    for (unsigned type = 1; type < HEAP_TYPES; type++) {
        /* The collector never frees the heaps that an app inherits. */
        bool is_inherited = type != HS__HEAP_GRAPH_OBJECT__HEAP_TYPE__HEAP_TYPE_APP;
        HS_TRY(hs_heap_label(tracker, hs_enum_name(&hs__heap_graph_object__heap_type__descriptor, type),
                             is_inherited ? labels->roots[HS__HEAP_GRAPH_ROOT__TYPE__ROOT_VM_INTERNAL] : 0,
                             &labels->heaps[type]));
    }
    return hs_heap_label(tracker, "PBZERO_UNKNOWN_ENUM_VALUE", 0, &labels->heaps[HEAP_TYPES]);
}

static hs_status report_malformed_object(const struct reading *reading)
{
    struct hs_store *store = reading->importer->store;
    HS_TRY(hs_stat_add_at(store, HS_STAT_HEAP_GRAPH_MALFORMED_PACKET, reading->upid, 1));
    return hs_warn(store, HS_STAT_HEAP_GRAPH_MALFORMED_PACKET, hs_integer((int64_t)reading->importer->offset),
                   "a heap dump has a damaged object, which is skipped");
}

/* Records that belong to another process or time are counted and dropped. */
static bool claim(const struct reading *reading, uint32_t records)
{
    if (hs_dump_claim(reading->reader->dump, reading->upid, reading->ts))
        return true;
    *hs_stat(reading->importer->store, HS_STAT_HEAP_GRAPH_NON_FINALIZED_GRAPH) += records;
    return false;
}

static hs_status add_extras(const struct reading *reading, uint32_t object,
                            const struct hs_object_extras *extras)
{
    struct hs_store *store = reading->importer->store;
    if (extras->registry_size.present)
        HS_TRY(hs_dump_set_registry_size(reading->reader->dump, object, extras->registry_size.value));
    const struct {
        const char *name;
        struct hs_cell value;
        enum hs_java_type type;
    } fields[] = {
        {"android.graphics.Bitmap.mId", extras->bitmap_id, HS_JAVA_LONG},
        {"android.graphics.Bitmap.mSourceId", extras->bitmap_source_id, HS_JAVA_LONG},
        {"android.graphics.Bitmap.mWidth", extras->bitmap_width, HS_JAVA_INT},
        {"android.graphics.Bitmap.mHeight", extras->bitmap_height, HS_JAVA_INT},
    };
    struct hs_primitive values[HS_COUNT(fields)] = {0};
    uint32_t count = 0;
    for (size_t i = 0; i < HS_COUNT(fields); i++) {
        if (!fields[i].value.present)
            continue;
        struct hs_primitive *value = &values[count++];
        *value = (struct hs_primitive){.type = fields[i].type, .value = fields[i].value.value};
        HS_TRY(hs_intern_text(store, fields[i].name, &value->name));
    }
    return count ? hs_add_primitives(store, object, values, count) : HS_OK;
}

/* An object that is skipped still moves the id and the heap on, or all later objects would be wrong. */
static hs_status fill_ids_and_heaps(const struct reading *reading, struct hs_graph_batch *batch)
{
    struct hs_graph_reader *reader = reading->reader;
    for (uint32_t i = 0, next_record = 0, next_extras = 0; i < batch->objects.count; i++) {
        const struct hs_batch_object *object = &batch->objects.at[i];
        const struct hs_object_extras *extras = object->has_extras ? &batch->extras.at[next_extras++] : NULL;
        reader->last_object_id = object->id + (object->id_is_delta ? reader->last_object_id : 0);
        if (extras && extras->heap_type.present)
            reader->heap =
                reading->importer->graph_labels->heaps[HS_MIN((uint64_t)extras->heap_type.value, HEAP_TYPES)];
        if (object->is_malformed) {
            HS_TRY(report_malformed_object(reading));
            continue;
        }
        struct hs_object_record *record = &batch->list.records.at[next_record++];
        record->heap_type = reader->heap;
        batch->list.mentions.at[record->mention] = reader->last_object_id;
    }
    return HS_OK;
}

static hs_status add_objects(const struct reading *reading, struct hs_graph_batch *batch)
{
    struct hs_dump *dump = reading->reader->dump;
    if (!batch->objects.count || !claim(reading, batch->objects.count))
        return HS_OK;
    HS_TRY(fill_ids_and_heaps(reading, batch));
    HS_TRY(hs_dump_add_objects(dump, &batch->list));
    for (uint32_t i = 0; i < batch->extras.count; i++) {
        const struct hs_object_extras *extras = &batch->extras.at[i];
        if (extras->record != HS_NONE)
            HS_TRY(
                add_extras(reading, hs_added_object(dump, &batch->list.records.at[extras->record]), extras));
    }
    return HS_OK;
}

/* Like hs_decode, but damage also counts against the dump. */
static hs_status decode(const struct reading *reading, const ProtobufCMessageDescriptor *type,
                        struct hs_bytes bytes, void *out)
{
    hs_arena_reset(reading->importer->pool, &reading->importer->messages);
    const void *message;
    HS_TRY(hs_decode(reading->importer, type, bytes, &message));
    memcpy(out, &message, sizeof message);
    return message ? HS_OK
                   : hs_stat_add_at(reading->importer->store, HS_STAT_HEAP_GRAPH_MALFORMED_PACKET,
                                    reading->upid, 1);
}

static hs_status add_type(const struct reading *reading, struct hs_bytes bytes)
{
    const Hs__HeapGraphType *type;
    HS_TRY(decode(reading, &hs__heap_graph_type__descriptor, bytes, &type));
    if (!type)
        return HS_OK;
    struct hs_type_record record = {
        .id = type->id,
        .superclass_id = type->superclass_id,
        .loader_id = type->classloader_id,
        .location_id = HS_CELL_FIELD(type, location_id),
        .instance_size = (int64_t)type->object_size,
        .is_weak = type->kind == HS__HEAP_GRAPH_TYPE__KIND__KIND_WEAK_REFERENCE ||
                   type->kind == HS__HEAP_GRAPH_TYPE__KIND__KIND_FINALIZER_REFERENCE ||
                   type->kind == HS__HEAP_GRAPH_TYPE__KIND__KIND_PHANTOM_REFERENCE,
        .has_no_fields = type->kind == HS__HEAP_GRAPH_TYPE__KIND__KIND_NOREFERENCES ||
                         type->kind == HS__HEAP_GRAPH_TYPE__KIND__KIND_STRING ||
                         type->kind == HS__HEAP_GRAPH_TYPE__KIND__KIND_ARRAY,
    };
    struct hs_store *store = reading->importer->store;
    const char *kind = hs_enum_name(&hs__heap_graph_type__kind__descriptor, (uint32_t)type->kind);
    HS_TRY(hs_intern_text(store, kind ? kind : "KIND_UNKNOWN", &record.kind));
    HS_TRY(hs_intern_java_name(store, HS_TEXT_FIELD(type, class_name), &record.name));
    return hs_dump_add_type(reading->reader->dump, &record, type->reference_field_id,
                            (uint32_t)type->n_reference_field_id);
}

static hs_status add_name(const struct reading *reading, const struct hs_wire_field *field)
{
    const Hs__InternedString *name;
    HS_TRY(decode(reading, &hs__interned_string__descriptor, field->bytes, &name));
    if (!name)
        return HS_OK;
    struct hs_dump *dump = reading->reader->dump;
    struct hs_bytes text = HS_TEXT_FIELD(name, str);
    if (field->tag == HS_BYTES(HS_GRAPH_LOCATION_NAMES))
        return hs_dump_name_location(dump, name->iid, text);
    if (hs_contains(text, " "))
        return hs_dump_name_field(dump, name->iid, hs_before(text, " "), hs_after(text, " "));
    return hs_dump_name_field(dump, name->iid, HS_ABSENT, text);
}

static hs_status add_roots(const struct reading *reading, struct hs_bytes bytes)
{
    const Hs__HeapGraphRoot *roots;
    HS_TRY(decode(reading, &hs__heap_graph_root__descriptor, bytes, &roots));
    if (!roots || !claim(reading, 1))
        return HS_OK;
    uint8_t label = reading->importer->graph_labels
                        ->roots[(unsigned)roots->root_type < ROOT_TYPES ? roots->root_type : 0];
    return hs_dump_add_roots(reading->reader->dump, label, roots->object_ids, (uint32_t)roots->n_object_ids);
}

static hs_status add_others(const struct reading *reading, const struct hs_graph_batch *batch)
{
    for (uint32_t i = 0; i < batch->others.count; i++) {
        const struct hs_wire_field *field = &batch->others.at[i];
        if (field->tag == HS_BYTES(HS_GRAPH_TYPES))
            HS_TRY(add_type(reading, field->bytes));
        else if (field->tag == HS_BYTES(HS_GRAPH_FIELD_NAMES) ||
                 field->tag == HS_BYTES(HS_GRAPH_LOCATION_NAMES))
            HS_TRY(add_name(reading, field));
        else if (field->tag == HS_BYTES(HS_GRAPH_ROOTS))
            HS_TRY(add_roots(reading, field->bytes));
    }
    return HS_OK;
}

static hs_status open_dump(struct hs_perfetto *importer, const struct hs_payload *payload)
{
    if (!importer->graph_labels)
        HS_TRY(make_labels(importer));
    struct hs_graph_reader *reader = payload->sequence->graph = hs_alloc(importer->pool, 1, sizeof *reader);
    uint64_t size = payload->graph_batch->continued ? payload->graph_bytes : payload->bytes.size;
    return reader ? hs_dump_open(&importer->trackers->graphs, size, &reader->dump) : HS_NOMEM;
}

static hs_status complete_dump(struct hs_perfetto *importer, struct hs_sequence *sequence, bool lacks_end)
{
    sequence->graph->dump->is_incomplete |= lacks_end;
    HS_TRY(hs_dump_complete(sequence->graph->dump));
    hs_free(importer->pool, sequence->graph);
    sequence->graph = NULL;
    return HS_OK;
}

/* A dump whose last packet was lost must not swallow the next one on its sequence. */
static bool starts_new_dump(const struct hs_payload *payload)
{
    int64_t ts = payload->sequence->graph->dump->ts;
    return payload->graph_batch->index == 0 && !payload->graph_batch->damaged && ts && ts != payload->ts;
}

hs_status hs_replay_heap_graph(struct hs_perfetto *importer, const struct hs_payload *payload)
{
    struct hs_graph_batch *batch = payload->graph_batch;
    if (payload->sequence->graph && starts_new_dump(payload)) {
        hs_count(importer->store, HS_STAT_HEAP_GRAPH_NON_FINALIZED_GRAPH);
        HS_TRY(complete_dump(importer, payload->sequence, true));
    }
    if (!payload->sequence->graph)
        HS_TRY(open_dump(importer, payload));
    struct hs_graph_reader *reader = payload->sequence->graph;
    struct reading reading = {.importer = importer, .reader = reader, .ts = payload->ts};
    HS_TRY(hs_mention_pid(importer, batch->pid, &reading.upid));
    if (batch->damaged)
        HS_TRY(hs_report_malformed(importer, "HeapGraph"));
    if (batch->index != reader->next_index)
        HS_TRY(hs_stat_add_at(importer->store, HS_STAT_HEAP_GRAPH_MISSING_PACKET, reader->dump->upid, 1));
    reader->dump->is_incomplete |= batch->index != reader->next_index;
    reader->next_index = batch->index + 1;
    if (batch->heap_size.present)
        reader->dump->heap_size = batch->heap_size;
    HS_TRY(add_objects(&reading, batch));
    HS_TRY(add_others(&reading, batch));
    /* Damage may have hidden `continued`. */
    return batch->continued || batch->damaged ? HS_OK : complete_dump(importer, payload->sequence, false);
}

hs_status hs_complete_open_graphs(struct hs_perfetto *importer)
{
    hs_u64_array keys = {0};
    hs_u32_array open = {0};
    for (uint32_t place = 0; place < importer->sequences.count; place++) {
        if (importer->sequences.at[place]->graph) {
            HS_TRY(HS_PUSH(importer->pool, &keys, importer->sequences.at[place]->id));
            HS_TRY(HS_PUSH(importer->pool, &open, place));
        }
    }
    *hs_stat(importer->store, HS_STAT_HEAP_GRAPH_NON_FINALIZED_GRAPH) += open.count > 0;
    HS_TRY(hs_sort_by_key(importer->pool->env, keys.at, open.at, open.count));
    for (uint32_t i = 0; i < open.count; i++)
        HS_TRY(complete_dump(importer, importer->sequences.at[open.at[i]], true));
    return HS_OK;
}
