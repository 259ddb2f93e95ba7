/* The third pass: the references of each object, now that all their targets have rows. */
#include "importers/hprof/state.h"

/* Ids that are looked up together. */
enum { BATCH = 512 };

/* What the pass needs of a type, close together. */
struct plan {
    const struct hs_slot *slots;
    uint32_t slot_count;
    /* If the first slot is the record's class id, what it leads to. Otherwise HS_NONE. */
    uint32_t class_object;
    bool has_role;
};

/* A span, or a further part of the long array that ends it. */
struct item {
    const struct hs_span *span;
    uint64_t begin, end;   /* It has the elements that start between these. */
    uint32_t first_object; /* If each record has a row. */
};

struct pass {
    struct hs_hprof_dump *dump;
    struct plan *plans; /* By type. */
    HS_ARRAY(struct item) items;
    bool has_row_for_each_record;
};

/* A class object, or an instance with a role. It is dealt with in its span's turn. */
struct special {
    uint32_t object;
    uint64_t id;
    bool is_class;
    struct hs_cell value; /* The id of the class's loader, or the size in the instance. */
};

/* Of the links that wait for their targets, and of the ids among those. */
struct counts {
    uint32_t links, ids;
};

struct linker {
    const struct pass *pass;
    struct hs_pool *pool;
    struct hs_window window;
    const uint32_t *object_classes;
    uint32_t first_class, next_object;
    uint64_t end;
    struct hs_link_batch batch;
    HS_ARRAY(struct special) specials;

    struct counts counts;
    struct hs_link links[BATCH];
    uint64_t ids[BATCH];
    uint16_t links_of_ids[BATCH];
};

static __attribute__((noinline)) hs_status flush(struct linker *linker, struct counts counts)
{
    const struct hs_hprof_dump *dump = linker->pass->dump;
    uint32_t targets[BATCH];
    hs_rows_of_ids(&dump->tracked->objects, linker->ids, counts.ids, targets);
    for (uint32_t i = 0; i < counts.ids; i++)
        linker->links[linker->links_of_ids[i]].target = targets[i];
    return hs_add_links(&dump->listed, linker->pool, &linker->batch, linker->links, counts.links);
}

/* These work on a copy of the linker's counts, which stays in registers. */
static HS_ALWAYS_INLINE hs_status flush_if_full(struct linker *linker, struct counts *counts)
{
    if (HS_LIKELY(counts->links < BATCH))
        return HS_OK;
    const struct counts full = *counts;
    *counts = (struct counts){0};
    return flush(linker, full);
}

/* Null references come at random, so they are dropped without a branch. */
static HS_ALWAYS_INLINE hs_status add_link(struct linker *linker, struct counts *counts, uint64_t offset,
                                           unsigned id_size, struct hs_link link)
{
    const uint64_t id = hs_load_big_endian(hs_window_at(&linker->window, offset), id_size);
    linker->ids[counts->ids] = id;
    linker->links_of_ids[counts->ids] = (uint16_t)counts->links;
    linker->links[counts->links] = link;
    counts->ids += id != 0;
    counts->links += id != 0;
    return flush_if_full(linker, counts);
}

static HS_ALWAYS_INLINE hs_status add_fields(struct linker *linker, const struct hs_heap_record *record,
                                             unsigned id_size, uint32_t owner, const struct plan *plan)
{
    struct counts counts = linker->counts;
    uint32_t place = 0;
    if (plan->class_object != HS_NONE) {
        linker->links[counts.links++] = (struct hs_link){owner, place++, plan->class_object};
        HS_TRY(flush_if_full(linker, &counts));
    }
    const struct hs_slot *slots = plan->slots;
    for (const uint32_t count = plan->slot_count;
         place < count && slots[place].offset + id_size <= record->size; place++)
        HS_TRY(add_link(linker, &counts, record->offset + slots[place].offset, id_size,
                        (struct hs_link){owner, place, .may_dangle = slots[place].is_instance_field}));
    linker->counts = counts;
    return HS_OK;
}

/* From the one at `offset` up to `end`, or to the end of the item. */
static HS_ALWAYS_INLINE hs_status add_elements(struct linker *linker, uint64_t offset, uint64_t end,
                                               unsigned id_size, struct hs_link link)
{
    struct counts counts = linker->counts;
    for (end = HS_MIN(end, linker->end); offset < end; offset += id_size, link.place++)
        HS_TRY(add_link(linker, &counts, offset, id_size, link));
    linker->counts = counts;
    return HS_OK;
}

/* HS_NONE if the record was refused, or a later one replaced it. */
static uint32_t find_object(const struct hs_hprof_dump *dump, uint64_t id, uint64_t offset)
{
    const struct hs_values *values = &dump->store->graph.values;
    uint32_t object = hs_row_of_id(&dump->tracked->objects, id);
    return object != HS_NONE && hs_record_offset(values, HS_RUN_OF(&values->runs, object), object) == offset
               ? object
               : HS_NONE;
}

