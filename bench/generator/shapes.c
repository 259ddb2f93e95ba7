/* Heaps of one extreme shape each, on which a careless graph algorithm is quadratic or overflows its stack.
 * Objects are numbered from 0, and each has OBJECT_BYTES. */
#include "dump.h"

enum { OBJECT_BYTES = 16 };
enum { NODE = 1, OTHER_NODE, ARRAY };
enum { FIELD_NEXT = 1 };

static uint64_t address_of(uint32_t object)
{
    return FIRST_ADDRESS + (uint64_t)object * OBJECT_BYTES;
}

static void list_objects(struct dump *dump, struct hs_range objects)
{
    for (uint32_t object = objects.begin; object < objects.end; object++)
        put_varint(&dump->list, address_of(object));
}

static void put_object(struct dump *dump, uint32_t object, uint32_t type, struct hs_range targets)
{
    begin_object(dump, address_of(object), type);
    list_objects(dump, targets);
    if (targets.begin < targets.end)
        put_nested(&dump->entry, OBJECT_TARGETS, &dump->list);
    end_entry(dump, HS_GRAPH_OBJECTS);
}

/* Adds the classes, and makes the first objects roots. */
static void end_shape(struct dump *dump, uint32_t roots)
{
    static const char *const names[] = {
        [NODE] = "com.example.Node", [OTHER_NODE] = "com.example.OtherNode", [ARRAY] = "java.lang.Object[]"};
    for (uint32_t type = NODE; type <= ARRAY; type++) {
        put_number(&dump->entry, TYPE_ID, type);
        put_text(&dump->entry, TYPE_NAME, "%s", names[type]);
        put_number(&dump->entry, TYPE_SIZE, OBJECT_BYTES);
        put_number(&dump->entry, TYPE_KIND, type == ARRAY ? KIND(ARRAY) : KIND(NORMAL));
        if (type != ARRAY)
            put_number(&dump->entry, TYPE_FIELDS, FIELD_NEXT);
        end_entry(dump, HS_GRAPH_TYPES);
    }
    put_interned(&dump->graph, HS_GRAPH_FIELD_NAMES, FIELD_NEXT, "java.lang.Object com.example.Node.next");
    list_objects(dump, (struct hs_range){0, roots});
    put_roots(dump, ROOT(JNI_GLOBAL));
    end_dump(dump);
}

static void write_linked(uint32_t count, uint32_t classes)
{
    struct dump dump = new_dump();
    for (uint32_t object = 0; object < count; object++)
        put_object(&dump, object, NODE + object % classes,
                   (struct hs_range){object + 1, HS_MIN(object + 2, count)});
    end_shape(&dump, 1);
}

void write_list(uint32_t count)
{
    write_linked(count, 1);
}

/* A class tree folds a list of one class into one node, but has a node for each object of this one. */
void write_zigzag(uint32_t count)
{
    write_linked(count, 2);
}

/* The first object is an array of `held`. */
static void write_array_and_nodes(uint32_t count, struct hs_range held)
{
    struct dump dump = new_dump();
    put_object(&dump, 0, ARRAY, held);
    for (uint32_t object = 1; object < count; object++)
        put_object(&dump, object, NODE, (struct hs_range){0});
    end_shape(&dump, held.begin);
}

void write_star(uint32_t count)
{
    write_array_and_nodes(count, (struct hs_range){1, count});
}

/* One root does hold an object, because the class tree by path of a dump without references is empty. */
void write_roots(uint32_t count)
{
    write_array_and_nodes(count, (struct hs_range){count - 1, count});
}
