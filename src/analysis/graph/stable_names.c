#include "analysis/graph/stable_names.h"

/* The length of `prefix` and the digits after it, if they are the whole next part of a name. Otherwise 0. */
static size_t number_length(struct hs_bytes text, const char *prefix, const char *digits)
{
    if (!hs_starts_with(text, prefix))
        return 0;
    size_t end = strlen(prefix);
    while (end < text.size && text.data[end] && strchr(digits, text.data[end]))
        end++;
    bool ends_part = end == text.size || strchr("+/.>[", text.data[end]);
    return end > strlen(prefix) && ends_part ? end : 0;
}

/* The length of the serial number or address that `rest` starts with. A dump has `+` where a stack trace has
 * `/`, which reads as `.` once packages are dotted. JDK 8 has a decimal hash in place of the address. */
static size_t noise_length(struct hs_bytes kept, struct hs_bytes rest)
{
    if (!rest.data[0] || !strchr("$+/.", rest.data[0]))
        return 0;
    size_t length = rest.data[0] == '$' ? 0 : number_length(hs_skip(rest, 1), "0x", "0123456789abcdefABCDEF");
    if (!length && hs_ends_with(kept, "$$Lambda"))
        length = number_length(hs_skip(rest, 1), "", "0123456789");
    return length ? length + 1 : 0;
}

static hs_status stabilize(struct hs_store *store, hs_string *name)
{
    struct hs_bytes rest = hs_string_bytes(store, *name);
    if (!hs_contains(rest, "0x") && !hs_contains(rest, "$$Lambda"))
        return HS_OK;
    struct hs_pool pool = hs_pool_new(store->pool.env);
    struct hs_buffer kept = hs_buffer_new(&pool);
    while (rest.size) {
        size_t noise = noise_length(hs_buffer_bytes(&kept), rest);
        if (!noise)
            hs_buffer_add(&kept, hs_head(rest, 1));
        rest = hs_skip(rest, HS_MAX(noise, 1));
    }
    hs_status status = hs_intern_buffer(store, &kept, name);
    hs_pool_clear(&pool);
    return status;
}

static hs_status stabilize_fields(struct hs_derivation derivation, struct hs_stable_names *names)
{
    const struct hs_graph *graph = &derivation.store->graph;
    struct hs_bits seen = {0};
    for (uint32_t row = 0; row < graph->fields.count; row++) {
        hs_string name = hs_field_display_name(graph->fields.at[row]);
        hs_string stable = name;
        if (hs_is_element_name(name) || hs_bits_has(&seen, name))
            continue;
        HS_TRY(hs_bits_add(derivation.scratch, &seen, name));
        HS_TRY(stabilize(derivation.store, &stable));
        if (stable != name)
            HS_TRY(hs_map_put(derivation.kept, &names->fields, name, stable));
    }
    return HS_OK;
}

static hs_status compute(struct hs_derivation derivation, void *result)
{
    struct hs_stable_names *names = result;
    const struct hs_graph *graph = &derivation.store->graph;
    struct hs_map by_name = {0};
    bool has_hidden_class = false;
    names->class_count = graph->classes.count;
    HS_ALLOC_OR_RETURN(derivation.kept, names->names, graph->classes.count);
    HS_ALLOC_OR_RETURN(derivation.kept, names->namesakes, graph->classes.count);
    for (uint32_t row = 0; row < graph->classes.count; row++) {
        names->names[row] = hs_class_display_name(&graph->classes.at[row]);
        HS_TRY(stabilize(derivation.store, &names->names[row]));
        has_hidden_class |= names->names[row] != hs_class_display_name(&graph->classes.at[row]);
        if (hs_map_get(&by_name, names->names[row]) == HS_NONE)
            HS_TRY(hs_map_put(derivation.scratch, &by_name, names->names[row], row));
        names->namesakes[row] = hs_map_get(&by_name, names->names[row]);
    }
    return has_hidden_class ? stabilize_fields(derivation, names) : HS_OK;
}

static void list_arrays(struct hs_image *image, void *result)
{
    struct hs_stable_names *names = result;
    HS_IMAGE_ITEMS(image, names->names, names->class_count);
    HS_IMAGE_ITEMS(image, names->namesakes, names->class_count);
    hs_image_map(image, &names->fields);
}

const struct hs_derived_kind hs_stable_names_kind = {sizeof(struct hs_stable_names), compute, "stable_names",
                                                     HS_SHARED, list_arrays};

hs_string hs_stable_field_name(const struct hs_graph *graph, const struct hs_stable_names *names,
                               uint32_t owner, hs_string field_name)
{
    bool is_hidden =
        hs_stable_class_name(graph, names, owner) != hs_class_display_name(hs_class_of(graph, owner));
    hs_string stable = is_hidden ? hs_map_get(&names->fields, field_name) : HS_NONE;
    return stable == HS_NONE ? field_name : stable;
}
