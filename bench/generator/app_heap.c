#include "app_heap.h"

#include <stdio.h>

enum { STATIC_FIELDS = 2, LONGEST_ARRAY = 64, LONGEST_NAME = 64, RECENT_SLOTS = 64 };

static const struct type library_types[T_APP] = {
    {"java.lang.Object", KIND(NORMAL), HS_NONE},
    {"java.lang.String", KIND(STRING), T_OBJECT},
    {"byte[]", KIND(NOREFERENCES), T_OBJECT},
    {"java.lang.Object[]", KIND(ARRAY), T_OBJECT},
    {"java.util.HashMap$Node", KIND(NORMAL), T_OBJECT, 3, {"key", "next", "value"}},
    {"java.lang.ref.Reference", KIND(NORMAL), T_OBJECT, 1, {"referent"}},
    {"java.lang.ref.WeakReference", KIND(WEAK_REFERENCE), T_REFERENCE},
    {"sun.misc.Cleaner", KIND(PHANTOM_REFERENCE), T_REFERENCE, 2, {"next", "thunk"}},
    {"libcore.util.NativeAllocationRegistry$CleanerThunk", KIND(NORMAL), T_OBJECT, 1, {"this$0"}},
    {"libcore.util.NativeAllocationRegistry", KIND(NORMAL), T_OBJECT},
    {"android.graphics.Bitmap", KIND(NORMAL), T_OBJECT},
};

struct free_slot {
    uint32_t slot, owner;
};

struct maker {
    struct heap heap;
    struct free_slot *free_slots;
    uint32_t free_count;
};

static struct type random_type(const struct type *earlier, uint32_t number)
{
    char *name = allocate(LONGEST_NAME, 1);
    snprintf(name, LONGEST_NAME, "com.example.feature%u.Model%u", number % 97, number);
    uint32_t superclass = number > T_APP && below(3) == 0 ? T_APP + below(number - T_APP) : T_OBJECT;
    return (struct type){name, KIND(NORMAL), earlier[superclass].slots > 8 ? T_OBJECT : superclass,
                         1 + skewed(9)};
}

static struct type *make_types(uint32_t count)
{
    struct type *types = allocate(count, sizeof *types);
    for (uint32_t number = 0, next_field = FIRST_DECLARED_FIELD; number < count; number++) {
        struct type *type = &types[number];
        *type = number < T_APP ? library_types[number] : random_type(types, number);
        type->slots = type->declared_fields + (number == T_OBJECT ? 0 : types[type->superclass].slots);
        type->first_field = next_field;
        next_field += type->declared_fields;
    }
    return types;
}

static uint32_t add_object(struct heap *heap, uint32_t type, uint32_t size, uint32_t slots)
{
    struct object *object = &heap->objects[++heap->object_count];
    object->type = type;
    object->size = size;
    object[1].address = object->address + ((size ? size : 8 + 4 * slots) + 7) / 8 * 8;
    object[1].first_slot = object->first_slot + slots;
    return heap->object_count;
}

static uint32_t add_instance(struct heap *heap, uint32_t type)
{
    return add_object(heap, type, 0, heap->types[type].slots);
}

static void offer_slots(struct maker *maker, uint32_t owner, uint32_t taken)
{
    const struct object *object = &maker->heap.objects[owner];
    for (uint32_t slot = object->first_slot + taken; slot < object[1].first_slot; slot++)
        maker->free_slots[maker->free_count++] = (struct free_slot){slot, owner};
}

/* Stores the object in a free slot, usually a recent one. */
static void adopt(struct maker *maker, uint32_t object)
{
    if (!maker->free_count)
        return;
    uint32_t reach = below(8) ? HS_MIN(maker->free_count, RECENT_SLOTS) : maker->free_count;
    struct free_slot *chosen = &maker->free_slots[maker->free_count - 1 - below(reach)];
    maker->heap.slots[chosen->slot] = object;
    maker->heap.objects[object].holder = chosen->owner;
    *chosen = maker->free_slots[--maker->free_count];
}

