#include "random_graph.h"

#include "importers/perfetto/graph_batch.h"
#include "protos/heap_graph.pb-c.h"
#include "random.h"
#include "testing.h"

enum { ID = 1, TYPE_ID = 2, SELF_SIZE = 3, FIELD_IDS = 4, TARGETS = 5, TARGET_BASE = 6, ID_DELTA = 7 };
enum { REGISTRY_SIZE = 8 };
enum { TYPE_NAME = 3, TYPE_SIZE = 4, TYPE_SUPERCLASS = 5, TYPE_FIELD_IDS = 6, TYPE_KIND = 7 };
enum { ROOT_IDS = 1, ROOT_TYPE = 2 };
enum { TYPES = 9, MOST_OWN_FIELDS = 2, INSTANCE_SIZE = 24, REFERENT = 1 };

#define KIND(name) HS__HEAP_GRAPH_TYPE__KIND__KIND_##name

/* Its id is its place plus 1, and so is that of a field. */
struct type {
    const char *name;
    Hs__HeapGraphType__Kind kind;
    uint64_t superclass_id;
    hs_u64_array layout; /* Field ids: its own, then the inherited ones. */
    uint32_t own_fields;
};

struct writer {
    struct test_trace *trace;
    struct graph_shape shape;
    struct model_dump *dump;
    struct type types[TYPES];
    HS_ARRAY(const char *) field_names;
    uint32_t sequence, packets, objects_written;
    uint64_t last_id;
    bool is_done;
};

static void add_field(struct writer *writer, struct type *type, const char *name)
{
    assert_ok(HS_PUSH(scratch(), &writer->field_names, name));
    assert_ok(HS_PUSH(scratch(), &type->layout, writer->field_names.count));
    type->own_fields++;
}

static void make_types(struct writer *writer)
{
    enum { REFERENCE, ARRAY, FIRST_REFERENCE_KIND, FIRST_PLAIN = FIRST_REFERENCE_KIND + 2 };
    static const Hs__HeapGraphType__Kind reference_kinds[] = {
        KIND(SOFT_REFERENCE), KIND(WEAK_REFERENCE), KIND(FINALIZER_REFERENCE), KIND(PHANTOM_REFERENCE)};
    struct type *types = writer->types;
    types[REFERENCE] = (struct type){.name = "java.lang.ref.Reference", .kind = KIND(NORMAL)};
    add_field(writer, &types[REFERENCE], "java.lang.ref.Reference.referent");
    types[ARRAY] = (struct type){.name = "java.lang.Object[]", .kind = KIND(ARRAY)};
    for (uint32_t place = FIRST_REFERENCE_KIND; place < TYPES; place++) {
        struct type *type = &types[place];
        type->name = random_name();
        type->kind = place < FIRST_PLAIN ? RANDOM_ITEM(reference_kinds) : KIND(NORMAL);
        for (uint32_t left = random_below(MOST_OWN_FIELDS + 1); left > 0; left--)
            add_field(writer, type, format_text("app.Class%u.field%u", place, left));
        if (place < FIRST_PLAIN)
            type->superclass_id = REFERENCE + 1;
        else if (place > FIRST_PLAIN && one_in(2))
            type->superclass_id = FIRST_PLAIN + random_below(place - FIRST_PLAIN) + 1;
        if (type->superclass_id) {
            const hs_u64_array *inherited = &types[type->superclass_id - 1].layout;
            assert_ok(HS_APPEND(scratch(), &type->layout, inherited->at, inherited->count));
        }
    }
}

/* Near targets make long paths. */
static uint32_t random_target(uint32_t owner, uint32_t objects)
{
    if (one_in(6))
        return HS_NONE;
    return one_in(2) ? random_below(objects) : (owner + random_below(4)) % objects;
}

static void make_references(struct writer *writer, uint32_t owner)
{
    struct model_dump *dump = writer->dump;
    const struct type *type = &writer->types[dump->objects.at[owner].type];
    uint32_t count = type->layout.count;
    if (type->kind == KIND(ARRAY))
        count = one_in(4) ? writer->shape.longest_array : random_below(4);
    bool is_weak = type->kind >= KIND(WEAK_REFERENCE);
    dump->objects.at[owner].references =
        (struct hs_range){dump->references.count, dump->references.count + count};
    for (uint32_t i = 0; i < count; i++) {
        uint64_t field = i < type->layout.count ? type->layout.at[i] : 0;
        struct model_reference reference = {.target = random_target(owner, writer->shape.objects)};
        reference.field_name = field ? writer->field_names.at[field - 1] : NULL;
        reference.is_followed = reference.target != HS_NONE && !(is_weak && field == REFERENT);
        reference.is_soft = type->kind == KIND(SOFT_REFERENCE) && field == REFERENT;
        assert_ok(HS_PUSH(scratch(), &dump->references, reference));
    }
}

