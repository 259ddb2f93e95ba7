#include "importers/hprof/survey.h"

#include "importers/hprof/scouts.h"
#include "trackers/java_names.h"

enum {
    STRING = 0x01,
    LOAD_CLASS = 0x02,
    FRAME = 0x04,
    STACK = 0x05,
    HEAP_SUMMARY = 0x07,
    START_THREAD = 0x0a,
    WHOLE_DUMP = 0x0c,
    LAST_OLD_TAG = 0x0e,
    SEGMENT = HS_HPROF_SEGMENT,
    DUMP_END = 0x2c,
};

enum { RECORD_HEADER = HS_HPROF_RECORD_HEADER, LONGEST_VERSION = 32, LONGEST_SYMBOL = 65535 };

/* Scouts would read the large arrays that the survey skips. So they go out only where records are denser than
 * this, in bytes. */
enum { WORTH_SCOUTING = 2048 };

struct record {
    uint8_t tag;
    uint32_t microseconds, length;
    uint64_t offset, body, end;
};

struct survey {
    struct hs_section *section;
    struct hs_window *window;
    uint64_t offset;
    struct hs_surveyed_dump *dump; /* NULL between dumps. */
    bool is_in_damage;
    bool may_lack_array_data; /* Until the first array shows whether it does. */
    struct hs_scouts scouts;
    uint64_t next_part; /* From here on, a new span starts, and a scout may have been there. */
};

static struct record read_record(struct hs_window *window, uint64_t offset)
{
    const uint8_t *at = hs_window_at(window, offset);
    uint32_t length = hs_load_u4(at + 5);
    return (struct record){at[0],  hs_load_u4(at + 1),     length,
                           offset, offset + RECORD_HEADER, offset + RECORD_HEADER + length};
}

static bool is_record_tag(uint8_t tag)
{
    return (tag >= STRING && tag <= HEAP_SUMMARY) || (tag >= START_THREAD && tag <= LAST_OLD_TAG) ||
           tag == SEGMENT || tag == DUMP_END;
}

static bool is_header(struct hs_window *window, uint64_t offset)
{
    return hs_starts_with(hs_bytes_at(hs_window_at(window, offset), LONGEST_VERSION), "JAVA PROFILE ");
}

static hs_status warn(const struct survey *survey, enum hs_stat stat, uint64_t offset, const char *message)
{
    HS_TRY(survey->window->failure);
    return hs_warn(survey->section->store, stat, hs_integer((int64_t)(offset - survey->section->input_start)),
                   "%s", message);
}

/* Reports that all from `offset` on is lost. */
static hs_status report_cut(struct survey *survey, uint64_t offset, const char *message)
{
    survey->section->is_cut = true;
    if (survey->dump)
        survey->dump->is_incomplete = true;
    survey->dump = NULL;
    *hs_stat(survey->section->store, HS_STAT_TRUNCATED_INPUT) = 1;
    return warn(survey, HS_STAT_TRUNCATED_INPUT, offset, message);
}

static hs_status report_cut_record(struct survey *survey, uint64_t offset)
{
    survey->offset = survey->window->end;
    return report_cut(survey, offset, "the file ends inside this record");
}

/* Skips to `end`. A run of damage counts once. */
static hs_status skip_damage(struct survey *survey, uint64_t end)
{
    uint64_t begin = survey->offset;
    survey->offset = HS_MIN(end, survey->window->end);
    if (survey->dump)
        survey->dump->is_incomplete = true;
    if (survey->is_in_damage)
        return HS_OK;
    survey->is_in_damage = true;
    hs_count(survey->section->store, HS_STAT_DAMAGED_INPUT);
    return warn(survey, HS_STAT_DAMAGED_INPUT, begin, "what lies here is no HPROF record, and was skipped");
}

