/* The wire reader and the decoders built on it read valid messages as protobuf-c does, and stay inside the
 * bytes of invalid ones. */
#include "importers/perfetto/graph_batch.h"
#include "importers/perfetto/heap_sample.h"
#include "proto_writer.h"
#include "protos/heap_graph.pb-c.h"
#include "protos/heap_profile.pb-c.h"
#include "random.h"
#include "testing.h"

enum { ROUNDS = 500 };

static void put_unknown_field(struct hs_buffer *out)
{
    static const unsigned wire_types[] = {HS_WIRE_VARINT, HS_WIRE_FIXED64, HS_WIRE_BYTES, HS_WIRE_FIXED32};
    uint32_t number = 15 + random_below(one_in(2) ? 10 : 1 << 28);
    unsigned type = RANDOM_ITEM(wire_types);
    if (type == HS_WIRE_VARINT) {
        put_number(out, number, (uint64_t)random_integer());
    } else if (type == HS_WIRE_BYTES) {
        put_bytes(out, number, random_bytes(random_below(200)));
    } else {
        put_varint(out, number << 3 | type);
        hs_buffer_add(out, random_bytes(type == HS_WIRE_FIXED64 ? 8 : 4));
    }
}

/* Fields come in any order, any number of times, and among unknown ones. */
/* NOLINTNEXTLINE(misc-no-recursion): no message contains itself. */
static void put_random_fields(struct hs_buffer *out, const ProtobufCMessageDescriptor *type)
{
    for (uint32_t left = random_below(3 * type->n_fields); left > 0; left--) {
        const ProtobufCFieldDescriptor *field = &type->fields[random_below(type->n_fields)];
        uint64_t values[12];
        for (size_t i = 0; i < HS_COUNT(values); i++)
            values[i] = (uint64_t)random_integer();
        if (one_in(8)) {
            put_unknown_field(out);
        } else if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
            uint32_t message = begin_message(out, field->id);
            put_random_fields(out, field->descriptor);
            end_message(out, message);
        } else if (field->type == PROTOBUF_C_TYPE_BYTES) {
            put_bytes(out, field->id, random_bytes(random_below(10)));
        } else if (field->label == PROTOBUF_C_LABEL_REPEATED) {
            put_list(out, field->id, values, random_below(HS_COUNT(values)));
        } else {
            put_number(out, field->id, field->type == PROTOBUF_C_TYPE_ENUM ? values[0] % 5 : values[0]);
        }
    }
}

/* In a block of their exact size, so that the sanitizer sees a read past their end. */
static struct hs_bytes isolated(struct hs_bytes bytes)
{
    return hs_bytes_at(memcpy(scratch_array(bytes.size, 1), bytes.data, bytes.size), bytes.size);
}

static struct hs_bytes random_message(const ProtobufCMessageDescriptor *type)
{
    struct hs_buffer out = new_buffer();
    put_random_fields(&out, type);
    return isolated(bytes_of(&out));
}

static void *allocate(void *context, size_t size)
{
    (void)context;
    return scratch_array(size, 1);
}

static void release(void *context, void *data)
{
    (void)context;
    hs_free(scratch(), data);
}

static const void *unpack(const ProtobufCMessageDescriptor *type, struct hs_bytes bytes)
{
    const void *message = protobuf_c_message_unpack(type, &(ProtobufCAllocator){allocate, release, NULL},
                                                    bytes.size, bytes.data);
    assert_non_null(message);
    return message;
}

