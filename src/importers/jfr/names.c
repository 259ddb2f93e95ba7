/* Names, stacks and labels, from a chunk's constants. */
#include "importers/jfr/state.h"
#include "importers/profiles/samples.h"
#include "tables/hprof_format.h"
#include "trackers/java_names.h"

hs_status hs_jfr_intern(struct hs_jfr *jfr, hs_string *id)
{
    const struct hs_bytes text = hs_buffer_bytes(&jfr->text);
    *id = 0;
    HS_TRY(jfr->text.status);
    hs_buffer_reset(&jfr->text);
    return text.size ? hs_intern_java_name(jfr->store, text, id) : HS_OK;
}

/* A hidden class, such as a lambda's, is named with its address, which differs from run to run. */
static struct hs_bytes without_address(struct hs_bytes name)
{
    const size_t lambda = hs_find(name, "$$Lambda");
    if (lambda < name.size)
        return hs_head(name, lambda + strlen("$$Lambda"));
    return hs_before(hs_before(hs_before(name, "+0x"), "/0x"), ".0x");
}

void hs_jfr_add_class_name(struct hs_jfr *jfr, struct hs_bytes name)
{
    size_t dimensions = 0;
    while (dimensions < name.size && name.data[dimensions] == '[')
        dimensions++;
    struct hs_bytes element = hs_skip(name, dimensions);
    enum hs_java_type primitive =
        dimensions && element.size == 1 ? hs_primitive_of_letter((char)*element.data) : 0;
    if (dimensions)
        element = primitive ? hs_text(hs_primitive_name(primitive)) : hs_before(hs_skip(element, 1), ";");
    element = without_address(element);
    for (size_t i = 0; i < element.size; i++)
        hs_buffer_add_char(&jfr->text, (char)(element.data[i] == '/' ? '.' : element.data[i]));
    while (dimensions--)
        hs_buffer_add_text(&jfr->text, "[]");
}

static bool recall(const struct hs_jfr *jfr, struct hs_jfr_value value, enum hs_jfr_use use, uint32_t *made)
{
    *made = value.constant ? jfr->made[value.constant - 1][use] - 1 : HS_NONE;
    return *made != HS_NONE;
}

static hs_status remember(struct hs_jfr *jfr, struct hs_jfr_value value, enum hs_jfr_use use, uint32_t made)
{
    if (value.constant)
        jfr->made[value.constant - 1][use] = made + 1;
    return HS_OK;
}

hs_status hs_jfr_class_name(struct hs_jfr *jfr, struct hs_jfr_value class, hs_string *name)
{
    if (recall(jfr, class, HS_JFR_AS_CLASS, name))
        return HS_OK;
    hs_jfr_add_text(jfr->schema, class, "name", &jfr->text);
    HS_TRY(hs_jfr_intern(jfr, name));
    if (*name)
        hs_jfr_add_class_name(jfr, hs_string_bytes(jfr->store, *name));
    HS_TRY(hs_jfr_intern(jfr, name));
    return remember(jfr, class, HS_JFR_AS_CLASS, *name);
}

static hs_status name_method(struct hs_jfr *jfr, struct hs_jfr_value method, hs_string *name)
{
    if (recall(jfr, method, HS_JFR_AS_METHOD, name))
        return HS_OK;
    hs_string class_name;
    HS_TRY(hs_jfr_class_name(jfr, hs_jfr_get(jfr->schema, method, "type"), &class_name));
    if (class_name)
        hs_buffer_format(&jfr->text, "%s.", (const char *)hs_string_bytes(jfr->store, class_name).data);
    hs_jfr_add_text(jfr->schema, method, "name", &jfr->text);
    if (!jfr->text.bytes.count)
        hs_buffer_add_text(&jfr->text, HS_UNKNOWN_NAME);
    HS_TRY(hs_jfr_intern(jfr, name));
    return remember(jfr, method, HS_JFR_AS_METHOD, *name);
}

static hs_status push_frame(struct hs_jfr *jfr, hs_string name, int32_t line)
{
    uint32_t frame;
    HS_TRY(hs_track_synthetic_frame(&jfr->trackers->stacks, jfr->mapping, name,
                                    (struct hs_source_place){.line = hs_integer_if(line > 0, line)}, &frame));
    return HS_PUSH(jfr->pool, &jfr->frames, frame);
}

hs_status hs_jfr_stack(struct hs_jfr *jfr, struct hs_jfr_value event, uint32_t *callsite)
{
    const struct hs_jfr_value stack = hs_jfr_get(jfr->schema, event, "stackTrace");
    if (recall(jfr, stack, HS_JFR_AS_STACK, callsite))
        return HS_OK;
    hs_string name;
    jfr->frames.count = 0;
    struct hs_jfr_elements frames = hs_jfr_get_array(jfr->schema, stack, "frames");
    for (struct hs_jfr_value frame; hs_jfr_next(jfr->schema, &frames, &frame);) {
        HS_TRY(name_method(jfr, hs_jfr_get(jfr->schema, frame, "method"), &name));
        HS_TRY(push_frame(jfr, name, (int32_t)hs_jfr_integer(jfr->schema, frame, "lineNumber")));
    }
    if (!jfr->frames.count) {
        HS_TRY(hs_intern_text(jfr->store, "[no stack]", &name));
        HS_TRY(push_frame(jfr, name, 0));
    }
    HS_TRY(hs_track_stack(&jfr->trackers->stacks, &jfr->frames, callsite));
    return remember(jfr, stack, HS_JFR_AS_STACK, *callsite);
}

static hs_status add_label(struct hs_store *store, const char *key, struct hs_sample_label label)
{
    label.sample = store->aggregates.samples.count - 1;
    HS_TRY(hs_intern_text(store, key, &label.key));
    return HS_PUSH(&store->pool, &store->aggregates.labels, label);
}

hs_status hs_jfr_label_text(struct hs_jfr *jfr, const char *key, hs_string text)
{
    return text ? add_label(jfr->store, key, (struct hs_sample_label){.text = text}) : HS_OK;
}

hs_status hs_jfr_label_number(struct hs_jfr *jfr, const char *key, int64_t number)
{
    return add_label(jfr->store, key, (struct hs_sample_label){.number = hs_integer(number)});
}
