/* The survey finds any damage. Then the strings that are names are marked, since a JVM also dumps the text of
 * literals, and one pass writes the copy. A heap record keeps its size, so its segment keeps its length. */
#include "importers/hprof/redaction.h"

#include <inttypes.h>
#include <stdio.h>

#include "analysis/derived.h"
#include "importers/hprof/kept_values.h"
#include "importers/hprof/masks.h"
#include "importers/input.h"

enum {
    STRING = 0x01,
    LOAD_CLASS = 0x02,
    UNLOAD_CLASS = 0x03,
    FRAME = 0x04,
    STACK = 0x05,
    WHOLE_DUMP = 0x0c,
    SEGMENT = HS_HPROF_SEGMENT,
    DUMP_END = 0x2c,
};

enum {
    RECORD_HEADER = HS_HPROF_RECORD_HEADER,
    LONGEST_VERSION = 32,
    AFTER_VERSION = 13,
    OUT_SIZE = 256 << 10,
    PASSES = 2
};

struct redaction {
    struct hs_importer importer; /* First, so that a file's importer leads to the rest. */
    struct hs_redaction_sink sink;
    struct hs_window window;
    struct hs_masks masks;
    uint8_t *out;
    size_t out_size;

    struct hs_section *section;
    struct hs_bits names; /* By the place of a string's definition. */
};

static hs_status refuse(const struct redaction *redaction, uint64_t offset, const char *why)
{
    HS_TRY(redaction->window.failure);
    return hs_fail(redaction->window.env, HS_FORMAT,
                   "a damaged dump cannot be redacted: at byte %" PRIu64 ", %s",
                   offset - redaction->section->input_start, why);
}

static hs_status refuse_damage(const struct hs_store *store)
{
    if (!store->stats.warnings.count)
        return HS_OK;
    const struct hs_warning *warning = store->stats.warnings.at;
    char place[sizeof "at byte 18446744073709551615, "] = "";
    if (warning->byte_offset.present)
        snprintf(place, sizeof place, "at byte %" PRId64 ", ", warning->byte_offset.value);
    return hs_fail(store->pool.env, HS_FORMAT, "a damaged dump cannot be redacted: %s%s", place,
                   (const char *)hs_string_bytes(store, warning->message).data);
}

static hs_status flush(struct redaction *redaction)
{
    HS_TRY(redaction->window.failure);
    struct hs_bytes bytes = hs_bytes_at(redaction->out, redaction->out_size);
    redaction->out_size = 0;
    return redaction->sink.write(redaction->sink.context, bytes);
}

enum treatment { COPY, BLANK, MASK };

/* Writes as many bytes as the stretch of the input has. */
static HS_ALWAYS_INLINE hs_status put(struct redaction *redaction, uint64_t offset, uint64_t size,
                                      enum treatment treatment, const uint8_t *mask)
{
    for (uint64_t done = 0, part = 0; done < size; done += part) {
        if (redaction->out_size == OUT_SIZE)
            HS_TRY(flush(redaction));
        part = HS_MIN(size - done, OUT_SIZE - redaction->out_size);
        uint8_t *out = redaction->out + redaction->out_size;
        if (treatment == BLANK)
            memset(out, 0, part);
        else
            hs_window_copy(&redaction->window, offset + done, out, part);
        for (size_t i = 0; treatment == MASK && i < part; i++)
            out[i] &= mask[done + i];
        redaction->out_size += part;
    }
    return HS_OK;
}

static hs_status copy(struct redaction *redaction, uint64_t offset, uint64_t size)
{
    return put(redaction, offset, size, COPY, NULL);
}

static hs_status blank(struct redaction *redaction, uint64_t size)
{
    return put(redaction, 0, size, BLANK, NULL);
}

static void mark_name(struct redaction *redaction, const uint8_t *id)
{
    const struct hs_section *section = redaction->section;
    uint32_t place =
        hs_map_get(&section->definitions[HS_STRINGS].places, hs_load_big_endian(id, section->id_size));
    if (place != HS_NONE)
        hs_bits_set(&redaction->names, place);
}

static void mark_fields(struct redaction *redaction, struct hs_field_list list, bool has_values)
{
    const unsigned id_size = redaction->section->id_size;
    for (uint64_t i = 0, offset = list.offset; i < list.count; i++) {
        const uint8_t *at = hs_window_at(&redaction->window, offset);
        mark_name(redaction, at);
        offset += id_size + 1 + (has_values ? hs_value_width(at[id_size], id_size) : 0);
    }
}

