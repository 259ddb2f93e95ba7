/* ModuleSymbols and DeobfuscationMapping: names that tools add to a finished trace. */
#include "importers/perfetto/payloads.h"
#include "protos/names.pb-c.h"
#include "trackers/deobfuscation.h"
#include "trackers/symbols.h"

enum { MAPPING_PACKAGE_NAME = 1, MAPPING_CLASSES = 3, MAPPING_MERGED_CLASSES = 1000 };

static hs_status add_symbol_set(struct hs_store *store, const Hs__ModuleSymbols__Address *address)
{
    uint32_t set = store->stacks.symbols.count;
    for (size_t i = 0; i < address->n_lines; i++) {
        const Hs__ModuleSymbols__Line *line = address->lines[i];
        HS_TRY(hs_add_symbol(store, set, HS_TEXT_FIELD(line, function_name),
                             HS_TEXT_FIELD(line, source_file_name), HS_CELL_FIELD(line, line_number)));
    }
    return HS_OK;
}

hs_status hs_replay_symbols(struct hs_perfetto *importer, const struct hs_payload *payload)
{
    struct hs_store *store = importer->store;
    HS_DECODE_OR_RETURN(importer, Hs__ModuleSymbols, hs__module_symbols__descriptor, symbols, payload->bytes);
    hs_string build_id;
    HS_TRY(hs_intern_build_id(store, hs_message_bytes(true, symbols->build_id), &build_id));
    hs_string path = hs_strings_find(&store->strings, hs_message_bytes(true, symbols->path));
    uint32_t module;
    HS_TRY(hs_find_module(importer->trackers, path, build_id, &module));
    if (module == HS_NONE) {
        hs_count(store, HS_STAT_STACKPROFILE_INVALID_MAPPING_ID);
        return HS_OK;
    }
    for (size_t i = 0; i < symbols->n_address_symbols; i++) {
        const Hs__ModuleSymbols__Address *address = symbols->address_symbols[i];
        uint32_t set = store->stacks.symbols.count;
        HS_TRY(add_symbol_set(store, address));
        if (address->n_lines && !hs_attach_symbols(importer->trackers, module, address->address, set))
            hs_count(store, HS_STAT_STACKPROFILE_INVALID_FRAME_ID);
    }
    return HS_OK;
}

static void *allocate_items(struct hs_perfetto *importer, size_t count, size_t item_size)
{
    return hs_arena_alloc(importer->pool, &importer->messages, count * item_size);
}

static const struct hs_member_mapping *convert_members(struct hs_perfetto *importer,
                                                       Hs__ObfuscatedMember *const *members, size_t count)
{
    struct hs_member_mapping *converted = allocate_items(importer, count, sizeof *converted);
    for (size_t i = 0; converted && i < count; i++) {
        const Hs__ObfuscatedMember *member = members[i];
        struct hs_outline_call *calls = allocate_items(importer, member->n_outline_calls, sizeof *calls);
        if (!calls)
            return NULL;
        for (size_t call = 0; call < member->n_outline_calls; call++)
            calls[call] = (struct hs_outline_call){member->outline_calls[call]->outline_line,
                                                   member->outline_calls[call]->line};
        converted[i] = (struct hs_member_mapping){
            .obfuscated = HS_TEXT_FIELD(member, obfuscated_name),
            .deobfuscated = HS_TEXT_FIELD(member, deobfuscated_name),
            .code = {.first_line = HS_CELL_FIELD(member, obfuscated_line_start),
                     .last_line = HS_CELL_FIELD(member, obfuscated_line_end),
                     .first_source_line = HS_CELL_FIELD(member, source_line_start),
                     .last_source_line = HS_CELL_FIELD(member, source_line_end),
                     .is_inlined = member->is_inlined,
                     .is_synthesized = member->is_synthesized,
                     .is_outline = member->is_outline},
            .outline_calls = calls,
            .outline_call_count = (uint32_t)member->n_outline_calls,
        };
    }
    return converted;
}

static const struct hs_class_id *convert_ids(struct hs_perfetto *importer, const Hs__ObfuscatedClass *class)
{
    struct hs_class_id *ids = allocate_items(importer, class->n_class_ids, sizeof *ids);
    for (size_t i = 0; ids && i < class->n_class_ids; i++)
        ids[i] = (struct hs_class_id){HS_TEXT_FIELD(class->class_ids[i], field_name),
                                      HS_CELL_FIELD(class->class_ids[i], value)};
    return ids;
}

static hs_status deobfuscate_class(struct hs_perfetto *importer, struct hs_bytes package,
                                   struct hs_bytes bytes, bool is_merged)
{
    hs_arena_reset(importer->pool, &importer->messages);
    HS_DECODE_OR_RETURN(importer, Hs__ObfuscatedClass, hs__obfuscated_class__descriptor, class, bytes);
    struct hs_class_mapping mapping = {
        .package = package,
        .obfuscated = HS_TEXT_FIELD(class, obfuscated_name),
        .deobfuscated = HS_TEXT_FIELD(class, deobfuscated_name),
        .source_file = HS_TEXT_FIELD(class, source_file),
        .fields = convert_members(importer, class->obfuscated_members, class->n_obfuscated_members),
        .methods = convert_members(importer, class->obfuscated_methods, class->n_obfuscated_methods),
        .ids = convert_ids(importer, class),
        .field_count = (uint32_t) class->n_obfuscated_members,
        .method_count = (uint32_t) class->n_obfuscated_methods,
        .id_count = (uint32_t) class->n_class_ids,
        .is_merged = is_merged,
    };
    return mapping.fields && mapping.methods && mapping.ids ? hs_deobfuscate(importer->trackers, &mapping)
                                                            : HS_NOMEM;
}

/* An app's whole mapping is one message of many megabytes, so it is decoded a class at a time. */
hs_status hs_replay_deobfuscation(struct hs_perfetto *importer, const struct hs_payload *payload)
{
    struct hs_bytes package = hs_text("");
    struct hs_wire_field field;
    struct hs_wire wire = hs_wire_open(payload->bytes);
    while (hs_wire_seek(&wire, HS_BYTES(MAPPING_PACKAGE_NAME), &field))
        package = field.bytes;
    HS_TRY(hs_check_wire(importer, &wire, "DeobfuscationMapping"));

    HS_TRY(hs_begin_mapping(importer->trackers));
    for (wire = hs_wire_open(payload->bytes); hs_wire_next(&wire, &field);)
        if (field.tag == HS_BYTES(MAPPING_CLASSES) || field.tag == HS_BYTES(MAPPING_MERGED_CLASSES))
            HS_TRY(deobfuscate_class(importer, package, field.bytes, field.tag != HS_BYTES(MAPPING_CLASSES)));
    return hs_end_mapping(importer->trackers, package, hs_packet_offset(importer));
}
