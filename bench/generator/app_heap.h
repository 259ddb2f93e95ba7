/* A random heap like an app's: class objects, strings, arrays, maps, weak references, bitmaps with native
 * memory and some garbage. Most objects have one holder; spare slots point back, sideways or at shared ones.
 *
 * Objects are numbered from 1, and a slot of 0 is null. Object t + 1 is the class object of type t, and its
 * own type is type_count + t. */
#ifndef BENCH_APP_HEAP_H
#define BENCH_APP_HEAP_H

#include "dump.h"

enum {
    T_OBJECT,
    T_STRING,
    T_BYTES,
    T_ARRAY,
    T_NODE,
    T_REFERENCE,
    T_WEAK,
    T_CLEANER,
    T_THUNK,
    T_REGISTRY,
    T_BITMAP,
    T_APP, /* This and the later ones are the app's own. */
};
enum { FIELD_CLASS = 1, FIELD_SUPERCLASS, FIELD_STATIC, FIRST_DECLARED_FIELD };

struct type {
    const char *name;
    Hs__HeapGraphType__Kind kind;
    uint32_t superclass, declared_fields;
    const char *field_names[3]; /* The app's own are numbered instead. */
    uint32_t slots;             /* Declared and inherited fields, less the class pointer. */
    uint32_t first_field;
};

struct object {
    uint64_t address;
    uint32_t type, holder, first_slot;
    uint32_t size; /* 0 for the size of its type. */
};

struct heap {
    struct type *types;
    struct object *objects; /* One more follows the last, to end its slots. */
    uint32_t *slots;
    uint32_t type_count, object_count;
    uint32_t first_ordinary; /* The objects before it are class objects and the chain. */
};

struct heap make_heap(uint32_t objects, bool with_chain);

static inline uint32_t *slots_of(const struct heap *heap, uint32_t object)
{
    return heap->slots + heap->objects[object].first_slot;
}

static inline uint32_t slot_count(const struct heap *heap, uint32_t object)
{
    return heap->objects[object + 1].first_slot - heap->objects[object].first_slot;
}

static inline uint32_t ordinary_count(const struct heap *heap)
{
    return heap->object_count + 1 - heap->first_ordinary;
}

#endif