static void make_objects(struct writer *writer)
{
    struct model_dump *dump = writer->dump;
    assert_ok(HS_EXTEND(scratch(), &dump->objects, writer->shape.objects));
    uint64_t address = 0x12c00000;
    for (uint32_t place = 0; place < dump->objects.count; place++) {
        struct model_object *object = &dump->objects.at[place];
        address += 8 + 8 * random_below(20);
        object->id = writer->shape.scatters_ids ? random_bits() : address;
        object->row = HS_NONE;
        /* Many missing objects would count as damage. */
        object->is_missing = place > 0 && one_in(place < 100 ? 20 : 1000);
        if (object->is_missing)
            continue;
        object->type = random_below(TYPES);
        object->class_name = writer->types[object->type].name;
        int64_t size = writer->shape.has_odd_sizes && one_in(4) ? random_integer() : 8 * random_below(6);
        object->self_size = size ? size : INSTANCE_SIZE;
        if (writer->shape.has_native_sizes && one_in(3))
            object->native_size = (writer->shape.has_odd_sizes ? random_integer() : random_below(9000)) & ~1;
        make_references(writer, place);
    }
}

static uint64_t mention(struct writer *writer, uint32_t place)
{
    if (place == HS_NONE)
        return 0;
    struct model_object *object = &writer->dump->objects.at[place];
    if (object->row == HS_NONE)
        object->row = writer->trace->object_rows++;
    return object->id;
}

static void put_object(struct writer *writer, struct hs_buffer *out, uint32_t place, bool is_outdated)
{
    const struct model_dump *dump = writer->dump;
    const struct model_object *object = &dump->objects.at[place];
    uint32_t message = begin_message(out, HS_GRAPH_OBJECTS);
    bool as_delta = mention(writer, place) != writer->last_id && one_in(2);
    put_number(out, as_delta ? ID_DELTA : ID, object->id - (as_delta ? writer->last_id : 0));
    writer->last_id = object->id;
    put_number(out, TYPE_ID, object->type + 1);
    if (object->self_size != INSTANCE_SIZE)
        put_number(out, SELF_SIZE, (uint64_t)object->self_size);

    uint32_t count = object->references.end - object->references.begin;
    uint64_t base = count && one_in(2) ? dump->objects.at[0].id - 1 : 0;
    uint64_t *targets = scratch_array(count, sizeof *targets);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t id = mention(writer, is_outdated ? random_target(place, dump->objects.count)
                                                  : dump->references.at[object->references.begin + i].target);
        targets[i] = id ? id - base : 0;
    }
    if (base)
        put_number(out, TARGET_BASE, base);
    put_list(out, TARGETS, targets, count);
    hs_free(scratch(), targets);
    const hs_u64_array *layout = &writer->types[object->type].layout;
    if (one_in(5))
        put_list(out, FIELD_IDS, layout->at, layout->count);
    end_message(out, message);
}

static void put_types(const struct writer *writer, struct hs_buffer *out)
{
    for (uint32_t place = 0; place < TYPES; place++) {
        const struct type *type = &writer->types[place];
        uint32_t message = begin_message(out, HS_GRAPH_TYPES);
        put_number(out, ID, place + 1);
        put_text(out, TYPE_NAME, type->name);
        put_number(out, TYPE_SIZE, INSTANCE_SIZE);
        put_number(out, TYPE_SUPERCLASS, type->superclass_id);
        put_list(out, TYPE_FIELD_IDS, type->layout.at, type->own_fields);
        put_number(out, TYPE_KIND, type->kind);
        end_message(out, message);
    }
    for (uint32_t place = 0; place < writer->field_names.count; place++)
        put_interned_text(out, HS_GRAPH_FIELD_NAMES, place + 1, hs_text(writer->field_names.at[place]));
}

static void put_roots(const struct writer *writer, struct hs_buffer *out)
{
    const ProtobufCEnumDescriptor *root_types = &hs__heap_graph_root__type__descriptor;
    for (uint32_t i = 0; i < writer->shape.roots; i++) {
        struct model_object *object = &writer->dump->objects.at[random_below(writer->shape.objects)];
        if (object->is_missing || object->root_type)
            continue;
        const ProtobufCEnumValue *type = &root_types->values[random_below(root_types->n_values)];
        object->root_type = type->name;
        uint32_t message = begin_message(out, HS_GRAPH_ROOTS);
        put_list(out, ROOT_IDS, &object->id, 1);
        put_number(out, ROOT_TYPE, (uint64_t)type->value);
        end_message(out, message);
    }
}

