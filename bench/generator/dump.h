/* The packets of one Java heap dump. */
#ifndef BENCH_DUMP_H
#define BENCH_DUMP_H

#include "generator.h"
#include "importers/perfetto/graph_batch.h"
#include "protos/heap_graph.pb-c.h"

#define KIND(name) HS__HEAP_GRAPH_TYPE__KIND__KIND_##name
#define ROOT(name) HS__HEAP_GRAPH_ROOT__TYPE__ROOT_##name

enum { FIRST_ADDRESS = 0x12c00000 };

enum {
    OBJECT_ID = 1,
    OBJECT_TYPE = 2,
    OBJECT_SIZE = 3,
    OBJECT_FIELDS = 4,
    OBJECT_TARGETS = 5,
    OBJECT_TARGET_BASE = 6,
    OBJECT_ID_DELTA = 7,
    OBJECT_REGISTRY_SIZE = 8,
};
enum { TYPE_ID = 1, TYPE_LOCATION, TYPE_NAME, TYPE_SIZE, TYPE_SUPERCLASS, TYPE_FIELDS, TYPE_KIND };

struct dump {
    struct hs_buffer graph;       /* The HeapGraph message of the next packet. */
    struct hs_buffer entry, list; /* For the message and the packed list that are being put together. */
    uint64_t packets, last_id;
};

struct dump new_dump(void);

/* Starts an object in `entry`. */
void begin_object(struct dump *dump, uint64_t id, uint32_t type_id);

/* Moves `entry` into `graph`, and writes that if it is full. */
void end_entry(struct dump *dump, enum hs_graph_field field);

/* Moves the ids in `list` into `graph`, as roots. */
void put_roots(struct dump *dump, Hs__HeapGraphRoot__Type type);

void end_dump(struct dump *dump);

#endif
