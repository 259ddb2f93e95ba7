/* The lines of a mapping, apart from # comments, in which R8 keeps its metadata:
 *
 *     com.example.Cache -> a.b:                               a class
 *         java.util.Map entries -> c                          a field
 *         [1:3:]void put(java.lang.Object)[:40[:42]] -> d     a method, with its lines after and before
 *
 * A class is told by its final colon and not by its indentation, which does not always survive copying. */
#include "symbols/mapping.h"

#include "base/dict.h"
#include "base/lines.h"
#include "symbols/packet.h"

#include <stdlib.h>

enum { MAPPING_PACKAGE = 1, MAPPING_CLASS = 3 };
enum { OBFUSCATED_NAME = 1, ORIGINAL_NAME }; /* Of a class or a member. */
enum { CLASS_FIELD = 3, CLASS_METHOD };
enum { METHOD_FIRST_LINE = 3, METHOD_LAST_LINE, METHOD_SOURCE_LINE };
enum { LONGEST_QUOTE = 60 };
enum { FULL_PACKET = 250 << 20 }; /* Readers refuse one past 256 MiB. */

struct renaming {
    struct hs_bytes original, obfuscated;
};

struct parser {
    struct hs_pool pool;
    struct hs_buffer *trace;
    struct hs_bytes package;
    struct hs_lines lines;
    struct hs_bytes line;
    HS_ARRAY(struct renaming) classes; /* The last is the current one. */
    struct hs_dict class_numbers;      /* By obfuscated name. */
    HS_ARRAY(struct renaming) fields;  /* Of the current class. */
    struct hs_buffer mapping, class, member, name;
};

static hs_status refuse(const struct parser *parser, const char *why)
{
    struct hs_bytes quote = hs_head(parser->line, LONGEST_QUOTE);
    return hs_fail(parser->pool.env, HS_FORMAT, "line %zu %s: %.*s%s", parser->lines.number, why,
                   (int)quote.size, (const char *)quote.data, quote.size < parser->line.size ? "..." : "");
}

static hs_status refuse_syntax(const struct parser *parser)
{
    if (!parser->classes.count)
        return refuse(parser,
                      "is not a class of an R8 or ProGuard mapping, such as 'com.example.Name -> a.b:'");
    return refuse(parser, parser->lines.has_ending ? "is not a class, a field or a method"
                                                   : "is incomplete, so the file may be cut off");
}

static struct hs_buffer *start_message(struct hs_buffer *message, struct renaming names)
{
    hs_wire_add_bytes(hs_buffer_reset(message), OBFUSCATED_NAME, names.obfuscated);
    hs_wire_add_bytes(message, ORIGINAL_NAME, names.original);
    return message;
}

/* A member that was moved or inlined from another class already has that class in its name. */
static void add_qualified(struct parser *parser, struct hs_bytes member)
{
    if (!hs_contains(member, ".")) {
        hs_buffer_add(&parser->name, HS_LAST(&parser->classes).original);
        hs_buffer_add_text(&parser->name, ".");
    }
    hs_buffer_add(&parser->name, member);
}

static int compare_fields(const void *left, const void *right)
{
    const struct renaming *a = left;
    const struct renaming *b = right;
    int order = hs_compare(a->obfuscated, b->obfuscated);
    return order ? order : hs_compare(a->original, b->original);
}

/* Fields of different types may share an obfuscated name. A trace does not tell them apart, so it gets all.
 */
static hs_status write_field(struct parser *parser, const struct renaming *fields, uint32_t count)
{
    struct renaming names = fields[0];
    if (!hs_equal(names.original, fields[count - 1].original)) {
        hs_buffer_reset(&parser->name);
        for (uint32_t i = 0; i < count; i++) {
            if (i > 0 && hs_equal(fields[i].original, fields[i - 1].original))
                continue;
            hs_buffer_add_text(&parser->name, i > 0 ? " | " : "");
            add_qualified(parser, fields[i].original);
        }
        HS_TRY(parser->name.status);
        names.original = hs_buffer_bytes(&parser->name);
    }
    hs_wire_add_nested(&parser->class, CLASS_FIELD, start_message(&parser->member, names));
    return parser->class.status;
}

static hs_status end_packet(struct parser *parser)
{
    hs_wire_add_bytes(&parser->mapping, MAPPING_PACKAGE, parser->package);
    HS_TRY(packet_append(parser->trace, PACKET_DEOBFUSCATION_MAPPING, &parser->mapping));
    hs_buffer_reset(&parser->mapping);
    return HS_OK;
}

static hs_status end_class(struct parser *parser)
{
    if (!parser->classes.count)
        return HS_OK;
    struct renaming *fields = parser->fields.at;
    uint32_t count = parser->fields.count;
    if (count)
        qsort(fields, count, sizeof *fields, compare_fields);
    for (struct hs_range same = {0, 0}; same.begin < count; same.begin = same.end) {
        while (same.end < count && hs_equal(fields[same.end].obfuscated, fields[same.begin].obfuscated))
            same.end++;
        HS_TRY(write_field(parser, fields + same.begin, same.end - same.begin));
    }
    parser->fields.count = 0;
    if ((uint64_t)parser->mapping.bytes.count + parser->class.bytes.count > FULL_PACKET)
        HS_TRY(end_packet(parser));
    hs_wire_add_nested(&parser->mapping, MAPPING_CLASS, &parser->class);
    return parser->mapping.status;
}