/* Some tags mean one thing between segments and another inside one. The length tells which. */
static bool looks_like_record(const struct survey *survey, uint64_t offset)
{
    unsigned id_size = survey->section->id_size;
    struct record record = read_record(survey->window, offset);
    if (record.end > survey->window->end)
        return false;
    if (record.tag == STRING)
        return record.length >= id_size && record.length <= id_size + LONGEST_SYMBOL &&
               (record.end == survey->window->end ||
                is_record_tag(*hs_window_at(survey->window, record.end)));
    if (record.tag == STACK)
        return record.length ==
               12 + (uint64_t)id_size * hs_load_u4(hs_window_at(survey->window, record.body + 8));
    return (record.tag == LOAD_CLASS && record.length == 8 + 2 * id_size) ||
           (record.tag == FRAME && record.length == 8 + 4 * id_size);
}

/* Whether heap records go on at or past the declared end of their segment. Its length may never have been
 * filled in, or have wrapped around at 4 GiB. */
static bool segment_goes_on(const struct survey *survey, const struct record *segment, uint64_t offset)
{
    uint8_t tag = *hs_window_at(survey->window, offset);
    if (offset == segment->end && segment->length)
        return hs_is_object_tag(tag);
    return hs_is_object_tag(tag) || (hs_plain_records[tag].ids && !looks_like_record(survey, offset));
}

static hs_status open_dump(struct survey *survey, const struct record *segment)
{
    struct hs_section *section = survey->section;
    struct hs_surveyed_dump dump = {
        .ts = hs_wrapping_add(section->ts, (int64_t)segment->microseconds * 1000),
        .spans = {section->spans.count, section->spans.count},
        .class_offsets.begin = section->class_offsets.count,
    };
    HS_TRY(HS_PUSH(&section->pool, &section->dumps, dump));
    survey->dump = &HS_LAST(&section->dumps);
    return HS_OK;
}

/* Says why the whole records of a segment end at survey->offset, if that is not where they should. */
static hs_status end_segment(struct survey *survey, const struct record *segment,
                             const struct hs_heap_record *refused)
{
    struct hs_store *store = survey->section->store;
    uint64_t offset = survey->offset;
    uint64_t end = survey->window->end;
    if (!segment->length && offset > segment->end) {
        hs_count(store, HS_STAT_HPROF_SEGMENT_LENGTH_ERRORS);
        HS_TRY(warn(survey, HS_STAT_HPROF_SEGMENT_LENGTH_ERRORS, segment->offset,
                    "this heap segment has a length of 0; the records that follow it were read"));
    } else if (offset > segment->end) {
        hs_count(store, HS_STAT_HPROF_SEGMENT_OVERSHOOT_COUNTER);
    }
    if (!refused)
        return HS_OK;
    const struct hs_object_header *header = &refused->header;
    bool is_array = header->tag == HS_HPROF_PRIMITIVE_ARRAY || header->tag == HS_HPROF_ARRAY_WITHOUT_DATA;
    bool is_last_segment = segment->end > end || segment->end <= offset;
    if (is_last_segment && (refused->size || offset == end || (is_array && offset + header->size > end)))
        return report_cut_record(survey, offset);
    if (is_array && !hs_primitive_width(header->element_type))
        hs_count(store, HS_STAT_HPROF_PRIMITIVE_ARRAY_PARSING_ERRORS);
    return skip_damage(survey, segment->end > offset ? segment->end : end);
}

struct trial {
    uint64_t end, left_out;
    bool fits; /* The records add up to the segment's length, and the dump goes on after them. */
};

/* Reads a segment with or without the contents of its primitive arrays. Its length counts them either way. */
static struct trial try_segment(const struct survey *survey, const struct record *segment,
                                bool lacks_array_data)
{
    struct hs_window *window = survey->window;
    struct trial trial = {segment->body};
    while (trial.end + trial.left_out < segment->end) {
        struct hs_heap_record record =
            hs_read_heap_record(window, trial.end, survey->section->id_size, lacks_array_data);
        if (!record.size || record.size > window->end - trial.end)
            return trial;
        trial.end += record.size;
        if (lacks_array_data && record.header.tag == HS_HPROF_PRIMITIVE_ARRAY)
            trial.left_out += (uint64_t)record.header.length * hs_primitive_width(record.header.element_type);
    }
    struct record next = read_record(window, trial.end);
    trial.fits = trial.end + trial.left_out == segment->end &&
                 (next.tag == SEGMENT || next.tag == DUMP_END || trial.end == window->end);
    return trial;
}

