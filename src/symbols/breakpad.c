/* The records that are read; the others are passed over:
 *
 *     FILE number path
 *     INLINE_ORIGIN number name
 *     FUNC [m] address size parameter_size name
 *     INLINE depth line file_number origin_number (address size)...   calls in that FUNC, outermost first
 *     address size line file_number                                   a part of that FUNC
 *     PUBLIC [m] address parameter_size name
 */
#include "symbols/breakpad.h"

#include "base/encoding.h"
#include "base/lines.h"
#include "base/multimap.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* A PUBLIC record has no size. It is taken to reach the next one, but no further than this. */
enum { LONGEST_PUBLIC = 0xffff };

/* A function that was inlined at an address, with the place that calls it. */
struct inlined_call {
    struct hs_source_line call;
    int64_t depth;
};

struct reader {
    struct hs_resolver *resolver;
    struct hs_map files;   /* From a number to an hs_string. */
    struct hs_map origins; /* Likewise. */
    HS_ARRAY(struct inlined_call) inlined;
    struct hs_multimap inlined_at; /* By address, innermost first. */
    struct hs_bytes function;      /* The last FUNC. */
    struct hs_bytes public_name;
    uint64_t public_start;
};

static hs_status name_range(struct hs_resolver *resolver, uint64_t start, uint64_t size, struct hs_bytes name)
{
    struct hs_range inside = hs_resolver_within(resolver, start, start + size);
    for (uint32_t at = inside.begin; at < inside.end; at++) {
        if (!resolver->addresses.at[at].symbol)
            HS_TRY(hs_resolver_intern(resolver, name, &resolver->addresses.at[at].symbol));
    }
    return HS_OK;
}

static hs_string numbered(const struct hs_map *names, int64_t number)
{
    hs_string name = hs_map_get(names, (uint64_t)number);
    return name == HS_NONE ? 0 : name;
}

static hs_status read_inlined_call(struct reader *reader, struct hs_bytes line)
{
    struct hs_resolver *resolver = reader->resolver;
    int64_t depth;
    int64_t number;
    int64_t file;
    int64_t origin;
    if (!(hs_take_decimal(&line, &depth) && hs_take_decimal(&line, &number) &&
          hs_take_decimal(&line, &file) && hs_take_decimal(&line, &origin)))
        return HS_OK;
    struct inlined_call inlined = {
        {numbered(&reader->origins, origin), numbered(&reader->files, file), (uint32_t)number}, depth};
    for (uint64_t start, size; hs_take_hex(&line, &start) && hs_take_hex(&line, &size);) {
        struct hs_range inside = hs_resolver_within(resolver, start, start + size);
        for (uint32_t at = inside.begin; at < inside.end; at++) {
            uint32_t caller = hs_multimap_first(&reader->inlined_at, at);
            if (depth != (caller == HS_NONE ? 0 : reader->inlined.at[caller].depth + 1))
                continue;
            HS_TRY(hs_multimap_add(resolver->pool, &reader->inlined_at, at, reader->inlined.count));
            HS_TRY(HS_PUSH(resolver->pool, &reader->inlined, inlined));
        }
    }
    return HS_OK;
}

/* `place` is in the innermost function. */
static hs_status add_lines(struct reader *reader, uint32_t address, struct hs_source_line place)
{
    struct hs_resolver *resolver = reader->resolver;
    uint32_t first = resolver->symbols->lines.count;
    for (uint32_t i = hs_multimap_first(&reader->inlined_at, address); i != HS_NONE;
         i = hs_multimap_next(&reader->inlined_at, i)) {
        place.function = reader->inlined.at[i].call.function;
        HS_TRY(HS_PUSH(resolver->pool, &resolver->symbols->lines, place));
        place = reader->inlined.at[i].call;
    }
    HS_TRY(hs_resolver_intern(resolver, reader->function, &place.function));
    HS_TRY(HS_PUSH(resolver->pool, &resolver->symbols->lines, place));
    resolver->addresses.at[address].lines = (struct hs_range){first, resolver->symbols->lines.count};
    return HS_OK;
}

