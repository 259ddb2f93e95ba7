#include "symbols/java_mapping.h"

#include "trackers/deobfuscation.h"

/* Two names that follow each other in the text. */
struct packed_names {
    uint32_t obfuscated, original, end;
};

/* Its members, ids and outline calls follow those of the class before it. */
struct hs_packed_class {
    struct packed_names names;
    struct hs_range source_file;
    uint32_t field_count, method_count, id_count;
    bool is_merged;
};

enum { LINE_COUNT = 4 };

struct hs_packed_member {
    struct packed_names names;
    uint32_t lines[LINE_COUNT];
    uint32_t outline_call_count;
    uint8_t present_lines; /* A bit for each. */
    bool is_inlined, is_synthesized, is_outline;
};

struct hs_packed_id {
    struct hs_range field;
    struct hs_cell value;
};

static hs_status pack_text(struct hs_pool *pool, struct hs_java_mapping *mapping, struct hs_bytes text,
                           struct hs_range *place)
{
    place->begin = mapping->text.count;
    HS_TRY(HS_APPEND(pool, &mapping->text, text.data, text.size));
    place->end = mapping->text.count;
    return HS_OK;
}

static hs_status pack_names(struct hs_pool *pool, struct hs_java_mapping *mapping, struct hs_bytes obfuscated,
                            struct hs_bytes original, struct packed_names *names)
{
    struct hs_range first;
    struct hs_range second;
    HS_TRY(pack_text(pool, mapping, obfuscated, &first));
    HS_TRY(pack_text(pool, mapping, original, &second));
    *names = (struct packed_names){first.begin, second.begin, second.end};
    return HS_OK;
}

static hs_status pack_member(struct hs_pool *pool, struct hs_java_mapping *mapping,
                             const struct hs_member_mapping *member)
{
    const struct hs_mapped_code *code = &member->code;
    struct hs_packed_member packed = {.outline_call_count = member->outline_call_count,
                                      .is_inlined = code->is_inlined,
                                      .is_synthesized = code->is_synthesized,
                                      .is_outline = code->is_outline};
    const struct hs_cell lines[LINE_COUNT] = {code->first_line, code->last_line, code->first_source_line,
                                              code->last_source_line};
    for (unsigned i = 0; i < LINE_COUNT; i++) {
        packed.lines[i] = (uint32_t)lines[i].value;
        packed.present_lines |= (uint8_t)(lines[i].present << i);
    }
    HS_TRY(pack_names(pool, mapping, member->obfuscated, member->deobfuscated, &packed.names));
    HS_TRY(HS_APPEND(pool, &mapping->outline_calls, member->outline_calls, member->outline_call_count));
    return HS_PUSH(pool, &mapping->members, packed);
}

hs_status hs_java_mapping_start(struct hs_pool *pool, struct hs_java_mapping *mapping,
                                struct hs_bytes package)
{
    *mapping = (struct hs_java_mapping){0};
    return pack_text(pool, mapping, package, &mapping->package);
}

hs_status hs_java_mapping_add(struct hs_pool *pool, struct hs_java_mapping *mapping,
                              const struct hs_class_mapping *class)
{
    struct hs_packed_class packed = {.field_count = class->field_count,
                                     .method_count = class->method_count,
                                     .id_count = class->id_count,
                                     .is_merged = class->is_merged};
    HS_TRY(pack_names(pool, mapping, class->obfuscated, class->deobfuscated, &packed.names));
    HS_TRY(pack_text(pool, mapping, class->source_file, &packed.source_file));
    for (uint32_t i = 0; i < class->field_count; i++)
        HS_TRY(pack_member(pool, mapping, &class->fields[i]));
    for (uint32_t i = 0; i < class->method_count; i++)
        HS_TRY(pack_member(pool, mapping, &class->methods[i]));
    for (uint32_t i = 0; i < class->id_count; i++) {
        struct hs_packed_id id = {.value = class->ids[i].value};
        HS_TRY(pack_text(pool, mapping, class->ids[i].field, &id.field));
        HS_TRY(HS_PUSH(pool, &mapping->ids, id));
    }
    return HS_PUSH(pool, &mapping->classes, packed);
}

static struct hs_bytes text_between(const struct hs_java_mapping *mapping, uint32_t begin, uint32_t end)
{
    return begin < end ? hs_bytes_at(mapping->text.at + begin, end - begin) : hs_text("");
}