#define assert_same_cell(cell, message, field)                                                               \
    assert_true((cell).present == !!(message)->has_##field && (cell).value == (int64_t)(message)->field)

struct list_place {
    uint32_t record, target, field;
};

static void check_record(const struct hs_object_list *list, struct list_place *next,
                         const Hs__HeapGraphObject *expected)
{
    const struct hs_object_record *record = &list->records.at[next->record++];
    assert_int_equal(record->type_id, expected->type_id);
    assert_int_equal(record->self_size, expected->self_size);
    assert_int_equal(record->internal_count, expected->n_runtime_internal_object_id);
    assert_int_equal(record->target_count - record->internal_count, expected->n_reference_object_id);
    assert_int_equal(record->has_field_ids, expected->n_reference_field_id != 0);
    for (size_t i = 0; i < expected->n_reference_object_id; i++) {
        uint32_t target = list->targets.at[next->target++];
        uint64_t id = expected->reference_object_id[i];
        assert_int_equal(target ? list->mentions.at[target - 1] : 0,
                         id ? id + expected->reference_field_id_base : 0);
    }
    for (size_t i = 0; i < expected->n_runtime_internal_object_id; i++)
        assert_int_equal(list->mentions.at[list->targets.at[next->target++] - 1],
                         expected->runtime_internal_object_id[i]);
    for (size_t i = 0; i < expected->n_reference_field_id; i++)
        assert_int_equal(list->field_ids.at[next->field++], expected->reference_field_id[i]);
}

static void check_objects(const struct hs_graph_batch *batch, const Hs__HeapGraph *graph)
{
    struct list_place next = {0};
    uint32_t extra = 0;
    assert_int_equal(batch->objects.count, graph->n_objects);
    for (uint32_t i = 0; i < batch->objects.count; i++) {
        const struct hs_batch_object *object = &batch->objects.at[i];
        const Hs__HeapGraphObject *expected = graph->objects[i];
        assert_int_equal(object->id_is_delta, expected->id_delta != 0);
        assert_int_equal(object->id, expected->id_delta ? expected->id_delta : expected->id);
        assert_int_equal(object->is_malformed,
                         expected->n_reference_field_id &&
                             expected->n_reference_field_id != expected->n_reference_object_id);
        if (!object->is_malformed)
            check_record(&batch->list, &next, expected);

        struct hs_object_extras extras = {0};
        if (object->has_extras)
            extras = batch->extras.at[extra++];
        assert_same_cell(extras.heap_type, expected, heap_type_delta);
        assert_same_cell(extras.registry_size, expected, native_allocation_registry_size_field);
        assert_same_cell(extras.bitmap_id, expected, bitmap_id_field);
        assert_same_cell(extras.bitmap_source_id, expected, bitmap_source_id_field);
        assert_same_cell(extras.bitmap_width, expected, bitmap_width_field);
        assert_same_cell(extras.bitmap_height, expected, bitmap_height_field);
    }
}

static size_t count_others(const struct hs_graph_batch *batch, enum hs_graph_field number)
{
    size_t count = 0;
    for (uint32_t i = 0; i < batch->others.count; i++)
        count += batch->others.at[i].tag == HS_BYTES(number);
    return count;
}

TEST(graphs_decode_as_in_protobuf_c)
{
    struct hs_graph_batch batch = {0};
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        random_seed(seed);
        struct hs_bytes message = random_message(&hs__heap_graph__descriptor);
        const Hs__HeapGraph *graph = unpack(&hs__heap_graph__descriptor, message);
        assert_ok(hs_decode_graph(scratch(), message, &batch));
        assert_false(batch.damaged);
        assert_int_equal((int32_t)batch.pid, graph->pid);
        assert_int_equal(batch.index, graph->index);
        assert_int_equal(batch.continued, graph->continued);
        assert_same_cell(batch.heap_size, graph, heap_bytes_allocated);
        assert_int_equal(count_others(&batch, HS_GRAPH_TYPES), graph->n_types);
        assert_int_equal(count_others(&batch, HS_GRAPH_ROOTS), graph->n_roots);
        assert_int_equal(count_others(&batch, HS_GRAPH_FIELD_NAMES), graph->n_field_names);
        assert_int_equal(count_others(&batch, HS_GRAPH_LOCATION_NAMES), graph->n_location_names);
        check_objects(&batch, graph);
    }
}

enum { TYPE_ID = 2, SELF_SIZE = 3, FIELD_IDS = 4, TARGETS = 5, TARGET_BASE = 6, ID_DELTA = 7 };

/* Some of the usual fields, in the order that ART writes them. */
static struct hs_bytes usual_object(void)
{
    static const uint32_t numbers[] = {ID_DELTA, TYPE_ID, SELF_SIZE, FIELD_IDS, TARGET_BASE, TARGETS};
    struct hs_buffer out = new_buffer();
    for (size_t i = 0; i < HS_COUNT(numbers); i++) {
        if (one_in(5))
            continue;
        if (numbers[i] != FIELD_IDS && numbers[i] != TARGETS) {
            put_number(&out, numbers[i], (uint64_t)random_integer());
            continue;
        }
        uint32_t list = begin_message(&out, numbers[i]);
        for (uint32_t left = numbers[i] == TARGETS || one_in(4) ? random_below(6) : 0; left > 0; left--)
            put_varint(&out, (uint64_t)random_integer());
        end_message(&out, list);
    }
    return bytes_of(&out);
}

TEST(objects_in_the_usual_order_decode_as_in_protobuf_c_even_when_cut)
{
    struct hs_graph_batch batch = {0};
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        random_seed(seed);
        struct hs_buffer out = new_buffer();
        for (int i = 0; i < 4; i++) {
            struct hs_bytes object = usual_object();
            if (object.size && one_in(8))
                object = hs_head(object, random_below(object.size));
            put_bytes(&out, HS_GRAPH_OBJECTS, object);
        }
        struct hs_bytes message = isolated(bytes_of(&out));
        Hs__HeapGraph *graph = hs__heap_graph__unpack(NULL, message.size, message.data);
        assert_ok(hs_decode_graph(scratch(), message, &batch));
        assert_int_equal(batch.damaged, graph == NULL);
        if (graph)
            check_objects(&batch, graph);
        hs__heap_graph__free_unpacked(graph, NULL);
    }
}

