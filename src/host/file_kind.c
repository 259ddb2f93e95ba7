#include "host/file_kind.h"

#include "base/encoding.h"
#include "base/lines.h"
#include "base/wire.h"
#include "host/lookup.h"

#include <heapsql.h>

#include <ctype.h>
#include <sqlite3.h>
#include <stdio.h>

enum { START_SIZE = 64 << 10, TEXT_CHECKED = 1024, FORMAT_TOLD_BY = 1024 };
enum { PACKET_MODULE_SYMBOLS = 61, PACKET_DEOBFUSCATION = 64, WIRE_TYPE_BITS = 3 };

const char *file_kind_words(enum file_kind kind)
{
    static const char *const words[] = {
        [FILE_TEXT] = "is text",
        [FILE_DATABASE] = "is a database",
        [FILE_TRACE] = "is a trace",
        [FILE_NAME_PACKETS] = "holds symbols or mappings",
        [FILE_BUNDLE] = "is a bundle",
        [FILE_PPROF] = "is a profile",
        [FILE_COLLAPSED] = "is a profile",
        [FILE_TEXT_PROFILE] = "is a profile",
        [FILE_BREAKPAD] = "holds symbols",
        [FILE_MAPPING] = "is a mapping",
        [FILE_QUERY] = "may be a query",
        [FILE_UNKNOWN] = "may be a trace",
        [FILE_REDACTED_DUMP] = "is a dump",
    };
    return words[kind];
}

static bool begins_with_names(struct hs_bytes trace)
{
    struct hs_wire wire = hs_wire_open(hs_skip(trace, 1));
    uint64_t size;
    uint64_t tag;
    return hs_wire_varint(&wire, &size) && hs_wire_varint(&wire, &tag) &&
           (tag >> WIRE_TYPE_BITS == PACKET_MODULE_SYMBOLS || tag >> WIRE_TYPE_BITS == PACKET_DEOBFUSCATION);
}

static enum file_kind kind_of_type(const char *type, struct hs_bytes start, bool is_text)
{
    if (strcmp(type, "proto") == 0 || strcmp(type, "symbols") == 0)
        return begins_with_names(start) ? FILE_NAME_PACKETS : FILE_TRACE;
    if (is_text)
        return strcmp(type, "collapsed_stack") == 0 ? FILE_COLLAPSED : FILE_TEXT_PROFILE;
    return strcmp(type, "pprof") == 0 ? FILE_PPROF : FILE_UNKNOWN;
}

/* The library is shown the start as if it were a whole file. No output is compressed, so what is packed is
 * not unpacked any further than it takes to see that. */
static enum file_kind ask_library(struct hs_bytes start, bool is_text)
{
    heapsql *handle;
    if (heapsql_open(NULL, &handle) != HEAPSQL_OK)
        return FILE_UNKNOWN;
    enum file_kind kind = FILE_UNKNOWN;
    heapsql_status fed = heapsql_feed(handle, start.data, HS_MIN(start.size, FORMAT_TOLD_BY));
    struct hs_bytes rest = hs_skip(start, FORMAT_TOLD_BY);
    if (heapsql_input_packing(handle) == HEAPSQL_PLAIN)
        fed = heapsql_feed(handle, rest.data, rest.size);
    heapsql_status status = heapsql_finish(handle);
    if (heapsql_input_packing(handle) != HEAPSQL_PLAIN) {
        kind = FILE_UNKNOWN;
    } else if (status == HEAPSQL_OK) {
        struct lookup type =
            lookup_start(handle, "SELECT str_value FROM metadata WHERE name = 'trace_type'", NULL);
        if (lookup_next(&type))
            kind = kind_of_type(lookup_text(&type, 0), start, is_text);
        lookup_finish(&type);
    } else if (status == HEAPSQL_FORMAT && fed == HEAPSQL_OK && start.size == START_SIZE) {
        kind = is_text ? FILE_TEXT_PROFILE : FILE_PPROF; /* A profile may have its names at its end. */
    } else if (status == HEAPSQL_FORMAT && is_text) {
        kind = FILE_TEXT;
    }
    heapsql_close(handle);
    return kind;
}

static bool begins_as_mapping(struct hs_bytes text)
{
    while (hs_starts_with(text, "#") && !heapsql_is_mapping(text.data, text.size))
        text = hs_after(text, "\n");
    return heapsql_is_mapping(text.data, text.size);
}

/* It opens with a comment, a keyword or the call of a macro. */
static bool begins_as_sql(struct hs_bytes text)
{
    char room[TEXT_CHECKED];
    text = hs_decode_start(text, room, sizeof room);
    while (text.size && (hs_is_space(*text.data) || *text.data == ';'))
        text = hs_skip(text, 1);
    size_t size = 0;
    while (size < text.size && (isalnum(text.data[size]) || text.data[size] == '_'))
        size++;
    const char *word = (const char *)text.data;
    return hs_starts_with(text, "--") || hs_starts_with(text, "/*") ||
           hs_starts_with(hs_skip(text, size), "!(") || sqlite3_keyword_check(word, (int)size) ||
           (size == strlen("include") && sqlite3_strnicmp(word, "include", (int)size) == 0);
}

static enum file_kind kind_of_start(struct hs_bytes start, const char *path)
{
    if (!start.size)
        return FILE_TEXT;
    if (hs_starts_with(start, "SQLite format 3"))
        return FILE_DATABASE;
    bool is_text = hs_is_text(hs_head(start, TEXT_CHECKED));
    if (!is_text && hs_starts_with(start, HEAPSQL_BUNDLE_TRACE_NAME))
        return FILE_BUNDLE; /* A tar file opens with its first member's name. */
    if (hs_starts_with(start, "JAVA PROFILE"))
        return FILE_UNKNOWN; /* No output replaces a dump, so there is no need to read it. */
    enum file_kind kind = ask_library(start, is_text);
    if (kind != FILE_TEXT)
        return kind;
    if (hs_starts_with(start, "MODULE "))
        return FILE_BREAKPAD;
    if (begins_as_mapping(start))
        return FILE_MAPPING;
    return begins_as_sql(start) || hs_ends_with(hs_text(path), ".sql") ? FILE_QUERY : FILE_TEXT;
}

enum file_kind file_kind_of(const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return FILE_UNKNOWN;
    char start[START_SIZE];
    size_t size = fread(start, 1, sizeof start, file);
    bool has_failed = ferror(file);
    (void)fclose(file);
    return has_failed ? FILE_UNKNOWN : kind_of_start(hs_bytes_at(start, size), path);
}