static __attribute__((noinline)) hs_status note_special(struct linker *linker, struct hs_heap_record record,
                                                        uint32_t object)
{
    const struct hs_hprof_dump *dump = linker->pass->dump;
    const struct hs_hprof_type *type = &dump->types.at[linker->object_classes[object] - dump->first_class];
    const enum hs_java_type size_type = type->role == HS_ROLE_STACK_CHUNK ? HS_JAVA_INT : HS_JAVA_LONG;
    struct special special = {object, record.header.id, record.header.tag == HS_HPROF_CLASS, HS_NULL};
    if (special.is_class) {
        const uint64_t offset = record.offset + hs_class_link_offset(HS_LOADER, dump->id_size);
        special.value =
            hs_integer((int64_t)hs_load_big_endian(hs_window_at(&linker->window, offset), dump->id_size));
    } else if (type->size_offset + hs_primitive_width(size_type) <= record.size) {
        special.value = hs_integer(
            hs_load_primitive(hs_window_at(&linker->window, record.offset + type->size_offset), size_type));
    }
    return HS_PUSH(linker->pool, &linker->specials, special);
}

static HS_ALWAYS_INLINE hs_status visit(void *context, const struct hs_heap_record *record, unsigned id_size)
{
    struct linker *linker = context;
    const struct pass *pass = linker->pass;
    const uint8_t tag = record->header.tag;
    if (tag < HS_HPROF_CLASS || tag > HS_HPROF_OBJECT_ARRAY) {
        linker->next_object += hs_is_object_tag(tag);
        return HS_OK;
    }
    const uint32_t owner = HS_LIKELY(pass->has_row_for_each_record)
                               ? linker->next_object++
                               : find_object(pass->dump, record->header.id, record->offset);
    if (owner == HS_NONE)
        return HS_OK;
    const struct plan *plan = &pass->plans[linker->object_classes[owner] - linker->first_class];
    HS_TRY(add_fields(linker, record, id_size, owner, plan));
    if (tag == HS_HPROF_OBJECT_ARRAY)
        HS_TRY(add_elements(linker, record->offset + record->header.size, record->offset + record->size,
                            id_size, (struct hs_link){owner, plan->slot_count}));
    return HS_LIKELY(!plan->has_role && tag != HS_HPROF_CLASS) ? HS_OK : note_special(linker, *record, owner);
}

static hs_status add_further_elements(struct linker *linker, const struct item *item)
{
    const struct hs_hprof_dump *dump = linker->pass->dump;
    const uint64_t array = item->span->last_array;
    linker->window.horizon = array + 1;
    const struct hs_object_header header =
        hs_load_object_header(hs_window_at(&linker->window, array), dump->id_size);
    linker->window.horizon = item->end;
    const uint32_t owner = find_object(dump, header.id, array);
    if (owner == HS_NONE)
        return linker->window.failure;
    const uint64_t start = array + header.size;
    const uint64_t skipped = (item->begin - start + dump->id_size - 1) / dump->id_size;
    const struct plan *plan = &linker->pass->plans[linker->object_classes[owner] - dump->first_class];
    HS_TRY(add_elements(linker, start + skipped * dump->id_size, item->span->last_array_end, dump->id_size,
                        (struct hs_link){owner, plan->slot_count + (uint32_t)skipped}));
    return linker->window.failure;
}

static hs_status make_linker(const struct pass *pass, struct hs_worker *worker)
{
    struct linker *linker = worker->state = hs_alloc(&worker->pool, 1, sizeof *linker);
    if (!linker)
        return HS_NOMEM;
    linker->pass = pass;
    linker->pool = &worker->pool;
    linker->object_classes = pass->dump->store->graph.object_classes.at;
    linker->first_class = pass->dump->first_class;
    return hs_window_open_beside(&linker->window, pass->dump->window, linker->pool);
}

static hs_status read_item(void *context, uint32_t number, struct hs_worker *worker)
{
    const struct pass *pass = context;
    if (!worker->state)
        HS_TRY(make_linker(pass, worker));
    struct linker *linker = worker->state;
    const struct item *item = &pass->items.at[number];
    hs_reset_links(&linker->batch);
    linker->specials.count = 0;
    linker->counts = (struct counts){0};
    linker->next_object = item->first_object;
    linker->end = item->end;
    HS_TRY(hs_begin_reading(pass->dump, &linker->window, item->begin, item->end));
    HS_TRY(item->begin == item->span->begin
               ? hs_visit_span(pass->dump, &linker->window, item->span, visit, linker)
               : add_further_elements(linker, item));
    return flush(linker, linker->counts);
}

static void note_loader(const struct hs_hprof_dump *dump, const struct special *class)
{
    uint32_t type = hs_find_type(dump, class->id);
    if (type != HS_NONE && class->value.value)
        hs_class_of_type(dump, type)->loader =
            hs_row_of_id(&dump->tracked->objects, (uint64_t) class->value.value);
}

/* Only a field of java.lang.Class holds the values of a ClassValue, and a dump leaves those fields out. */
static hs_status root_class_values(const struct hs_hprof_dump *dump, uint64_t id)
{
    uint8_t label;
    HS_TRY(hs_root_label(&dump->trackers->graphs, "VM_INTERNAL", HS_ROOT_OTHER, &label));
    return hs_dump_add_roots(dump->tracked, label, &id, 1);
}

