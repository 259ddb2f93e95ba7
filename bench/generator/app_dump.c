/* Writes the heap of app_heap.h as ART would. A type's id is its number plus 1. */
#include "app_heap.h"

enum { LIBRARY_LOCATION = 1, APP_LOCATION };

/* The class objects are roots, and so are a few ordinary ones. */
static void put_all_roots(struct dump *dump, const struct heap *heap)
{
    static const Hs__HeapGraphRoot__Type types[] = {ROOT(STICKY_CLASS), ROOT(JNI_GLOBAL), ROOT(JAVA_FRAME)};
    for (size_t i = 0; i < HS_COUNT(types); i++) {
        bool of_classes = types[i] == ROOT(STICKY_CLASS);
        uint32_t count = of_classes ? heap->type_count : 1 + heap->object_count / 20000;
        for (uint32_t number = 1; number <= count; number++) {
            uint32_t ordinary = heap->first_ordinary + below(ordinary_count(heap));
            put_varint(&dump->list, heap->objects[of_classes ? number : ordinary].address);
        }
        put_roots(dump, types[i]);
    }
}

/* What an object's reference points to, or 0. After the slots comes the class pointer. */
static uint64_t target_address(const struct heap *heap, uint32_t object, uint32_t reference)
{
    uint32_t target = reference < slot_count(heap, object) ? slots_of(heap, object)[reference]
                                                           : heap->objects[object].type + 1;
    return heap->objects[target].address;
}

static void put_targets(struct dump *dump, const struct heap *heap, uint32_t object, uint32_t count)
{
    uint64_t base = UINT64_MAX;
    for (uint32_t i = 0; i < count; i++)
        base = HS_MIN(base, target_address(heap, object, i) - 1); /* Null wraps round to the maximum. */
    for (uint32_t i = 0; i < count; i++) {
        uint64_t address = target_address(heap, object, i);
        put_varint(&dump->list, address ? address - base : 0);
    }
    if (base != UINT64_MAX)
        put_number(&dump->entry, OBJECT_TARGET_BASE, base);
    if (count)
        put_nested(&dump->entry, OBJECT_TARGETS, &dump->list);
}

static void put_object(struct dump *dump, const struct heap *heap, uint32_t number)
{
    const struct object *object = &heap->objects[number];
    bool is_class = object->type >= heap->type_count;
    begin_object(dump, object->address, object->type + 1);
    if (object->size)
        put_number(&dump->entry, OBJECT_SIZE, object->size);
    if (object->type == T_REGISTRY) {
        uint32_t native_size = 4096 * (1 + skewed(1024));
        put_number(&dump->entry, OBJECT_REGISTRY_SIZE, native_size + below(2)); /* The last bit is a flag. */
    }
    if (is_class) {
        for (uint32_t i = 0; i < slot_count(heap, number); i++)
            put_varint(&dump->list, i ? FIELD_STATIC : FIELD_SUPERCLASS);
        put_nested(&dump->entry, OBJECT_FIELDS, &dump->list);
    }
    bool has_class_pointer = !is_class && object->type > T_ARRAY;
    put_targets(dump, heap, number, slot_count(heap, number) + has_class_pointer);
    end_entry(dump, HS_GRAPH_OBJECTS);
}

/* Puts a type, the names of its fields, and the type of its class object. */
static void put_type(struct dump *dump, const struct heap *heap, uint32_t number)
{
    const struct type *type = &heap->types[number];
    struct hs_buffer *entry = &dump->entry;
    uint32_t location = number < T_APP ? LIBRARY_LOCATION : APP_LOCATION;
    put_number(entry, TYPE_ID, number + 1);
    put_number(entry, TYPE_LOCATION, location);
    put_text(entry, TYPE_NAME, "%s", type->name);
    put_number(entry, TYPE_SIZE, 8 + 4 * type->slots);
    if (number == T_OBJECT)
        put_varint(&dump->list, FIELD_CLASS);
    else
        put_number(entry, TYPE_SUPERCLASS, type->superclass + 1);
    for (uint32_t i = 0; i < type->declared_fields; i++) {
        uint32_t id = type->first_field + i;
        put_varint(&dump->list, id);
        if (number < T_APP)
            put_interned(&dump->graph, HS_GRAPH_FIELD_NAMES, id, "java.lang.Object %s.%s", type->name,
                         type->field_names[i]);
        else
            put_interned(&dump->graph, HS_GRAPH_FIELD_NAMES, id, "java.lang.Object %s.field%u", type->name,
                         i);
    }
    if (dump->list.bytes.count)
        put_nested(entry, TYPE_FIELDS, &dump->list);
    put_number(entry, TYPE_KIND, type->kind);
    put_nested(&dump->graph, HS_GRAPH_TYPES, entry);

    put_number(entry, TYPE_ID, heap->type_count + number + 1);
    put_number(entry, TYPE_LOCATION, location);
    put_text(entry, TYPE_NAME, "java.lang.Class<%s>", type->name);
    put_number(entry, TYPE_KIND, KIND(CLASS));
    end_entry(dump, HS_GRAPH_TYPES);
}

static void write_heap(struct heap heap)
{
    struct dump dump = new_dump();
    put_all_roots(&dump, &heap);
    for (uint32_t object = 1; object <= heap.object_count; object++)
        put_object(&dump, &heap, object);
    for (uint32_t type = 0; type < heap.type_count; type++)
        put_type(&dump, &heap, type);
    struct hs_buffer *graph = &dump.graph;
    put_interned(graph, HS_GRAPH_FIELD_NAMES, FIELD_CLASS, "java.lang.Class java.lang.Object.shadow$_klass_");
    put_interned(graph, HS_GRAPH_FIELD_NAMES, FIELD_SUPERCLASS, "java.lang.Class java.lang.Class.superClass");
    put_interned(graph, HS_GRAPH_FIELD_NAMES, FIELD_STATIC, "java.lang.Object com.example.Statics.instance");
    put_interned(graph, HS_GRAPH_LOCATION_NAMES, LIBRARY_LOCATION,
                 "/apex/com.android.art/javalib/core-oj.jar");
    put_interned(graph, HS_GRAPH_LOCATION_NAMES, APP_LOCATION,
                 "/data/app/~~aaaa==/com.example.app-bbbb==/base.apk");
    end_dump(&dump);
}

void write_graph(uint32_t count)
{
    write_heap(make_heap(count, false));
}

void write_chain(uint32_t count)
{
    write_heap(make_heap(count, true));
}

/* No look-up of an id then lands near the one before it. */
void write_shuffled(uint32_t count)
{
    struct heap heap = make_heap(count, false);
    for (uint32_t last = heap.object_count; last > 1; last--) {
        struct object *other = &heap.objects[1 + below(last)];
        uint64_t address = other->address;
        other->address = heap.objects[last].address;
        heap.objects[last].address = address;
    }
    write_heap(heap);
}