static hs_status read_class(struct parser *parser, struct renaming names)
{
    HS_TRY(end_class(parser));
    uint32_t *number;
    HS_TRY(hs_dict_slot(&parser->pool, &parser->class_numbers, names.obfuscated, &number));
    if (*number != HS_NONE && !hs_equal(parser->classes.at[*number].original, names.original))
        return refuse(parser, "gives a class the name of an earlier one, as if two builds were mixed");
    *number = parser->classes.count;
    start_message(&parser->class, names);
    return HS_PUSH(&parser->pool, &parser->classes, names);
}

/* -1 if no number stands there. */
static int64_t take_line_number(struct hs_bytes *text)
{
    int64_t number;
    struct hs_bytes rest = *text;
    if (!hs_take_decimal(&rest, &number) || number < 0 || number > UINT32_MAX)
        return -1;
    *text = rest;
    return number;
}

/* Reads "N:", or changes nothing and returns `otherwise`. */
static int64_t take_leading_line(struct hs_bytes *text, int64_t otherwise)
{
    struct hs_bytes rest = *text;
    int64_t number = take_line_number(&rest);
    if (number < 0 || !hs_take_literal(&rest, ":"))
        return otherwise;
    *text = rest;
    return number;
}

/* The name is all that follows the type, since Kotlin allows spaces in it. */
static hs_status read_member(struct parser *parser, struct renaming names)
{
    struct hs_bytes rest = names.original;
    int64_t first_line = take_leading_line(&rest, -1);
    int64_t last_line = take_leading_line(&rest, first_line);
    hs_take_word(&rest);
    names.original = hs_trim(hs_before(rest, "("));
    if (!parser->classes.count || !names.original.size || hs_contains(rest, "(") != hs_contains(rest, ")"))
        return refuse_syntax(parser);
    if (!hs_contains(rest, "("))
        return HS_PUSH(&parser->pool, &parser->fields, names);

    struct hs_buffer *method = start_message(&parser->member, names);
    if (first_line >= 0) {
        hs_wire_add_integer(method, METHOD_FIRST_LINE, (uint64_t)first_line);
        hs_wire_add_integer(method, METHOD_LAST_LINE, (uint64_t)last_line);
    }
    rest = hs_after_last(rest, ')');
    int64_t source_line = hs_take_literal(&rest, ":") ? take_line_number(&rest) : -1;
    if (source_line >= 0)
        hs_wire_add_integer(method, METHOD_SOURCE_LINE, (uint64_t)source_line);
    hs_wire_add_nested(&parser->class, CLASS_METHOD, method);
    return parser->class.status;
}

enum line_kind { LINE_UNKNOWN, LINE_CLASS, LINE_MEMBER };

static enum line_kind split_line(struct hs_bytes line, struct renaming *names)
{
    struct hs_bytes after = hs_after(line, "->");
    bool is_class = hs_ends_with(after, ":");
    *names =
        (struct renaming){hs_trim(hs_before(line, "->")), hs_trim(hs_head(after, after.size - is_class))};
    if (!names->original.size || !names->obfuscated.size || hs_contains(after, "->"))
        return LINE_UNKNOWN;
    return is_class ? LINE_CLASS : LINE_MEMBER;
}

static hs_status read_line(struct parser *parser)
{
    struct renaming names;
    enum line_kind kind = split_line(parser->line, &names);
    if (kind == LINE_UNKNOWN)
        return refuse_syntax(parser);
    return kind == LINE_CLASS ? read_class(parser, names) : read_member(parser, names);
}

static hs_status decode(struct hs_pool *pool, struct hs_bytes *text)
{
    if (!hs_is_utf16(*text))
        return HS_OK;
    char *room = hs_realloc(pool, NULL, text->size / 2, 3);
    if (!room)
        return HS_NOMEM;
    return hs_convert_utf16(text, room, text->size / 2 * 3)
               ? hs_fail(pool->env, HS_FORMAT, "its UTF-16 text is cut off or damaged")
               : HS_OK;
}

static hs_status parse(struct parser *parser, struct hs_bytes text)
{
    struct hs_env *env = parser->pool.env;
    if (text.size > LARGEST_MAPPING)
        return hs_fail(env, HS_LIMIT, "it is past the limit of %d MiB", LARGEST_MAPPING >> 20);
    HS_TRY(decode(&parser->pool, &text));
    if (!text.size)
        return hs_fail(env, HS_FORMAT, "it is empty");
    if (memchr(text.data, '\0', text.size))
        return hs_fail(env, HS_FORMAT, "it is not text, as the mapping.txt of R8 or ProGuard is");
    parser->lines.text = text;
    while (hs_next_content(&parser->lines, &parser->line))
        HS_TRY(read_line(parser));
    HS_TRY(end_class(parser));
    return end_packet(parser);
}

bool mapping_begins(struct hs_bytes start)
{
    char room[MAPPING_START_SIZE / 2 * 3];
    struct hs_lines lines = {.text = hs_head(start, MAPPING_START_SIZE)};
    if (hs_is_utf16(lines.text))
        hs_convert_utf16(&lines.text, room, sizeof room);
    struct hs_bytes line;
    struct renaming names;
    return hs_next_content(&lines, &line) && split_line(line, &names) == LINE_CLASS &&
           !memchr(lines.text.data, '\0', lines.text.size);
}

hs_status mapping_append_packets(struct hs_buffer *trace, struct hs_bytes text, struct hs_bytes package)
{
    struct parser parser = {.pool = hs_pool_new(trace->pool->env), .trace = trace, .package = package};
    parser.mapping = parser.class = parser.member = parser.name = hs_buffer_new(&parser.pool);
    uint32_t size_before = trace->bytes.count;
    hs_status status = parse(&parser, text);
    if (status != HS_OK)
        trace->bytes.count = size_before;
    hs_pool_clear(&parser.pool);
    return status;
}
