#include "shell/export/collapsed.h"

#include "host/console.h"
#include "host/text.h"
#include "shell/export/name_tree.h"

#include <inttypes.h>
#include <stdlib.h>

enum { FLUSH_SIZE = 256 << 10 };

/* Where several processes or heaps share the output, each gets a frame of its own above its stacks. */
static bool add_dumps(struct name_tree *tree, heapsql *handle, const struct dumps *dumps, bool is_total)
{
    bool has_several_processes = false;
    bool has_several_heaps = false;
    for (size_t i = 0; i < dumps->count; i++) {
        has_several_processes |=
            dumps->kind != DUMP_AGGREGATE && dumps->items[i].upid != dumps->items[0].upid;
        has_several_heaps |= strcmp(dumps->items[i].heap, dumps->items[0].heap) != 0;
    }
    for (const struct dump *dump = dumps->items; dump < dumps->items + dumps->count; dump++) {
        if (!dump->is_last)
            continue;
        uint32_t root = HS_NONE;
        if (has_several_processes) {
            struct buffer name = {0};
            buffer_printf(&name, "%s (pid %" PRId64 ")", *dump->process ? dump->process : "process",
                          dump->pid);
            root = name_tree_child(tree, root, buffer_string(&name));
            buffer_free(&name);
        }
        if (has_several_heaps)
            root = name_tree_child(tree, root, dump->heap);
        if (!name_tree_add(tree, root, handle, dumps->kind, dump, is_total))
            return false;
    }
    return true;
}

/* The format has no escapes. Each name, with the semicolon that follows it, is made safe only once. */
struct labels {
    struct buffer text;
    size_t *ends; /* By hs_string. */
};

static struct labels make_labels(const struct hs_strings *names)
{
    struct labels labels = {.ends = allocated(calloc(names->entries.count + (size_t)1, sizeof *labels.ends))};
    buffer_reserve(&labels.text, names->entries.count);
    for (hs_string id = 1; id <= names->entries.count; id++) {
        struct hs_bytes name = hs_strings_get(names, id);
        text_append_visible(&labels.text, (const char *)name.data, name.size);
        char *start = buffer_string(&labels.text) + labels.ends[id - 1];
        for (char *semicolon = start; (semicolon = strchr(semicolon, ';'));)
            *semicolon = ':';
        if (*start == '#') /* It would start a comment. */
            *start = '_';
        buffer_append_char(&labels.text, ';');
        labels.ends[id] = labels.text.size;
    }
    return labels;
}

static void append_line(struct buffer *out, const struct name_tree *tree, const struct labels *labels,
                        uint32_t leaf, double value)
{
    const struct name_node *nodes = tree->nodes.at;
    size_t size = 0;
    for (uint32_t at = leaf; at != HS_NONE; at = nodes[at].parent)
        size += labels->ends[nodes[at].name] - labels->ends[nodes[at].name - 1];
    char *end = buffer_reserve(out, size) + size;
    end[-1] = ' ';
    for (uint32_t at = leaf; at != HS_NONE; at = nodes[at].parent) {
        size_t start = labels->ends[nodes[at].name - 1];
        size_t label_size = labels->ends[nodes[at].name] - start;
        end -= label_size;
        memcpy(end, labels->text.data + start, label_size - (at == leaf));
    }
    out->size += size;
    buffer_printf(out, "%.16g\n", value);
}

static bool write_lines(struct output_file *file, const struct name_tree *tree, bool is_count,
                        const char *trace_name)
{
    struct labels labels = make_labels(&tree->names);
    struct buffer out = {0};
    size_t written = 0;
    size_t negative = 0;
    bool succeeded = true;
    for (uint32_t node = 0; succeeded && node < tree->nodes.count; node++) {
        double value = is_count ? tree->nodes.at[node].count : tree->nodes.at[node].size;
        negative += value < 0;
        written += value > 0;
        if (value > 0)
            append_line(&out, tree, &labels, node, value);
        if (out.size >= FLUSH_SIZE || node + 1 == tree->nodes.count) {
            succeeded = output_write(file, out.data, out.size);
            out.size = 0;
        }
    }
    if (succeeded && negative)
        console_report("%s: warning: %zu stacks with a negative value are left out", trace_name, negative);
    if (succeeded && !written)
        console_report("%s: warning: no stack has a value above 0; --total also counts what was freed",
                       trace_name);
    buffer_free(&out);
    buffer_free(&labels.text);
    free(labels.ends);
    return succeeded;
}

bool collapsed_write(struct output_file *file, const struct trace *trace, const struct dumps *dumps,
                     struct collapsed_measure measure)
{
    if (!dumps->count) {
        console_report("%s: no dump matches", trace->name);
        return false;
    }
    for (size_t i = 0; measure.is_count && i < dumps->count; i++) {
        if (dumps->items[i].lacks_counts) {
            console_report("%s: the profile has only bytes, so --count has nothing to write", trace->name);
            return false;
        }
    }
    struct name_tree tree;
    name_tree_open(&tree);
    bool succeeded = add_dumps(&tree, trace->handle, dumps, measure.is_total) &&
                     write_lines(file, &tree, measure.is_count, trace->name);
    name_tree_close(&tree);
    return succeeded;
}