static void add_bitmap(struct maker *maker)
{
    struct heap *heap = &maker->heap;
    uint32_t bitmap = add_instance(heap, T_BITMAP);
    uint32_t registry = add_instance(heap, T_REGISTRY);
    uint32_t thunk = add_instance(heap, T_THUNK);
    uint32_t cleaner = add_instance(heap, T_CLEANER);
    uint32_t *newest_cleaner = slots_of(heap, T_CLEANER + 1) + 1;
    const uint32_t fields[] = {*newest_cleaner, thunk, bitmap};
    memcpy(slots_of(heap, cleaner), fields, sizeof fields);
    *slots_of(heap, thunk) = registry;
    *newest_cleaner = cleaner;
    adopt(maker, bitmap);
}

static void add_random_object(struct maker *maker)
{
    struct heap *heap = &maker->heap;
    uint32_t per_mille = below(1000);
    uint32_t length = skewed(LONGEST_ARRAY);
    if (per_mille < 2) {
        add_bitmap(maker);
        return;
    }
    uint32_t object = per_mille < 250   ? add_object(heap, T_STRING, 16 + skewed(200), 0)
                      : per_mille < 330 ? add_object(heap, T_BYTES, 16 + skewed(4096), 0)
                      : per_mille < 400 ? add_object(heap, T_ARRAY, 12 + 4 * length, length)
                      : per_mille < 540 ? add_instance(heap, T_NODE)
                      : per_mille < 560 ? add_instance(heap, T_WEAK)
                                        : add_instance(heap, T_APP + skewed(heap->type_count - T_APP));
    if (below(200)) /* The rest start out as garbage. */
        adopt(maker, object);
    if (heap->objects[object].type == T_WEAK)
        *slots_of(heap, object) = object - below(ordinary_count(heap));
    else
        offer_slots(maker, object, 0);
}

/* For a slot that holds nothing yet: null, a pointer back up, a sibling or a shared object. */
static uint32_t spare_target(const struct heap *heap, uint32_t owner)
{
    uint32_t per_mille = below(1000);
    uint32_t holder = heap->objects[owner].holder;
    if (per_mille < 550 || !holder)
        return 0;
    if (per_mille < 750)
        return heap->objects[holder].holder && below(2) ? heap->objects[holder].holder : holder;
    if (per_mille < 850)
        return slots_of(heap, holder)[below(slot_count(heap, holder))];
    return heap->first_ordinary +
           (per_mille < 999 ? skewed(1 + ordinary_count(heap) / 500) : below(ordinary_count(heap)));
}

struct heap make_heap(uint32_t objects, bool with_chain)
{
    /* An object has about three slots on average. */
    size_t slot_room = 6 * (size_t)objects + 4096;
    struct maker maker = {.free_slots = allocate(slot_room, sizeof *maker.free_slots)};
    struct heap *heap = &maker.heap;
    heap->type_count = HS_MIN(HS_MAX(objects / 50, 20), 10000);
    heap->types = make_types(heap->type_count);
    heap->objects = allocate((size_t)objects + 64, sizeof *heap->objects);
    heap->slots = allocate(slot_room, sizeof *heap->slots);
    heap->objects[1].address = FIRST_ADDRESS;
    for (uint32_t type = 0; type < heap->type_count; type++) {
        uint32_t class_object = add_object(heap, heap->type_count + type, 120, 1 + STATIC_FIELDS);
        *slots_of(heap, class_object) = type == T_OBJECT ? 0 : heap->types[type].superclass + 1;
        if (type >= T_APP)
            offer_slots(&maker, class_object, 1);
    }
    for (uint32_t last = T_NODE + 1; with_chain && heap->object_count < objects / 10 * 9;
         last = heap->object_count)
        slots_of(heap, last)[1] = add_instance(heap, T_NODE);
    heap->first_ordinary = heap->object_count + 1;
    while (heap->object_count < objects)
        add_random_object(&maker);
    for (uint32_t i = 0; i < maker.free_count; i++)
        heap->slots[maker.free_slots[i].slot] = spare_target(heap, maker.free_slots[i].owner);
    return *heap;
}