TEST(an_object_whose_last_target_is_cut_adds_nothing)
{
    struct hs_buffer message = new_buffer();
    uint32_t object = begin_message(&message, HS_GRAPH_OBJECTS);
    put_number(&message, ID_DELTA, 8);
    put_text(&message, TARGETS, "\x10\x80");
    end_message(&message, object);
    struct hs_graph_batch batch = {0};
    assert_ok(hs_decode_graph(scratch(), bytes_of(&message), &batch));
    assert_int_equal(batch.objects.count, 1);
    assert_true(batch.objects.at[0].is_malformed);
    assert_int_equal(batch.list.records.count + batch.list.mentions.count + batch.list.targets.count, 0);
}

TEST(heap_samples_decode_as_in_protobuf_c)
{
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        random_seed(seed);
        struct hs_bytes message = random_message(&hs__heap_sample__descriptor);
        const Hs__HeapSample *expected = unpack(&hs__heap_sample__descriptor, message);
        struct hs_sample_message sample = hs_decode_heap_sample(message);
        assert_false(sample.damaged);
        assert_int_equal(sample.values[HS_SAMPLE_CALLSTACK_ID], expected->callstack_id);
        assert_int_equal(sample.values[HS_SAMPLE_ALLOCATED_BYTES], expected->self_allocated);
        assert_int_equal(sample.values[HS_SAMPLE_FREED_BYTES], expected->self_freed);
        assert_int_equal(sample.values[HS_SAMPLE_ALLOCATED_COUNT], expected->alloc_count);
        assert_int_equal(sample.values[HS_SAMPLE_FREED_COUNT], expected->free_count);
        assert_int_equal(sample.values[HS_SAMPLE_PEAK_BYTES], expected->self_max);
        assert_int_equal(sample.values[HS_SAMPLE_PEAK_COUNT], expected->self_max_count);
        assert_int_equal(sample.is_peak, expected->has_self_max);
    }
}

TEST(callstacks_decode_as_in_protobuf_c)
{
    enum { FRAME_IDS = 2 };
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        random_seed(seed);
        struct hs_bytes message = random_message(&hs__callstack__descriptor);
        const Hs__Callstack *expected = unpack(&hs__callstack__descriptor, message);
        struct hs_varints frames = hs_wire_varints(message, FRAME_IDS);
        uint64_t frame = 0;
        for (size_t i = 0; i < expected->n_frame_ids; i++) {
            assert_true(hs_varints_next(&frames, &frame));
            assert_int_equal(frame, expected->frame_ids[i]);
        }
        assert_false(hs_varints_next(&frames, &frame));
        assert_false(hs_varints_damaged(&frames));
    }
}

TEST(a_cut_message_is_damaged_where_protobuf_c_rejects_it)
{
    struct hs_graph_batch batch = {0};
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        random_seed(seed);
        struct hs_bytes message = random_message(&hs__heap_graph__descriptor);
        message = isolated(hs_head(message, random_below(message.size)));
        Hs__HeapGraph *graph = hs__heap_graph__unpack(NULL, message.size, message.data);
        assert_ok(hs_decode_graph(scratch(), message, &batch));
        assert_int_equal(batch.damaged, graph == NULL);
        hs__heap_graph__free_unpacked(graph, NULL);
    }
}

TEST(a_varint_never_runs_into_the_bytes_after_its_list)
{
    for (size_t size = 1; size <= HS_LONGEST_VARINT + 1; size++) {
        struct hs_buffer message = new_buffer();
        put_bytes(&message, 1, hs_bytes_at(memset(scratch_array(size, 1), 0x80, size), size));
        put_text(&message, 2, "these bytes would end it");
        struct hs_varints list = hs_wire_varints(bytes_of(&message), 1);
        uint64_t value;
        assert_false(hs_varints_next(&list, &value));
        assert_true(hs_varints_damaged(&list));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        CASE(graphs_decode_as_in_protobuf_c),
        CASE(objects_in_the_usual_order_decode_as_in_protobuf_c_even_when_cut),
        CASE(an_object_whose_last_target_is_cut_adds_nothing),
        CASE(heap_samples_decode_as_in_protobuf_c),
        CASE(callstacks_decode_as_in_protobuf_c),
        CASE(a_cut_message_is_damaged_where_protobuf_c_rejects_it),
        CASE(a_varint_never_runs_into_the_bytes_after_its_list),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