static hs_status apply_role(const struct hs_hprof_dump *dump, const struct special *instance)
{
    struct hs_graph *graph = &dump->store->graph;
    const uint32_t object = instance->object;
    const struct hs_hprof_type *type = &dump->types.at[graph->object_classes.at[object] - dump->first_class];
    if (type->role == HS_ROLE_CLASS_VALUES)
        return root_class_values(dump, instance->id);
    if (!instance->value.present)
        return HS_OK;
    const int64_t size = instance->value.value;
    if (type->role == HS_ROLE_NATIVE_REGISTRY)
        return hs_dump_set_registry_size(dump->tracked, object, size);
    if (size < 0 || dump->section->is_android)
        return HS_OK;
    if (type->role == HS_ROLE_DEALLOCATOR)
        return hs_dump_set_freed_size(dump->tracked, object, size);
    uint64_t whole = (uint64_t)type->size + hs_jvm_stack_size(&dump->jvm, (uint32_t)size);
    return hs_ints_set(&dump->store->pool, &graph->self_sizes, object,
                       (int64_t)hs_round_up(whole, dump->jvm.alignment));
}

static hs_status place_item(void *context, uint32_t number, void *state)
{
    (void)number;
    struct hs_hprof_dump *dump = ((struct pass *)context)->dump;
    struct linker *linker = state;
    for (uint32_t i = 0; i < linker->specials.count; i++) {
        if (linker->specials.at[i].is_class)
            note_loader(dump, &linker->specials.at[i]);
        else
            HS_TRY(apply_role(dump, &linker->specials.at[i]));
    }
    return hs_place_links(&dump->listed, &linker->batch);
}

static hs_status write_item(void *context, uint32_t number, struct hs_worker *worker)
{
    (void)number;
    hs_write_links(&((struct pass *)context)->dump->listed, &((struct linker *)worker->state)->batch);
    return HS_OK;
}

static hs_status make_plans(struct pass *pass, struct hs_pool *pool)
{
    const struct hs_hprof_dump *dump = pass->dump;
    const struct hs_graph *graph = &dump->store->graph;
    pass->plans = hs_alloc(pool, dump->types.count, sizeof *pass->plans);
    if (!pass->plans)
        return HS_NOMEM;
    for (uint32_t place = 0; place < dump->types.count; place++) {
        const struct hs_hprof_type *type = &dump->types.at[place];
        const struct hs_range layout = hs_class_of_type(dump, place)->layout;
        struct plan *plan = &pass->plans[place];
        *plan = (struct plan){NULL, layout.end - layout.begin, HS_NONE, type->role != HS_ROLE_NONE};
        if (!plan->slot_count)
            continue;
        plan->slots = &dump->slots.at[layout.begin - dump->first_slot];
        if (!dump->section->is_android && graph->layouts.at[layout.begin] == dump->class_field && type->id)
            plan->class_object = hs_row_of_id(&dump->tracked->objects, type->id);
    }
    return HS_OK;
}

static hs_status make_items(struct pass *pass, struct hs_pool *pool)
{
    const struct hs_hprof_dump *dump = pass->dump;
    const uint32_t size = dump->section->span_size;
    uint32_t object = dump->first_object;
    for (uint32_t i = 0; i < hs_span_count(dump); i++) {
        const struct hs_span *span = hs_span_at(dump, i);
        const uint64_t split = span->last_array + HS_LONGEST_OBJECT_HEADER + size;
        const bool is_split = span->last_array && split < span->last_array_end;
        HS_TRY(HS_PUSH(pool, &pass->items,
                       (struct item){span, span->begin, is_split ? split : span->end, object}));
        for (uint64_t begin = split; is_split && begin < span->last_array_end; begin += size)
            HS_TRY(HS_PUSH(pool, &pass->items, (struct item){span, begin, begin + size}));
        object += span->object_count;
    }
    return HS_OK;
}

static hs_status link_all(struct hs_hprof_dump *dump, struct hs_pool *scratch)
{
    struct pass pass = {dump, .has_row_for_each_record = hs_has_row_for_each_record(dump)};
    HS_TRY(make_plans(&pass, scratch));
    HS_TRY(make_items(&pass, scratch));
    HS_TRY(hs_begin_links(&dump->listed));
    return hs_parallel_in_order(scratch, pass.items.count,
                                (struct hs_stages){read_item, place_item, write_item}, &pass);
}

hs_status hs_link_objects(struct hs_hprof_dump *dump)
{
    const hs_u32_array *targets = &dump->store->graph.targets;
    uint32_t first_reference = targets->count;
    /* The array of archived objects came a release after packed fields. */
    dump->tracked->may_have_archive = dump->jvm.packs_fields;
    struct hs_pool scratch = hs_pool_new(dump->pool->env);
    hs_status status = link_all(dump, &scratch);
    hs_pool_clear(&scratch);
    hs_end_pass(dump);
    *hs_stat(dump->store, HS_STAT_HPROF_REFERENCE_COUNTER) += targets->count - first_reference;
    return status;
}
