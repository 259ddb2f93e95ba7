/* The lines of a mapping, apart from # comments, in which R8 keeps its metadata:
 *
 *     com.example.Cache -> a.b:                               a class
 *         java.util.Map entries -> c                          a field
 *         [1:3:]void put(java.lang.Object)[:40[:42]] -> d     a method, with its lines after and before
 *
 * A class is told by its final colon and not by its indentation, which does not always survive copying. */
#include "symbols/mapping.h"

#include "base/dict.h"
#include "base/encoding.h"
#include "base/lines.h"
#include "symbols/class_builder.h"
#include "symbols/mapping_comments.h"

#include <errno.h>
#include <poll.h>
#include <unistd.h>

/* Marks a class whose parts follow it as classes of their own. */
#define MERGED_PREFIX "MERGED$$CLASS$$"

enum { LONGEST_QUOTE = 60, READ_SIZE = 256 << 10 };

struct parser {
    struct hs_pool pool;
    struct hs_lines lines;
    struct hs_bytes line;
    HS_ARRAY(struct renaming) classes; /* The last is the current one. */
    struct hs_dict class_numbers;      /* By obfuscated name. */
    struct mapped_class class;
    struct hs_bytes last_merged; /* The obfuscated name of the last class with MERGED_PREFIX. */
    bool follows_method;
    struct hs_class_builder builder;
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

static hs_status end_class(struct parser *parser)
{
    struct mapped_class *class = &parser->class;
    if (!parser->classes.count)
        return HS_OK;
    if (class->is_part && parser->last_merged.size &&
        hs_equal(hs_head(class->names.obfuscated, parser->last_merged.size), parser->last_merged))
        class->names.obfuscated = parser->last_merged;
    return hs_build_class(&parser->builder, class);
}

static hs_status read_class(struct parser *parser, struct renaming names)
{
    HS_TRY(end_class(parser));
    if (hs_take_literal(&names.original, MERGED_PREFIX))
        parser->last_merged = names.obfuscated;
    uint32_t *number;
    HS_TRY(hs_dict_slot(&parser->pool, &parser->class_numbers, names.obfuscated, &number));
    if (*number != HS_NONE && !hs_equal(parser->classes.at[*number].original, names.original))
        return refuse(parser, "gives a class the name of an earlier one, as if two builds were mixed");
    *number = parser->classes.count;
    parser->follows_method = false;
    mapped_class_restart(&parser->class, names);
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
    struct mapped_method method = {.first_line = take_leading_line(&rest, -1)};
    method.last_line = take_leading_line(&rest, method.first_line);
    method.signature = hs_before(rest, ")");
    hs_take_word(&rest);
    names.original = hs_trim(hs_before(rest, "("));
    if (!parser->classes.count || !names.original.size || hs_contains(rest, "(") != hs_contains(rest, ")"))
        return refuse_syntax(parser);
    parser->follows_method = hs_contains(rest, "(");
    if (!parser->follows_method)
        return HS_PUSH(&parser->pool, &parser->class.fields, names);

    method.names = names;
    rest = hs_after_last(rest, ')');
    method.first_source_line = hs_take_literal(&rest, ":") ? take_line_number(&rest) : -1;
    method.last_source_line = hs_take_literal(&rest, ":") ? take_line_number(&rest) : -1;
    return HS_PUSH(&parser->pool, &parser->class.methods, method);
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
    if (hs_starts_with(parser->line, "#"))
        return parser->classes.count ? hs_mapping_read_comment(&parser->pool, &parser->class,
                                                               parser->follows_method, parser->line)
                                     : HS_OK;
    struct renaming names;
    enum line_kind kind = split_line(parser->line, &names);
    if (kind == LINE_UNKNOWN)
        return refuse_syntax(parser);
    return kind == LINE_CLASS ? read_class(parser, names) : read_member(parser, names);
}

static hs_status parse(struct parser *parser, struct hs_bytes text)
{
    struct hs_env *env = parser->pool.env;
    if (text.size > HS_LARGEST_MAPPING)
        return hs_fail(env, HS_LIMIT, "it is past the limit of %d MiB", HS_LARGEST_MAPPING >> 20);
    HS_TRY(hs_decode_file(&parser->pool, &text));
    if (!text.size)
        return hs_fail(env, HS_FORMAT, "it is empty");
    parser->lines.text = text;
    while (hs_next_line(&parser->lines, &parser->line))
        HS_TRY(read_line(parser));
    return end_class(parser);
}

bool hs_mapping_begins(struct hs_bytes start)
{
    char room[HS_MAPPING_START_SIZE / 2 * 3];
    struct hs_lines lines = {.text =
                                 hs_decode_start(hs_head(start, HS_MAPPING_START_SIZE), room, sizeof room)};
    struct hs_bytes line;
    struct renaming names;
    return hs_next_content(&lines, &line) && split_line(line, &names) == LINE_CLASS && !hs_is_binary(start);
}

hs_status hs_mapping_read(struct hs_pool *pool, struct hs_bytes text, struct hs_bytes package,
                          struct hs_java_mapping *mapping)
{
    struct hs_pool kept = hs_pool_new(pool->env);
    struct parser parser = {.pool = hs_pool_new(pool->env)};
    parser.builder =
        (struct hs_class_builder){.mapping_pool = &kept, .scratch = &parser.pool, .mapping = mapping};
    parser.builder.name = parser.builder.merged_names = hs_buffer_new(&parser.pool);
    hs_status status = hs_java_mapping_start(&kept, mapping, package);
    if (status == HS_OK)
        status = parse(&parser, text);
    if (status == HS_OK)
        hs_pool_adopt(pool, &kept);
    hs_pool_clear(&kept);
    hs_pool_clear(&parser.pool);
    return status;
}

/* Stops as soon as the text is sure to be refused, so that a huge trace in its place is not read. */
static hs_status read_text(struct hs_buffer *text, int fd)
{
    while (text->bytes.count <= HS_LARGEST_MAPPING && !hs_is_binary(hs_buffer_bytes(text))) {
        HS_TRY(HS_RESERVE(text->pool, &text->bytes, READ_SIZE));
        ssize_t size = read(fd, text->bytes.at + text->bytes.count, READ_SIZE);
        if (size == 0)
            break;
        if (size > 0)
            text->bytes.count += (uint32_t)size;
        else if (errno == EINTR || errno == EAGAIN)
            poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, -1);
        else
            return hs_fail_io(text->pool->env, "cannot read", errno);
    }
    return HS_OK;
}

hs_status hs_mapping_read_file(struct hs_pool *pool, int fd, struct hs_bytes package,
                               struct hs_java_mapping *mapping)
{
    struct hs_pool scratch = hs_pool_new(pool->env);
    struct hs_buffer text = hs_buffer_new(&scratch);
    hs_status status = read_text(&text, fd);
    if (status == HS_OK)
        status = hs_mapping_read(pool, hs_buffer_bytes(&text), package, mapping);
    hs_pool_clear(&scratch);
    return status;
}
