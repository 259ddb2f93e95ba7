/* Dumps that lack the contents of their arrays. Tools strip them to save space or to keep secrets, and
 * HotSpot cuts an array that does not fit in a record. */
#include "importers/hprof/redaction.h"
#include "importers/hprof/state.h"

enum { FEWEST_BLANK_STRINGS = 10, SAMPLED_BYTES = 16 };

/* Tools overwrite text with zeros or with question marks. */
static bool is_blank(const struct hs_values *values, struct hs_elements text)
{
    uint8_t start[SAMPLED_BYTES];
    size_t size = (size_t)HS_MIN(hs_elements_size(text), sizeof start);
    hs_read_elements(values, text, 0, start, size);
    for (size_t i = 0; i < size; i++)
        if (start[i] && start[i] != '?')
            return false;
    return true;
}

/* Every runtime has strings of its own, so in a sound dump this ends at one of the first. */
static bool are_all_strings_blank(const struct hs_hprof_dump *dump)
{
    const struct hs_graph *graph = &dump->store->graph;
    uint32_t count = 0;
    for (uint32_t object = dump->first_object; object < hs_object_count(graph); object++) {
        if (!(hs_class_of(graph, object)->traits & HS_CLASS_STRING))
            continue;
        struct hs_elements text = hs_string_text(graph, object).elements;
        if (!is_blank(&graph->values, text))
            return false;
        count += text.count > 0;
    }
    return count >= FEWEST_BLANK_STRINGS;
}

hs_status hs_report_redaction(const struct hs_hprof_dump *dump)
{
    const struct hs_definitions *strings = &dump->section->definitions[HS_STRINGS];
    if (!strings->list.count || !hs_equal(strings->list.at[0].body, hs_text(HS_REDACTION_MARK)))
        return HS_OK;
    struct hs_values *values = &dump->store->graph.values;
    for (uint32_t run = values->runs.count;
         run > 0 && values->runs.at[run - 1].first_object >= dump->first_object; run--)
        values->runs.at[run - 1].lacks_array_data = values->runs.at[run - 1].is_redacted = true;
    if (++*hs_stat(dump->store, HS_STAT_HPROF_REDACTED) > 1)
        return HS_OK;
    return hs_warn(dump->store, HS_STAT_HPROF_REDACTED, HS_NULL,
                   "the dump is redacted; sizes and references are right, but it has no text or values");
}

hs_status hs_report_stripping(const struct hs_hprof_dump *dump)
{
    struct hs_store *store = dump->store;
    if (dump->cut_arrays) {
        *hs_stat(store, HS_STAT_HPROF_TRUNCATED_ARRAYS) += dump->cut_arrays;
        HS_TRY(
            hs_warn(store, HS_STAT_HPROF_TRUNCATED_ARRAYS, HS_NULL,
                    "the JVM cut %u of the arrays to fit 4 GiB, so their sizes are too small and their last "
                    "elements are missing",
                    dump->cut_arrays));
    }
    if (dump->stripped_arrays) {
        *hs_stat(store, HS_STAT_HPROF_STRIPPED_ARRAYS) += dump->stripped_arrays;
        return hs_warn(store, HS_STAT_HPROF_STRIPPED_ARRAYS, HS_NULL,
                       "the contents of %u of the arrays were stripped%s; their sizes are right",
                       dump->stripped_arrays, dump->file.lacks_array_data ? ", as KOOM does" : "");
    }
    bool is_blanked = are_all_strings_blank(dump);
    HS_TRY(hs_take_read_failure(store->graph.values.files));
    if (!is_blanked)
        return HS_OK;
    hs_count(store, HS_STAT_HPROF_BLANKED_ARRAYS);
    return hs_warn(store, HS_STAT_HPROF_BLANKED_ARRAYS, HS_NULL,
                   "every string is blank, so the arrays were stripped and refilled; sizes are right, but "
                   "values and duplicates are not");
}