/* Android says by name which heap the next objects are in. */
static void mark_heaps(struct redaction *redaction, struct hs_span span)
{
    const struct hs_section *section = redaction->section;
    for (uint64_t offset = span.begin, size = 1; offset < span.end && size; offset += size) {
        struct hs_heap_record record =
            hs_read_heap_record(&redaction->window, offset, section->id_size, section->lacks_array_data);
        if (record.header.tag == HS_HPROF_HEAP)
            mark_name(redaction, hs_window_at(&redaction->window, offset + 5));
        size = record.header.tag == SEGMENT ? RECORD_HEADER : record.size;
    }
}

/* Marks the `count` ids that open each definition that is new with the current dump. */
static void mark_definitions(struct redaction *redaction, enum hs_definition_kind kind, size_t count,
                             bool is_last_dump)
{
    const struct hs_definitions *all = &redaction->section->definitions[kind];
    for (uint32_t i = all->earlier; i < (is_last_dump ? all->list.count : all->passed); i++)
        for (size_t name = 0; name < count; name++)
            mark_name(redaction, all->list.at[i].body.data + name * redaction->section->id_size);
}

static hs_status enter_dump(struct hs_section *section, const struct hs_surveyed_dump *dump)
{
    for (size_t kind = 0; kind < HS_DEFINITION_KIND_COUNT; kind++)
        HS_TRY(hs_pass_definitions(&section->pool, &section->definitions[kind],
                                   section->spans.at[dump->spans.end - 1].end));
    return HS_OK;
}

/* Goes back to before the first dump, where an id has its first definition. */
static hs_status rewind_definitions(struct hs_section *section)
{
    for (size_t kind = 0; kind < HS_DEFINITION_KIND_COUNT; kind++) {
        struct hs_definitions *all = &section->definitions[kind];
        for (uint32_t place = all->passed; place-- > 0;)
            HS_TRY(hs_map_put(&section->pool, &all->places, all->list.at[place].id, place));
        all->earlier = all->passed = 0;
    }
    return HS_OK;
}

/* It goes by definitions and not by ids, because a later dump may give a name's id to a literal. */
static hs_status mark_names(struct redaction *redaction)
{
    struct hs_section *section = redaction->section;
    redaction->names = (struct hs_bits){0};
    HS_TRY(hs_bits_cover(&section->pool, &redaction->names, section->definitions[HS_STRINGS].list.count));
    for (uint32_t number = 0; number < section->dumps.count; number++) {
        const struct hs_surveyed_dump *dump = &section->dumps.at[number];
        HS_TRY(enter_dump(section, dump));
        mark_definitions(redaction, HS_CLASSES, 1, dump == &HS_LAST(&section->dumps));
        mark_definitions(redaction, HS_FRAMES, 3, dump == &HS_LAST(&section->dumps));
        for (uint32_t i = dump->class_offsets.begin; i < dump->class_offsets.end; i++) {
            struct hs_class_record class =
                hs_read_class_record(&redaction->window, section->class_offsets.at[i], section->id_size);
            mark_fields(redaction, class.statics, true);
            mark_fields(redaction, class.fields, false);
        }
        for (uint32_t i = dump->spans.begin; section->is_android && i < dump->spans.end; i++)
            mark_heaps(redaction, section->spans.at[i]);
    }
    return rewind_definitions(section);
}

/* Writes the constant pool or the static fields at *offset, and moves past them. */
static hs_status write_values(struct redaction *redaction, uint64_t *offset, struct hs_bytes class_name,
                              bool has_names)
{
    const struct hs_section *section = redaction->section;
    const unsigned key_size = has_names ? section->id_size : 2;
    uint64_t count = hs_load_big_endian(hs_window_at(&redaction->window, *offset), 2);
    HS_TRY(copy(redaction, *offset, 2));
    for (*offset += 2; count; count--) {
        const uint8_t *at = hs_window_at(&redaction->window, *offset);
        const unsigned width = hs_value_width(at[key_size], section->id_size);
        const bool is_kept = at[key_size] == HS_JAVA_OBJECT ||
                             (has_names && hs_is_kept_field(class_name, hs_string_at(section, at), true));
        HS_TRY(copy(redaction, *offset, key_size + 1 + (is_kept ? width : 0)));
        HS_TRY(blank(redaction, is_kept ? 0 : width));
        *offset += key_size + 1 + width;
    }
    return HS_OK;
}

