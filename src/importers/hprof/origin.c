/* A dump does not name its process. But a few values in it are set once, and differ from run to run. */
#include "importers/hprof/state.h"

static const struct {
    const char *class_name, *field;
} constants[] = {
    {"java.util.ImmutableCollections", "SALT"}, /* JDK 9 to 14. */
    {"java.util.ImmutableCollections", "SALT32L"},
    {"android.os.Process", "sStartElapsedRealtime"},
};

static void mark_constant(const struct hs_hprof_dump *dump, const struct hs_hprof_type *type,
                          const char *name, struct hs_origin *origin)
{
    struct hs_range statics = hs_class_of_type(dump, type->class_object_type)->value_layout;
    for (uint32_t i = statics.begin; i < statics.end; i++) {
        const struct hs_value_field *field = &dump->store->graph.values.fields.at[i];
        if (hs_equal(hs_string_bytes(dump->store, field->name), hs_text(name)))
            hs_mark_origin(origin,
                           HS_KEY((uint64_t)hs_load_primitive(
                               hs_window_at(dump->window, type->record + field->offset), field->type)));
    }
}

/* The id that a 64-bit HotSpot gives a name is its address. That tells JDK 8's runs apart, which share no
 * archive of classes. */
static void mark_name_id(const struct hs_hprof_dump *dump, const struct hs_hprof_type *type,
                         struct hs_origin *origin)
{
    if (dump->id_size == sizeof(uint64_t))
        hs_mark_origin(origin, hs_head(hs_definition_of(&dump->section->definitions[HS_CLASSES], type->id),
                                       dump->id_size));
}

void hs_find_origin(const struct hs_hprof_dump *dump, struct hs_origin *origin)
{
    origin->has_no_pid = true;
    for (uint32_t place = 0; place < dump->types.count; place++) {
        const struct hs_hprof_type *type = &dump->types.at[place];
        if (!type->record)
            continue;
        struct hs_bytes name = hs_string_bytes(dump->store, hs_class_of_type(dump, place)->name);
        struct hs_origin part = {0};
        if (hs_equal(name, hs_text("java.lang.Thread")))
            mark_name_id(dump, type, &part);
        for (size_t i = 0; i < HS_COUNT(constants); i++)
            if (hs_equal(name, hs_text(constants[i].class_name)))
                mark_constant(dump, type, constants[i].field, &part);
        origin->mark += part.mark; /* Classes come in any order. */
    }
}