/* KOOM drops the contents of arrays while ART writes them, and leaves no mark. */
static void find_stripped_end(struct survey *survey, struct record *segment)
{
    struct trial stripped = try_segment(survey, segment, true);
    if (survey->may_lack_array_data && stripped.left_out) {
        survey->may_lack_array_data = false;
        survey->section->lacks_array_data = stripped.fits && !try_segment(survey, segment, false).fits;
    }
    if (survey->section->lacks_array_data && stripped.fits)
        segment->end = stripped.end;
}

static hs_status add_span(struct survey *survey, struct hs_span span)
{
    HS_TRY(HS_PUSH(&survey->section->pool, &survey->section->spans, span));
    survey->dump->spans.end = survey->section->spans.count;
    return HS_OK;
}

/* Segments that follow each other share a span, since there may be millions. */
static hs_status enter_segment(struct survey *survey, const struct record *segment)
{
    struct hs_section *section = survey->section;
    hs_count(section->store, HS_STAT_HPROF_HEAP_DUMP_COUNTER);
    if (!survey->dump) {
        HS_TRY(open_dump(survey, segment));
    } else if (segment->tag == SEGMENT && HS_LAST(&section->spans).end == segment->offset) {
        HS_LAST(&section->spans).end = segment->body;
        return HS_OK;
    }
    return add_span(survey, (struct hs_span){segment->body, segment->body});
}

static inline hs_status note_heap_record(struct survey *survey, const struct hs_heap_record *record)
{
    struct hs_section *section = survey->section;
    struct hs_span *span = &HS_LAST(&section->spans);
    hs_tally_record(&survey->dump->tally, span, record);
    span->end = record->offset + record->size;
    return record->header.tag == HS_HPROF_CLASS
               ? HS_PUSH(&section->pool, &section->class_offsets, record->offset)
               : HS_OK;
}

/* Sends out scouts if the last span promises that they are worth it. */
static hs_status consider_scouts(struct survey *survey, uint64_t offset)
{
    const struct hs_section *section = survey->section;
    const struct hs_span *last = &HS_LAST(&section->spans);
    if (section->lacks_array_data || survey->may_lack_array_data || offset >= survey->window->end ||
        (uint64_t)last->object_count * WORTH_SCOUTING <= last->end - last->begin)
        return HS_OK;
    hs_window_slide(survey->window, offset); /* For the progress. */
    HS_TRY(survey->window->failure);
    return hs_send_scouts(&survey->scouts, offset);
}

/* Whether the walk through `segment` would have seen what the scout did. */
static bool fits(const struct hs_stretch *stretch, const struct record *segment)
{
    if (stretch->segment_count)
        return segment->tag == SEGMENT && segment->length && stretch->first_segment == segment->end;
    /* Objects go on past a length that has wrapped around. */
    return stretch->span.end <= segment->end || !stretch->has_plain_records;
}

static hs_status take_stretch(struct survey *survey, const struct hs_stretch *stretch, struct record *segment)
{
    struct hs_section *section = survey->section;
    hs_add_tally(&survey->dump->tally, &stretch->tally);
    *hs_stat(section->store, HS_STAT_HPROF_HEAP_DUMP_COUNTER) += stretch->segment_count;
    if (stretch->segment_count) {
        segment->offset = stretch->last_segment;
        segment->body = segment->offset + RECORD_HEADER;
        segment->end = stretch->last_segment_end;
        segment->length = (uint32_t)(segment->end - segment->body);
    }
    HS_TRY(add_span(survey, stretch->span));
    return HS_APPEND(&section->pool, &section->class_offsets, stretch->class_offsets.at,
                     stretch->class_offsets.count);
}