static hs_status read_source_line(struct reader *reader, struct hs_bytes line)
{
    struct hs_resolver *resolver = reader->resolver;
    uint64_t start;
    uint64_t size;
    int64_t number;
    int64_t file;
    if (!(hs_take_hex(&line, &start) && hs_take_hex(&line, &size) && hs_take_decimal(&line, &number) &&
          hs_take_decimal(&line, &file) && reader->function.size))
        return HS_OK;
    struct hs_range inside = hs_resolver_within(resolver, start, start + size);
    struct hs_source_line place = {.file = numbered(&reader->files, file), .number = (uint32_t)number};
    for (uint32_t at = inside.begin; at < inside.end; at++)
        if (!resolver->addresses.at[at].lines.end)
            HS_TRY(add_lines(reader, at, place));
    return HS_OK;
}

static hs_status end_public(struct reader *reader, uint64_t end)
{
    return name_range(reader->resolver, reader->public_start,
                      HS_MIN(end - reader->public_start, LONGEST_PUBLIC), reader->public_name);
}

static hs_status read_record(struct reader *reader, struct hs_bytes line)
{
    struct hs_resolver *resolver = reader->resolver;
    struct hs_bytes rest = line;
    struct hs_bytes kind = hs_take_word(&rest);
    int64_t number;
    bool is_file = hs_equal(kind, hs_text("FILE"));
    if ((is_file || hs_equal(kind, hs_text("INLINE_ORIGIN"))) && hs_take_decimal(&rest, &number)) {
        hs_string name;
        HS_TRY(hs_resolver_intern(resolver, hs_trim(rest), &name));
        return hs_map_put(resolver->pool, is_file ? &reader->files : &reader->origins, (uint64_t)number,
                          name);
    }
    if (hs_equal(kind, hs_text("INLINE")))
        return read_inlined_call(reader, rest);
    bool is_function = hs_equal(kind, hs_text("FUNC"));
    if (!is_function && !hs_equal(kind, hs_text("PUBLIC")))
        return read_source_line(reader, line);
    hs_take_literal(&rest, "m");
    uint64_t start;
    uint64_t size = 0;
    uint64_t parameter_size;
    if (!(hs_take_hex(&rest, &start) && (!is_function || hs_take_hex(&rest, &size)) &&
          hs_take_hex(&rest, &parameter_size)))
        return HS_OK;
    if (is_function) {
        reader->function = hs_trim(rest);
        return name_range(resolver, start, size, reader->function);
    }
    HS_TRY(end_public(reader, start));
    reader->public_start = start;
    reader->public_name = hs_trim(rest);
    return HS_OK;
}

hs_status hs_breakpad_read(struct hs_resolver *resolver, struct hs_bytes text)
{
    struct reader reader = {.resolver = resolver};
    struct hs_lines lines = {.text = text};
    for (struct hs_bytes line; hs_next_line(&lines, &line);)
        HS_TRY(read_record(&reader, line));
    return end_public(&reader, UINT64_MAX);
}

/* A file that is not text counts as missing. */
static hs_status read_file(struct hs_resolver *resolver, hs_string path, struct hs_bytes text,
                           struct hs_binary *binary)
{
    struct hs_pool decoded = hs_pool_new(resolver->pool->env);
    hs_status status = hs_decode_file(&decoded, &text);
    if (status == HS_OK) {
        binary->state = HS_BINARY_FOUND;
        binary->file = hs_resolver_text(resolver, path);
        binary->file_build_id = NULL;
        status = hs_breakpad_read(resolver, text);
    }
    hs_pool_clear(&decoded);
    return status == HS_FORMAT ? HS_OK : status;
}

hs_status hs_breakpad_add(struct hs_resolver *resolver, const char *folder, struct hs_binary *binary)
{
    size_t digits = strspn(binary->build_id, "0123456789abcdef");
    if (!digits || digits % 2 || binary->build_id[digits])
        return HS_OK;
    hs_string path;
    hs_buffer_format(hs_buffer_reset(&resolver->text), "%s/%s.breakpad", folder, binary->build_id);
    HS_TRY(hs_resolver_intern_scratch(resolver, &path));
    int fd = open(hs_resolver_text(resolver, path), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return HS_OK;
    struct stat file;
    size_t size = fstat(fd, &file) == 0 ? (size_t)file.st_size : 0;
    void *text = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    int error = errno;
    close(fd);
    if (text == MAP_FAILED)
        return error == ENOMEM ? HS_NOMEM : HS_OK;
    hs_status status = read_file(resolver, path, hs_bytes_at(text, size), binary);
    munmap(text, size);
    return status;
}