static struct hs_bytes text_if_any(const struct hs_java_mapping *mapping, struct hs_range place)
{
    return place.begin < place.end ? text_between(mapping, place.begin, place.end) : HS_ABSENT;
}

struct hs_bytes hs_java_mapping_package(const struct hs_java_mapping *mapping)
{
    return text_between(mapping, mapping->package.begin, mapping->package.end);
}

struct unpacker {
    const struct hs_java_mapping *mapping;
    struct hs_pool pool;
    uint32_t next_member, next_id, next_outline_call;
    HS_ARRAY(struct hs_member_mapping) members;
    HS_ARRAY(struct hs_class_id) ids;
};

static struct hs_cell unpack_line(const struct hs_packed_member *packed, unsigned which)
{
    return packed->present_lines >> which & 1 ? hs_integer(packed->lines[which]) : HS_NULL;
}

static struct hs_member_mapping unpack_member(struct unpacker *unpacker)
{
    const struct hs_java_mapping *mapping = unpacker->mapping;
    const struct hs_packed_member *packed = &mapping->members.at[unpacker->next_member++];
    uint32_t first_call = unpacker->next_outline_call;
    unpacker->next_outline_call += packed->outline_call_count;
    return (struct hs_member_mapping){
        .obfuscated = text_between(mapping, packed->names.obfuscated, packed->names.original),
        .deobfuscated = text_between(mapping, packed->names.original, packed->names.end),
        .code = {unpack_line(packed, 0), unpack_line(packed, 1), unpack_line(packed, 2),
                 unpack_line(packed, 3), packed->is_inlined, packed->is_synthesized, packed->is_outline},
        .outline_calls = packed->outline_call_count ? &mapping->outline_calls.at[first_call] : NULL,
        .outline_call_count = packed->outline_call_count,
    };
}

static hs_status unpack_class(struct unpacker *unpacker, const struct hs_packed_class *packed,
                              struct hs_class_mapping *class)
{
    const struct hs_java_mapping *mapping = unpacker->mapping;
    uint32_t member_count = packed->field_count + packed->method_count;
    /* One more, so that neither list is a null pointer. */
    HS_TRY(HS_EXTEND(&unpacker->pool, &unpacker->members, (uint64_t)member_count + 1));
    HS_TRY(HS_EXTEND(&unpacker->pool, &unpacker->ids, (uint64_t)packed->id_count + 1));
    for (uint32_t i = 0; i < member_count; i++)
        unpacker->members.at[i] = unpack_member(unpacker);
    for (uint32_t i = 0; i < packed->id_count; i++) {
        const struct hs_packed_id *id = &mapping->ids.at[unpacker->next_id++];
        unpacker->ids.at[i] = (struct hs_class_id){text_if_any(mapping, id->field), id->value};
    }
    *class = (struct hs_class_mapping){
        .package = hs_java_mapping_package(mapping),
        .obfuscated = text_between(mapping, packed->names.obfuscated, packed->names.original),
        .deobfuscated = text_between(mapping, packed->names.original, packed->names.end),
        .source_file = text_if_any(mapping, packed->source_file),
        .fields = unpacker->members.at,
        .methods = unpacker->members.at + packed->field_count,
        .ids = unpacker->ids.at,
        .field_count = packed->field_count,
        .method_count = packed->method_count,
        .id_count = packed->id_count,
        .is_merged = packed->is_merged,
    };
    return HS_OK;
}

hs_status hs_java_mapping_each(struct hs_env *env, const struct hs_java_mapping *mapping,
                               hs_class_mapping_fn *visit, void *context)
{
    struct unpacker unpacker = {.mapping = mapping, .pool = hs_pool_new(env)};
    hs_status status = HS_OK;
    for (uint32_t i = 0; status == HS_OK && i < mapping->classes.count; i++) {
        struct hs_class_mapping class;
        status = unpack_class(&unpacker, &mapping->classes.at[i], &class);
        if (status == HS_OK)
            status = visit(context, &class);
    }
    hs_pool_clear(&unpacker.pool);
    return status;
}

static hs_status deobfuscate(void *trackers, const struct hs_class_mapping *class)
{
    return hs_deobfuscate(trackers, class);
}

hs_status hs_java_mapping_apply(struct hs_trackers *trackers, const struct hs_java_mapping *mapping)
{
    HS_TRY(hs_begin_mapping(trackers));
    HS_TRY(hs_java_mapping_each(trackers->pool.env, mapping, deobfuscate, trackers));
    return hs_end_mapping(trackers, hs_java_mapping_package(mapping), HS_NULL);
}