/* Moves `offset` past the stretches that start there, and `segment` on to the one in which they end. */
static hs_status follow_scouts(struct survey *survey, struct record *segment, uint64_t *offset)
{
    for (;;) {
        if (!hs_is_scouted(&survey->scouts, *offset))
            HS_TRY(consider_scouts(survey, *offset));
        const struct hs_stretch *stretch =
            hs_is_scouted(&survey->scouts, *offset) ? hs_stretch_at(&survey->scouts, *offset) : NULL;
        if (!stretch || !fits(stretch, segment))
            return HS_OK;
        HS_TRY(take_stretch(survey, stretch, segment));
        *offset = stretch->span.end;
    }
}

static uint64_t next_part(const struct survey *survey, uint64_t offset)
{
    const uint32_t size = survey->section->span_size;
    return offset + size - (offset - survey->scouts.start) % size;
}

static hs_status survey_segment(struct survey *survey, struct record *segment)
{
    struct hs_section *section = survey->section;
    struct hs_window *window = survey->window;
    HS_TRY(enter_segment(survey, segment));
    struct hs_heap_record record;
    bool is_refused = false;
    uint64_t offset = segment->body;
    for (;; offset += record.size) {
        if (offset >= survey->next_part) {
            HS_TRY(follow_scouts(survey, segment, &offset));
            survey->next_part = next_part(survey, offset);
            HS_TRY(add_span(survey, (struct hs_span){offset, offset}));
        }
        if (offset >= segment->end && !segment_goes_on(survey, segment, offset))
            break;
        record = hs_read_heap_record(window, offset, section->id_size, section->lacks_array_data);
        is_refused = !record.size || record.size > window->end - offset;
        if (is_refused)
            break;
        HS_TRY(note_heap_record(survey, &record));
    }
    section->is_android |= survey->dump->tally.names_heap;
    survey->dump->class_offsets.end = section->class_offsets.count;
    survey->offset = offset;
    HS_TRY(end_segment(survey, segment, is_refused ? &record : NULL));
    if (segment->tag == WHOLE_DUMP)
        survey->dump = NULL;
    return HS_OK;
}

/* Keeps the bytes of the record's body from `skipped` on, and at most `longest` of them. */
static hs_status define(struct survey *survey, enum hs_definition_kind kind, uint64_t id,
                        const struct record *record, unsigned skipped, uint32_t longest)
{
    struct hs_section *section = survey->section;
    size_t size = HS_MIN(record->length - skipped, longest);
    uint8_t *body = hs_arena_alloc(&section->pool, &section->bodies, size + 1);
    if (!body)
        return HS_NOMEM;
    hs_window_copy(survey->window, record->body + skipped, body, size);
    if (kind == HS_STRINGS)
        size = hs_convert_modified_utf8(body, size);
    return hs_define(&section->pool, &section->definitions[kind],
                     (struct hs_definition){id, record->offset, hs_bytes_at(body, size)});
}

static uint32_t shortest_body(uint8_t tag, unsigned id_size)
{
    return tag == STRING       ? id_size
           : tag == LOAD_CLASS ? 8 + 2 * id_size
           : tag == FRAME      ? 8 + 4 * id_size
           : tag == STACK      ? 12
                               : 0;
}

