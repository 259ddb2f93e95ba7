#include "dump.h"

enum { ROOT_IDS = 1, ROOT_TYPE = 2 };

struct dump new_dump(void)
{
    return (struct dump){new_buffer(), new_buffer(), new_buffer()};
}

static void write_part(struct dump *dump, bool is_continued)
{
    put_number(&dump->graph, HS_GRAPH_PID, PID);
    put_number(&dump->graph, HS_GRAPH_CONTINUED, is_continued);
    put_number(&dump->graph, HS_GRAPH_INDEX, dump->packets++);
    write_packet(HS_PACKET_HEAP_GRAPH, &dump->graph, 2000, 0);
}

void begin_object(struct dump *dump, uint64_t id, uint32_t type_id)
{
    if (dump->last_id && id > dump->last_id)
        put_number(&dump->entry, OBJECT_ID_DELTA, id - dump->last_id);
    else
        put_number(&dump->entry, OBJECT_ID, id);
    put_number(&dump->entry, OBJECT_TYPE, type_id);
    dump->last_id = id;
}

void end_entry(struct dump *dump, enum hs_graph_field field)
{
    put_nested(&dump->graph, field, &dump->entry);
    if (dump->graph.bytes.count >= PACKET_BYTES)
        write_part(dump, true);
}

void put_roots(struct dump *dump, Hs__HeapGraphRoot__Type type)
{
    put_nested(&dump->entry, ROOT_IDS, &dump->list);
    put_number(&dump->entry, ROOT_TYPE, type);
    put_nested(&dump->graph, HS_GRAPH_ROOTS, &dump->entry);
}

void end_dump(struct dump *dump)
{
    write_part(dump, false);
}