static hs_status write_class(struct redaction *redaction, const struct hs_heap_record *record)
{
    const uint64_t id_size = redaction->section->id_size;
    const struct hs_bytes name = hs_name_of_class_record(redaction->section, record->offset);
    const uint64_t reserved = hs_class_link_offset(HS_CLASS_LINK_COUNT, (unsigned)id_size);
    uint64_t offset = record->offset + reserved + 2 * id_size;
    HS_TRY(copy(redaction, record->offset, reserved));
    HS_TRY(blank(redaction, 2 * id_size));
    HS_TRY(copy(redaction, offset, 4));
    offset += 4;
    HS_TRY(write_values(redaction, &offset, name, false));
    HS_TRY(write_values(redaction, &offset, name, true));
    if (offset > record->offset + record->size)
        return refuse(redaction, record->offset, "the file changed while it was being read");
    return copy(redaction, offset, record->offset + record->size - offset);
}

static hs_status write_instance(struct redaction *redaction, const struct hs_heap_record *record)
{
    struct hs_bytes mask;
    HS_TRY(hs_mask_of(&redaction->masks, &record->header, &mask));
    if (!mask.data)
        return refuse(redaction, record->offset, "this object's class does not say what its bytes are");
    HS_TRY(copy(redaction, record->offset, record->header.size));
    return put(redaction, record->offset + record->header.size, mask.size, MASK, mask.data);
}

static hs_status write_primitive_array(struct redaction *redaction, const struct hs_heap_record *record)
{
    const struct hs_section *section = redaction->section;
    const uint64_t size = record->size - record->header.size;
    /* Only such a dump can leave its word size to its properties. */
    const bool is_kept =
        section->id_size == 4 && !section->is_android && record->header.element_type == HS_JAVA_CHAR &&
        size <= HS_LONGEST_KEPT_CHARS &&
        hs_are_kept_chars(hs_bytes_at(hs_window_at(&redaction->window, record->offset) + record->header.size,
                                      (size_t)size));
    HS_TRY(copy(redaction, record->offset, is_kept ? record->size : record->header.size));
    return blank(redaction, is_kept ? 0 : size);
}

static hs_status write_heap_records(struct redaction *redaction, struct hs_span span)
{
    const struct hs_section *section = redaction->section;
    for (uint64_t offset = span.begin; offset < span.end;) {
        struct hs_heap_record record =
            hs_read_heap_record(&redaction->window, offset, section->id_size, section->lacks_array_data);
        if (record.header.tag == SEGMENT)
            record.size = RECORD_HEADER;
        if (!record.size || record.size > span.end - offset)
            return refuse(redaction, offset, "the file changed while it was being read");
        const uint8_t tag = record.header.tag;
        HS_TRY(tag == HS_HPROF_INSTANCE          ? write_instance(redaction, &record)
               : tag == HS_HPROF_PRIMITIVE_ARRAY ? write_primitive_array(redaction, &record)
               : tag == HS_HPROF_CLASS           ? write_class(redaction, &record)
                                                 : copy(redaction, offset, record.size));
        offset += record.size;
    }
    return HS_OK;
}

/* Writes the section's header at *offset, and the mark. A name with the mark's id would replace it. */
static hs_status write_header(struct redaction *redaction, uint64_t *offset)
{
    const unsigned id_size = redaction->section->id_size;
    const uint8_t *at = hs_window_at(&redaction->window, *offset);
    const size_t version_size = strnlen((const char *)at, LONGEST_VERSION);
    if (version_size != strlen("JAVA PROFILE 1.0.2"))
        return refuse(redaction, *offset, "the header names no version of HPROF");
    HS_TRY(copy(redaction, *offset, version_size + AFTER_VERSION));
    *offset += version_size + AFTER_VERSION;
    HS_TRY(flush(redaction));
    uint8_t *mark = redaction->out;
    const size_t text_size = sizeof HS_REDACTION_MARK - 1;
    memset(mark, 0, RECORD_HEADER);
    mark[0] = STRING;
    mark[RECORD_HEADER - 1] = (uint8_t)(id_size + text_size);
    memset(mark + RECORD_HEADER, UINT8_MAX, id_size);
    memcpy(mark + RECORD_HEADER + id_size, HS_REDACTION_MARK, text_size);
    redaction->out_size = RECORD_HEADER + id_size + text_size;
    return HS_OK;
}

/* Writes a record that is no string and no segment. Those that neither heapsql nor MAT needs are dropped. */
static hs_status write_record(struct redaction *redaction, uint64_t offset)
{
    const uint64_t id_size = redaction->section->id_size;
    const uint8_t *at = hs_window_at(&redaction->window, offset);
    uint64_t length = 0;
    if (*at == LOAD_CLASS)
        length = 8 + 2 * id_size;
    else if (*at == UNLOAD_CLASS)
        length = 4;
    else if (*at == FRAME)
        length = 8 + 4 * id_size;
    else if (*at == STACK)
        length = 12 + id_size * hs_load_u4(at + RECORD_HEADER + 8);
    else if (*at != DUMP_END)
        return HS_OK;
    if (length != hs_load_u4(at + 5))
        return refuse(redaction, offset, "this record's length does not fit its kind");
    return copy(redaction, offset, RECORD_HEADER + length);
}