/* Their ids, types and fields are numbered after the others, or below all addresses. */
static void put_cleaners(struct writer *writer, struct hs_buffer *out)
{
    enum { CLEANER, THUNK, REGISTRY };
    static const struct {
        const char *class_name, *field_name;
    } chain[] = {
        {"sun.misc.Cleaner", "sun.misc.Cleaner.thunk"},
        {"libcore.util.NativeAllocationRegistry$CleanerThunk",
         "libcore.util.NativeAllocationRegistry$CleanerThunk.this$0"},
        {"libcore.util.NativeAllocationRegistry", "libcore.util.NativeAllocationRegistry.unused"},
    };
    const uint64_t first_field = writer->field_names.count + 1;
    for (uint32_t link = CLEANER; link <= REGISTRY; link++) {
        uint32_t message = begin_message(out, HS_GRAPH_TYPES);
        put_number(out, ID, TYPES + 1 + link);
        put_text(out, TYPE_NAME, chain[link].class_name);
        put_list(out, TYPE_FIELD_IDS, (uint64_t[]){first_field + link, REFERENT}, REGISTRY - link);
        end_message(out, message);
        put_interned_text(out, HS_GRAPH_FIELD_NAMES, first_field + link, hs_text(chain[link].field_name));
    }
    for (uint32_t place = 0, id = 1; place < writer->dump->objects.count; place++) {
        const struct model_object *object = &writer->dump->objects.at[place];
        for (uint32_t link = CLEANER; object->native_size && link <= REGISTRY; link++, id++) {
            uint32_t message = begin_message(out, HS_GRAPH_OBJECTS);
            put_number(out, ID, id);
            put_number(out, TYPE_ID, TYPES + 1 + link);
            put_list(out, TARGETS, (uint64_t[]){id + 1, object->id}, REGISTRY - link);
            if (link == REGISTRY)
                put_number(out, REGISTRY_SIZE, (uint64_t)object->native_size);
            end_message(out, message);
            writer->trace->object_rows++;
        }
    }
}

static void write_packet(struct writer *writer)
{
    const struct model_dump *dump = writer->dump;
    struct hs_buffer out = new_buffer();
    put_number(&out, HS_GRAPH_PID, dump->pid);
    put_number(&out, HS_GRAPH_INDEX, writer->packets++);
    uint32_t end = writer->objects_written + 1 + random_below(writer->shape.objects_per_packet);
    for (; writer->objects_written < HS_MIN(end, dump->objects.count); writer->objects_written++) {
        uint32_t place = writer->objects_written;
        uint32_t later = place + random_below(dump->objects.count - place);
        if (writer->shape.repeats_objects && !dump->objects.at[later].is_missing && one_in(8))
            put_object(writer, &out, later, true);
        if (!dump->objects.at[place].is_missing)
            put_object(writer, &out, place, false);
    }
    writer->is_done = end > dump->objects.count;
    if (writer->is_done) {
        put_roots(writer, &out);
        put_types(writer, &out);
        if (writer->shape.has_native_sizes)
            put_cleaners(writer, &out);
    }
    put_number(&out, HS_GRAPH_CONTINUED, !writer->is_done);
    add_payload(writer->trace, writer->sequence, HS_PACKET_HEAP_GRAPH, bytes_of(&out));
}

const struct model_dump *add_random_graphs(struct test_trace *trace, struct graph_shape shape)
{
    struct model_dump *dumps = scratch_array(shape.dumps, sizeof *dumps);
    struct writer *writers = scratch_array(shape.dumps, sizeof *writers);
    trace->ts += 1 + random_below(1000);
    for (uint32_t i = 0; i < shape.dumps; i++) {
        dumps[i] = (struct model_dump){.pid = 100 + i, .ts = trace->ts};
        writers[i] = (struct writer){trace, shape, &dumps[i], .sequence = ++trace->sequences};
        make_types(&writers[i]);
        make_objects(&writers[i]);
    }
    for (uint32_t unfinished = shape.dumps; unfinished > 0;) {
        struct writer *writer = &writers[random_below(shape.dumps)];
        if (writer->is_done)
            continue;
        write_packet(writer);
        unfinished -= writer->is_done;
    }
    return dumps;
}

static const bool *find_strongly_held(const struct model_dump *dump)
{
    bool *is_strong = scratch_array(dump->objects.count, sizeof *is_strong);
    for (bool has_grown = true; has_grown;) {
        has_grown = false;
        for (uint32_t place = 0; place < dump->objects.count; place++) {
            const struct model_object *object = &dump->objects.at[place];
            is_strong[place] |= object->root_type != NULL;
            for (uint32_t i = object->references.begin; is_strong[place] && i < object->references.end; i++) {
                struct model_reference reference = dump->references.at[i];
                if (reference.is_followed && !reference.is_soft && !is_strong[reference.target])
                    has_grown = is_strong[reference.target] = true;
            }
        }
    }
    return is_strong;
}

const struct model_dump *strong_view(const struct model_dump *dump)
{
    const bool *is_strong = find_strongly_held(dump);
    struct model_dump *view = scratch_array(1, sizeof *view);
    *view = (struct model_dump){dump->pid, dump->ts};
    assert_ok(HS_APPEND(scratch(), &view->objects, dump->objects.at, dump->objects.count));
    assert_ok(HS_APPEND(scratch(), &view->references, dump->references.at, dump->references.count));
    for (uint32_t place = 0; place < view->objects.count; place++) {
        struct model_object *object = &view->objects.at[place];
        object->is_soft = !is_strong[place];
        for (uint32_t i = object->references.begin; i < object->references.end; i++) {
            struct model_reference *reference = &view->references.at[i];
            if (reference->is_followed && is_strong[reference->target])
                reference->is_followed = !object->is_soft && !reference->is_soft;
        }
    }
    return view;
}