static hs_status survey_record(struct survey *survey)
{
    struct hs_store *store = survey->section->store;
    unsigned id_size = survey->section->id_size;
    struct record record = read_record(survey->window, survey->offset);
    if (record.body > survey->window->end)
        return report_cut_record(survey, record.offset);
    if (!is_record_tag(record.tag) || record.length < shortest_body(record.tag, id_size))
        return skip_damage(survey, record.end);
    survey->is_in_damage = false;
    if (record.tag == SEGMENT || record.tag == WHOLE_DUMP) {
        if (survey->may_lack_array_data || survey->section->lacks_array_data)
            find_stripped_end(survey, &record);
        return survey_segment(survey, &record);
    }
    if (record.end > survey->window->end)
        return report_cut_record(survey, record.offset);

    survey->offset = record.end;
    const uint8_t *body = hs_window_at(survey->window, record.body);
    uint64_t id = hs_load_big_endian(body, id_size);
    uint32_t serial = hs_load_u4(body);
    switch (record.tag) {
    case STRING:
        hs_count(store, HS_STAT_HPROF_STRING_COUNTER);
        return define(survey, HS_STRINGS, id, &record, id_size, HS_LONGEST_HPROF_NAME);
    case LOAD_CLASS:
        hs_count(store, HS_STAT_HPROF_CLASS_COUNTER);
        HS_TRY(
            define(survey, HS_CLASSES, hs_load_big_endian(body + 4, id_size), &record, 8 + id_size, id_size));
        return define(survey, HS_CLASS_SERIALS, serial, &record, 8 + id_size, id_size);
    case FRAME:
        return define(survey, HS_FRAMES, id, &record, id_size, 8 + 3 * id_size);
    case STACK:
        return define(survey, HS_STACKS, serial, &record, 12, UINT32_MAX);
    case DUMP_END:
        survey->dump = NULL;
        return HS_OK;
    default:
        return HS_OK;
    }
}

static hs_status survey_header(struct survey *survey)
{
    struct hs_section *section = survey->section;
    uint64_t begin = survey->offset;
    const uint8_t *at = hs_window_at(survey->window, begin);
    struct hs_bytes version = hs_bytes_at(at, strnlen((const char *)at, LONGEST_VERSION));
    if (begin == section->input_start && hs_starts_with(version, "JAVA PROFILE 6.0.1"))
        return hs_fail(section->pool.env, HS_FORMAT,
                       "this dump was stripped by Tailor; restore it with Tailor's decode.py first");
    survey->may_lack_array_data = section->is_android = hs_ends_with(version, "1.0.3");
    section->id_size = hs_load_u4(at + version.size + 1);
    section->ts = hs_wrapping_multiply((int64_t)hs_load_big_endian(at + version.size + 5, 8), 1000000);
    survey->offset += version.size + 13;
    if (survey->offset > survey->window->end)
        return report_cut_record(survey, begin);
    if (section->id_size == 4 || section->id_size == 8)
        return HS_OK;
    HS_TRY(survey->window->failure);
    if (begin == section->input_start)
        return hs_fail(section->pool.env, HS_FORMAT, "the HPROF header gives ids of %u bytes, not 4 or 8",
                       section->id_size);
    hs_count(section->store, HS_STAT_HPROF_HEADER_ERRORS);
    survey->offset = begin;
    return skip_damage(survey, survey->window->end);
}

/* hprof-conv takes out Android's version and records, but not its classes. The JVM writes slashes for dots.
 */
static bool has_android_classes(const struct hs_section *section)
{
    const struct hs_definitions *classes = &section->definitions[HS_CLASSES];
    for (uint32_t i = 0; i < classes->list.count; i++) {
        struct hs_bytes name = hs_string_at(section, classes->list.at[i].body.data);
        if (hs_starts_with(name, "dalvik.system.") || hs_starts_with(name, "libcore.") ||
            hs_starts_with(name, "android.os."))
            return true;
    }
    return false;
}

static hs_status survey_records(struct survey *survey)
{
    struct hs_window *window = survey->window;
    HS_TRY(survey_header(survey));
    while (survey->offset < window->end && window->failure == HS_OK && !is_header(window, survey->offset))
        HS_TRY(survey_record(survey));
    return window->failure;
}

hs_status hs_survey(struct hs_section *section, uint64_t *offset)
{
    struct survey survey = {section, section->window, *offset,
                            .scouts = {hs_pool_new(section->pool.env), section, *offset},
                            .next_part = *offset + section->span_size};
    hs_status status = survey_records(&survey);
    hs_pool_clear(&survey.scouts.pool);
    HS_TRY(status);
    if (survey.dump || (!section->dumps.count && !section->is_cut))
        HS_TRY(report_cut(&survey, survey.offset, "the dump stops here, before its end record"));
    section->is_android = section->is_android || has_android_classes(section);
    *offset = survey.offset;
    return HS_OK;
}