static hs_status write_section(struct redaction *redaction, uint64_t offset, uint64_t end)
{
    struct hs_section *section = redaction->section;
    HS_TRY(write_header(redaction, &offset));
    for (uint32_t string = 0, span = 0, dump = 0; offset < end;) {
        const uint8_t *at = hs_window_at(&redaction->window, offset);
        HS_TRY(redaction->window.failure);
        uint64_t size = (uint64_t)RECORD_HEADER + hs_load_u4(at + 5);
        if (*at == STRING) {
            HS_TRY(copy(redaction, offset, hs_bits_has(&redaction->names, string++) ? size : 0));
        } else if (*at != SEGMENT && *at != WHOLE_DUMP) {
            HS_TRY(write_record(redaction, offset));
        } else if (span == section->spans.count || section->spans.at[span].begin != offset + RECORD_HEADER) {
            return refuse(redaction, offset, "the file changed while it was being read");
        } else {
            if (dump < section->dumps.count && span == section->dumps.at[dump].spans.begin) {
                HS_TRY(enter_dump(section, &section->dumps.at[dump]));
                HS_TRY(hs_read_masks(&redaction->masks, section, &section->dumps.at[dump++]));
            }
            HS_TRY(copy(redaction, offset, RECORD_HEADER));
            for (size = RECORD_HEADER;
                 span < section->spans.count && section->spans.at[span].begin == offset + size; span++) {
                HS_TRY(write_heap_records(redaction, section->spans.at[span]));
                size = section->spans.at[span].end - offset;
            }
        }
        offset += size;
    }
    return flush(redaction);
}

static hs_status redact_section(struct redaction *redaction, uint64_t *offset)
{
    const uint64_t begin = *offset;
    HS_TRY(hs_survey(redaction->section, offset));
    HS_TRY(refuse_damage(redaction->section->store));
    HS_TRY(mark_names(redaction));
    return write_section(redaction, begin, *offset);
}

static hs_status begin_file(struct hs_file *file)
{
    const struct hs_layer *layer = file->layers;
    while (layer->decompressor || layer->unpacker)
        layer++;
    if (file->format.kind == HS_FORMAT_ARCHIVE)
        return hs_fail(file->pool.env, HS_FORMAT, "this is an archive; take the dump out of it to redact it");
    if (!hs_looks_like_hprof(hs_bytes_at(layer->start, HS_MIN(layer->size, HS_SNIFF_SIZE))))
        return hs_fail(file->pool.env, HS_FORMAT, "only an HPROF dump can be redacted, and this is none");
    return hs_begin_content(file);
}

static hs_status end_file(struct hs_file *file)
{
    struct redaction *redaction = (struct redaction *)file->importers->substitute;
    struct hs_store *store = file->importers->trackers->store;
    struct hs_content *content = &file->content;
    HS_TRY(refuse_damage(store));
    HS_TRY(hs_content_move_to_file(content));
    HS_TRY(
        hs_window_open(&redaction->window, &file->pool, content->fd, content->start, content->size, PASSES));
    HS_ALLOC_OR_RETURN(&file->pool, redaction->out, OUT_SIZE);
    for (uint64_t offset = content->start; offset < redaction->window.end;) {
        struct hs_section section = {store, &redaction->window, content->start, hs_pool_new(file->pool.env),
                                     file->importers->split_size};
        redaction->section = &section;
        hs_status status = redact_section(redaction, &offset);
        redaction->section = NULL;
        hs_pool_clear(&section.pool);
        HS_TRY(status);
    }
    return HS_OK;
}

hs_status hs_redact_hprof(struct hs_env *env, int fd, struct hs_redaction_sink sink)
{
    struct redaction redaction = {
        {"art_hprof", hs_looks_like_hprof, begin_file, hs_keep_content, end_file},
        sink,
        .masks = {hs_pool_new(env)},
    };
    struct hs_store store; /* Only for the damage that is found. */
    struct hs_trackers trackers;
    struct hs_input input;
    hs_store_open(&store, env);
    hs_trackers_open(&trackers, &store);
    hs_input_open(&input, &trackers, HS_JVM_REFERENCES_INFERRED);
    input.importers.substitute = &redaction.importer;
    hs_status status = hs_input_read(&input, fd);
    if (status == HS_OK)
        status = hs_file_end(&input.whole);
    hs_input_close(&input);
    hs_trackers_close(&trackers);
    hs_store_close(&store);
    hs_pool_clear(&redaction.masks.pool);
    return status;
}
