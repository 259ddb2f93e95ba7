/* Writes dumps as collapsed stacks, the input of flamegraph.pl, inferno and speedscope. */
#include <inttypes.h>
#include <locale.h>
#include <stdio.h>

#include "base/text.h"
#include "export/name_tree.h"

/* Where several processes or heaps share the output, each gets a frame of its own above its stacks. */
static hs_status add_dumps(struct hs_name_tree *tree, struct hs_export *export,
                           const struct hs_dump_choice *choice)
{
    const struct hs_chosen_dump *first = choice->dumps.at;
    const struct hs_chosen_dump *end = first + choice->dumps.count;
    bool has_several_processes = false;
    bool has_several_heaps = false;
    for (const struct hs_chosen_dump *dump = first; dump < end; dump++) {
        if (choice->options.count && dump->lacks_counts)
            return hs_export_fail(export, HS_MISUSE,
                                  "the profile has only bytes, so --count has nothing to write");
        has_several_processes |= choice->kind != HS_DUMP_AGGREGATE && dump->upid != first->upid;
        has_several_heaps |= !hs_equal(dump->heap, first->heap);
    }
    struct hs_buffer name = hs_buffer_new(tree->pool);
    for (const struct hs_chosen_dump *dump = first; dump < end; dump++) {
        if (!dump->is_last)
            continue;
        uint32_t root = HS_NONE;
        if (has_several_processes) {
            hs_buffer_add(hs_buffer_reset(&name), dump->process.size ? dump->process : hs_text("process"));
            hs_buffer_format(&name, " (pid %" PRId64 ")", dump->pid);
            HS_TRY(name.status);
            HS_TRY(hs_name_tree_descend(tree, &root, hs_buffer_bytes(&name)));
        }
        if (has_several_heaps)
            HS_TRY(hs_name_tree_descend(tree, &root, dump->heap));
        HS_TRY(hs_name_tree_add(tree, root, export, choice, dump));
    }
    return HS_OK;
}

/* The format has no escapes. Each name, with the semicolon that follows it, is made safe only once. */
struct labels {
    struct hs_buffer text;
    uint32_t *ends; /* By hs_string. */
};

static hs_status make_labels(const struct hs_name_tree *tree, struct labels *labels)
{
    struct hs_buffer *text = &labels->text;
    *text = hs_buffer_new(tree->pool);
    labels->ends = hs_alloc(tree->pool, tree->names.entries.count + (size_t)1, sizeof *labels->ends);
    if (!labels->ends)
        return HS_NOMEM;
    for (hs_string id = 1; id <= tree->names.entries.count; id++) {
        hs_text_add_visible(text, hs_strings_get(&tree->names, id));
        hs_buffer_add_char(text, ';');
        HS_TRY(text->status);
        labels->ends[id] = text->bytes.count;
        uint8_t *start = text->bytes.at + labels->ends[id - 1];
        const uint8_t *end = &HS_LAST(&text->bytes);
        for (uint8_t *semicolon = start; (semicolon = memchr(semicolon, ';', (size_t)(end - semicolon)));)
            *semicolon = ':';
        if (*start == '#') /* It would start a comment. */
            *start = '_';
    }
    return HS_OK;
}

/* `value` is positive. A host program's locale plays no part. */
static hs_status add_value(struct hs_buffer *out, double value)
{
    if (value < 0x1p53 && value == (double)(int64_t)value) {
        hs_buffer_add_integer(out, (int64_t)value);
        return HS_OK;
    }
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return HS_NOMEM;
    locale_t previous = uselocale(plain);
    hs_buffer_format(out, "%.16g", value);
    uselocale(previous);
    freelocale(plain);
    return HS_OK;
}

static hs_status add_line(struct hs_buffer *out, const struct hs_name_node *nodes,
                          const struct labels *labels, uint32_t leaf, double value)
{
    size_t size = 0;
    for (uint32_t at = leaf; at != HS_NONE; at = nodes[at].parent)
        size += labels->ends[nodes[at].name] - labels->ends[nodes[at].name - 1];
    HS_TRY(HS_RESERVE(out->pool, &out->bytes, size));
    out->bytes.count += (uint32_t)size;
    uint8_t *end = out->bytes.at + out->bytes.count;
    const uint8_t *text = hs_buffer_bytes(&labels->text).data;
    for (uint32_t at = leaf; at != HS_NONE; at = nodes[at].parent) {
        size_t start = labels->ends[nodes[at].name - 1];
        size_t label_size = labels->ends[nodes[at].name] - start;
        end -= label_size;
        memcpy(end, text + start, label_size);
    }
    HS_LAST(&out->bytes) = ' ';
    HS_TRY(add_value(out, value));
    hs_buffer_add_char(out, '\n');
    return out->status;
}

static hs_status write_lines(struct hs_export *export, const struct hs_name_tree *tree, bool is_count)
{
    struct labels labels;
    HS_TRY(make_labels(tree, &labels));
    bool has_lines = false;
    uint32_t negative = 0;
    for (uint32_t node = 0; node < tree->nodes.count; node++) {
        double value = is_count ? tree->nodes.at[node].count : tree->nodes.at[node].size;
        negative += value < 0;
        if (value > 0) {
            has_lines = true;
            HS_TRY(add_line(&export->out, tree->nodes.at, &labels, node, value));
            HS_TRY(hs_export_drain(export));
        }
    }
    if (negative) {
        char warning[sizeof "4294967295 stacks with a negative value are left out"];
        snprintf(warning, sizeof warning, "%" PRIu32 " stacks with a negative value are left out", negative);
        hs_export_warn(export, warning);
    }
    if (!has_lines)
        hs_export_warn(export, "no stack has a value above 0; --total also counts what was freed");
    return HS_OK;
}

static hs_status write_collapsed(struct hs_export *export, const void *options)
{
    struct hs_dump_choice choice;
    HS_TRY(hs_choose_exported(export, options, &choice));
    if (!choice.dumps.count)
        return hs_export_fail(export, HS_MISUSE, "no dump matches");
    struct hs_name_tree tree = {.pool = &export->pool};
    HS_TRY(add_dumps(&tree, export, &choice));
    return write_lines(export, &tree, choice.options.count);
}

heapsql_status heapsql_export_collapsed(heapsql *h, const struct heapsql_export_options *options,
                                        const struct heapsql_output *output)
{
    return hs_export_run(h, write_collapsed, options, output);
}
