/* R8 also takes single quotes and bare keys, and its manual writes them, so a JSON library would not do. */
#include "symbols/mapping_comments.h"

#include "base/lines.h"

#define R8 "com.android.tools.r8."

enum { DEEPEST_MERGE = 8 };

static size_t quoted_size(struct hs_bytes text)
{
    size_t size = 1;
    while (size < text.size && text.data[size] != text.data[0])
        size += text.data[size] == '\\' ? 2 : 1;
    return size + 1;
}

/* Passes the next key or value, and gives it without its quotes or brackets. */
static struct hs_bytes take_item(struct hs_bytes *text)
{
    size_t size = 0;
    for (size_t depth = 0; size < text->size && (depth || !strchr(",:}]", text->data[size]));) {
        uint8_t byte = text->data[size];
        depth += byte == '{' || byte == '[';
        depth -= byte == '}' || byte == ']';
        size += byte == '"' || byte == '\'' ? quoted_size(hs_skip(*text, size)) : 1;
    }
    struct hs_bytes item = hs_trim(hs_head(*text, size));
    *text = hs_skip(*text, size + 1);
    bool is_enclosed = item.size >= 2 && strchr("\"'{[", item.data[0]);
    return is_enclosed ? hs_bytes_at(item.data + 1, item.size - 2) : item;
}

static struct hs_bytes value_of(struct hs_bytes object, const char *key)
{
    while (object.size) {
        bool is_wanted = hs_equal(take_item(&object), hs_text(key));
        struct hs_bytes value = take_item(&object);
        if (is_wanted)
            return value;
    }
    return HS_ABSENT;
}

/* The keys of merged classes have two spellings. */
static struct hs_bytes value_of_either(struct hs_bytes object, const char *key, const char *other_key)
{
    struct hs_bytes value = value_of(object, key);
    return value.data ? value : value_of(object, other_key);
}

static hs_status read_outline_calls(struct hs_pool *pool, struct mapped_class *class,
                                    struct hs_bytes positions)
{
    uint32_t first = class->outline_calls.count;
    while (positions.size) {
        struct hs_bytes key = take_item(&positions);
        struct hs_bytes value = take_item(&positions);
        int64_t outline_line;
        int64_t line;
        if (hs_take_decimal(&key, &outline_line) && hs_take_decimal(&value, &line))
            HS_TRY(HS_PUSH(pool, &class->outline_calls,
                           (struct hs_outline_call){(uint32_t)outline_line, (uint32_t)line}));
    }
    HS_LAST(&class->methods).outline_calls = (struct hs_range){first, class->outline_calls.count};
    return HS_OK;
}

static struct hs_class_id class_id_of(struct hs_bytes field, struct hs_bytes value)
{
    struct hs_class_id id = {field};
    id.value.present = hs_take_decimal(&value, &id.value.value);
    return id;
}

/* An entry may itself be a merge of classes, which a further field tells apart. */
static hs_status read_merged_classes(struct hs_pool *pool, struct mapped_class *class, struct hs_bytes object)
{
    struct hs_bytes lists[DEEPEST_MERGE];
    struct hs_class_id ids[DEEPEST_MERGE];
    uint32_t depth = 0;
    for (;;) {
        struct hs_bytes list = value_of_either(object, "mergedClasses", "merged_classes");
        struct hs_bytes name = value_of(object, "name");
        if (list.size && depth < DEEPEST_MERGE) {
            lists[depth] = list;
            ids[depth++].field = value_of_either(object, "classIdField", "class_id_field");
        } else if (depth && name.size) {
            struct merged_class merged = {name, {class->ids.count, class->ids.count + depth}};
            HS_TRY(HS_APPEND(pool, &class->ids, ids, depth));
            HS_TRY(HS_PUSH(pool, &class->merged, merged));
        }
        while (depth && !lists[depth - 1].size)
            depth--;
        if (!depth)
            return HS_OK;
        object = take_item(&lists[depth - 1]);
        ids[depth - 1] = class_id_of(ids[depth - 1].field, value_of_either(object, "classId", "class_id"));
    }
}

/* Each key is a field's name and its type. */
static hs_status read_own_ids(struct hs_pool *pool, struct mapped_class *class, struct hs_bytes values)
{
    class->is_part = true;
    while (values.size) {
        struct hs_bytes field = hs_before(take_item(&values), " ");
        HS_TRY(HS_PUSH(pool, &class->ids, class_id_of(field, take_item(&values))));
    }
    return HS_OK;
}

hs_status hs_mapping_read_comment(struct hs_pool *pool, struct mapped_class *class, bool follows_method,
                                  struct hs_bytes line)
{
    if (!hs_take_literal(&line, "#") || !hs_take_literal(&line, "{"))
        return HS_OK;
    struct hs_bytes id = value_of(line, "id");
    if (hs_equal(id, hs_text("sourceFile")))
        class->source_file = value_of(line, "fileName");
    if (hs_equal(id, hs_text(R8 "mergedClasses")))
        return read_merged_classes(pool, class, line);
    if (hs_equal(id, hs_text(R8 "mergedClassId")))
        return read_own_ids(pool, class, value_of(line, "value"));
    if (!follows_method)
        return HS_OK;
    HS_LAST(&class->methods).is_synthesized |= hs_equal(id, hs_text(R8 "synthesized"));
    HS_LAST(&class->methods).is_outline |= hs_equal(id, hs_text(R8 "outline"));
    return hs_equal(id, hs_text(R8 "outlineCallsite"))
               ? read_outline_calls(pool, class, value_of(line, "positions"))
               : HS_OK;
}
