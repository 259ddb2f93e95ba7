/* Old-object samples: objects that the JVM picked as they were allocated, and that had not been collected
 * when it wrote the recording. Each is an aggregate sample with labels, which heapsql.jfr puts together. */
#include "base/text.h"
#include "importers/jfr/state.h"
#include "importers/profiles/samples.h"

/* The JVM keeps a hundred references at each end of a path. */
enum { LONGEST_PATH = 256, STATIC_MODIFIER = 8 };

static hs_status label_field(struct hs_jfr *jfr, const char *key, struct hs_jfr_value owner,
                             const char *field)
{
    hs_string text;
    hs_jfr_add_text(jfr->schema, owner, field, &jfr->text);
    HS_TRY(hs_jfr_intern(jfr, &text));
    return hs_jfr_label_text(jfr, key, text);
}

/* Only its description says which class a class object is. */
static hs_status name_class_object(struct hs_jfr *jfr, struct hs_jfr_value object, hs_string *name)
{
    static const char prefix[] = "Class Name: ";
    hs_string description;
    hs_jfr_add_text(jfr->schema, object, "description", &jfr->text);
    HS_TRY(hs_jfr_intern(jfr, &description));
    if (!description || !hs_starts_with(hs_string_bytes(jfr->store, description), prefix))
        return HS_OK;
    hs_jfr_add_class_name(jfr, hs_skip(hs_string_bytes(jfr->store, description), strlen(prefix)));
    return hs_jfr_intern(jfr, name);
}

/* `static Class.field`, `Class.field`, or only the class: of an array, or where the JVM holds the reference.
 */
static hs_status label_holder(struct hs_jfr *jfr, struct hs_jfr_value reference)
{
    const struct hs_jfr_value holder = hs_jfr_get(jfr->schema, reference, "object");
    const struct hs_jfr_value field = hs_jfr_get(jfr->schema, reference, "field");
    const bool is_static = hs_jfr_integer(jfr->schema, field, "modifiers") & STATIC_MODIFIER;
    hs_string name;
    HS_TRY(hs_jfr_class_name(jfr, hs_jfr_get(jfr->schema, holder, "type"), &name));
    if (is_static)
        HS_TRY(name_class_object(jfr, holder, &name));
    hs_buffer_add_text(&jfr->text, is_static ? "static " : "");
    hs_buffer_add(&jfr->text, name ? hs_string_bytes(jfr->store, name) : hs_text(HS_UNKNOWN_NAME));
    hs_buffer_add_text(&jfr->text, field.type ? "." : "");
    hs_jfr_add_text(jfr->schema, field, "name", &jfr->text);
    HS_TRY(hs_jfr_intern(jfr, &name));
    return hs_jfr_label_text(jfr, "holder", name);
}

/* From the object outward. */
static hs_status label_path(struct hs_jfr *jfr, struct hs_jfr_value object)
{
    struct hs_jfr_value reference = hs_jfr_get(jfr->schema, object, "referrer");
    for (unsigned length = 0; reference.type && length < LONGEST_PATH; length++) {
        if ((int32_t)hs_jfr_integer(jfr->schema, reference, "skip") > 0) {
            hs_string gap;
            HS_TRY(hs_intern_text(jfr->store, HS_ELLIPSIS, &gap));
            HS_TRY(hs_jfr_label_text(jfr, "holder", gap));
        }
        HS_TRY(label_holder(jfr, reference));
        reference = hs_jfr_get(jfr->schema, hs_jfr_get(jfr->schema, reference, "object"), "referrer");
    }
    return HS_OK;
}

static hs_status label_process(struct hs_jfr *jfr)
{
    const struct hs_jfr_run *run = &jfr->run;
    HS_TRY(hs_jfr_label_number(jfr, "jvm",
                               run->jvm_start
                                   ? hs_wrapping_add(hs_wrapping_multiply(run->jvm_start, 1 << 22), run->pid)
                                   : run->upid));
    HS_TRY(hs_jfr_label_number(jfr, "pid", run->pid));
    return hs_jfr_label_text(jfr, "process", run->name);
}

static hs_status label_object(struct hs_jfr *jfr, struct hs_jfr_value event, struct hs_jfr_value object)
{
    struct hs_jfr_schema *schema = jfr->schema;
    const int64_t ts = hs_jfr_time(&jfr->chunk, hs_jfr_integer(schema, event, "startTime"));
    const int64_t birth = hs_jfr_time(&jfr->chunk, hs_jfr_integer(schema, event, "allocationTime"));
    const int64_t size = hs_jfr_integer(schema, event, "objectSize");
    const int32_t length = (int32_t)hs_jfr_integer(schema, event, "arrayElements");
    hs_string name;
    HS_TRY(hs_jfr_class_name(jfr, hs_jfr_get(schema, object, "type"), &name));
    HS_TRY(hs_jfr_label_text(jfr, "class", name));
    HS_TRY(hs_jfr_label_number(jfr, "ts", ts));
    HS_TRY(hs_jfr_label_number(jfr, "age", hs_wrapping_subtract(ts, birth)));
    if (size > 0)
        HS_TRY(hs_jfr_label_number(jfr, "size", size));
    if (name && hs_ends_with(hs_string_bytes(jfr->store, name), "[]") && length >= 0)
        HS_TRY(hs_jfr_label_number(jfr, "length", length));
    return label_field(jfr, "thread", hs_jfr_get(schema, event, "eventThread"), "javaName");
}

hs_status hs_jfr_read_old_object(struct hs_jfr *jfr, struct hs_jfr_value event)
{
    struct hs_store *store = jfr->store;
    /* The JVM ends a chunk whenever it has written its samples. */
    if (jfr->old_objects == HS_NONE) {
        jfr->old_objects = store->aggregates.profiles.count;
        HS_TRY(hs_add_aggregate_profile(store, "jfr", hs_text("old_objects"), hs_text("count")));
    }
    struct hs_aggregate_sample sample = {jfr->old_objects, .value = 1};
    HS_TRY(hs_jfr_stack(jfr, event, &sample.callsite));
    HS_TRY(HS_PUSH(&store->pool, &store->aggregates.samples, sample));
    const struct hs_jfr_value object = hs_jfr_get(jfr->schema, event, "object");
    const struct hs_jfr_value root = hs_jfr_get(jfr->schema, event, "root");
    HS_TRY(label_process(jfr));
    HS_TRY(label_object(jfr, event, object));
    HS_TRY(label_field(jfr, "root_system", root, "system"));
    HS_TRY(label_field(jfr, "root_type", root, "type"));
    HS_TRY(label_field(jfr, "root_description", root, "description"));
    return label_path(jfr, object);
}
