#include "importers/heap_text/memory_map.h"

#include "base/sort.h"
#include "importers/profiles/samples.h"

/* Every use copies a prefix, so a longer one than any path has is ignored. */
enum { LONGEST_PREFIX = 4096 };

struct reader {
    struct hs_stack_tracker *tracker;
    struct hs_pool *pool;
    struct hs_memory_map *map;
    struct hs_dict prefixes; /* From a name to an hs_string. */
    struct hs_buffer path;
};

struct entry {
    uint64_t start, end, offset;
    struct hs_bytes path, build_id;
    bool is_code;
};

bool hs_starts_memory_map(struct hs_bytes line)
{
    return hs_starts_with(line, "MAPPED_LIBRARIES:") || hs_starts_with(line, "--- Memory map: ---");
}

static bool consists_of(struct hs_bytes word, const char *characters)
{
    for (size_t i = 0; i < word.size; i++)
        if (!word.data[i] || !strchr(characters, word.data[i]))
            return false;
    return word.size > 0;
}

/* The offset, device and inode of a line from /proc. */
static bool take_file_columns(struct hs_bytes *line, uint64_t *offset)
{
    struct hs_bytes rest = *line;
    uint64_t numbers[4];
    if (!(hs_take_hex(&rest, &numbers[0]) && hs_take_hex(&rest, &numbers[1]) && hs_take_literal(&rest, ":") &&
          hs_take_hex(&rest, &numbers[2]) && hs_take_hex(&rest, &numbers[3])))
        return false;
    *offset = numbers[0];
    *line = rest;
    return true;
}

static bool parse_entry(struct hs_bytes line, struct entry *entry)
{
    *entry = (struct entry){.build_id = hs_text(""), .is_code = true};
    if (!(hs_take_hex(&line, &entry->start) && hs_take_literal(&line, "-") &&
          hs_take_hex(&line, &entry->end)))
        return false;
    hs_take_literal(&line, ":");
    struct hs_bytes rest = line;
    struct hs_bytes permissions = hs_take_word(&rest);
    if (consists_of(permissions, "-rwxps")) {
        entry->is_code = hs_contains(permissions, "x");
        line = rest;
    }
    if (take_file_columns(&line, &entry->offset)) {
        entry->path = hs_trim(line);
        return true;
    }
    entry->path = hs_take_word(&line);
    if (hs_take_literal(&line, "(@") && hs_take_hex(&line, &entry->offset))
        hs_take_literal(&line, ")");
    struct hs_bytes build_id = hs_take_word(&line);
    if (consists_of(build_id, "0123456789abcdefABCDEF"))
        entry->build_id = build_id;
    return true;
}

static hs_status intern_path(struct reader *reader, struct hs_bytes path, hs_string *id)
{
    struct hs_store *store = reader->tracker->store;
    struct hs_bytes name = hs_before(path, "/");
    hs_string prefix = hs_starts_with(name, "$") ? hs_dict_get(&reader->prefixes, hs_skip(name, 1)) : HS_NONE;
    if (prefix == HS_NONE)
        return hs_intern(store, path.size ? path : hs_text(HS_UNKNOWN_NAME), id);
    hs_buffer_add(hs_buffer_reset(&reader->path), hs_string_bytes(store, prefix));
    hs_buffer_add(&reader->path, hs_skip(path, name.size));
    return hs_intern_buffer(store, &reader->path, id);
}

static hs_status add_entry(struct reader *reader, const struct entry *entry)
{
    struct hs_mapping mapping = {
        .exact_offset = (int64_t)entry->offset, .start = (int64_t)entry->start, .end = (int64_t)entry->end};
    uint32_t row;
    HS_TRY(intern_path(reader, entry->path, &mapping.name));
    HS_TRY(hs_intern(reader->tracker->store, entry->build_id, &mapping.build_id));
    HS_TRY(hs_share_mapping(reader->tracker, 0, &mapping, &row));
    HS_TRY(HS_PUSH(reader->pool, &reader->map->starts, entry->start));
    return HS_PUSH(reader->pool, &reader->map->rows, row);
}

static hs_status read_line(struct reader *reader, const struct hs_text_file *lines, struct hs_bytes line)
{
    struct entry entry;
    if (parse_entry(line, &entry))
        return entry.is_code && entry.start < entry.end ? add_entry(reader, &entry) : HS_OK;
    struct hs_bytes value = hs_trim(hs_after(line, "="));
    if (!hs_contains(line, "=") || value.size > LONGEST_PREFIX)
        return hs_skip_line(reader->tracker->store, lines, "a mapping was expected, not", line);
    uint32_t *prefix;
    HS_TRY(hs_dict_slot(reader->pool, &reader->prefixes, hs_trim(hs_before(line, "=")), &prefix));
    return hs_intern(reader->tracker->store, value, prefix);
}

hs_status hs_read_memory_map(struct hs_stack_tracker *tracker, struct hs_pool *pool,
                             struct hs_text_file lines, struct hs_memory_map *map)
{
    struct reader reader = {.tracker = tracker, .pool = pool, .map = map, .path = hs_buffer_new(pool)};
    bool has_started = false;
    for (struct hs_bytes line; hs_read_text_content(&lines, &line);) {
        HS_TRY(hs_check_cancelled(pool->env));
        if (hs_starts_memory_map(line))
            has_started = true;
        else if (has_started)
            HS_TRY(read_line(&reader, &lines, line));
    }
    return map->rows.count ? hs_sort_by_key(pool->env, map->starts.at, map->rows.at, map->rows.count) : HS_OK;
}

uint32_t hs_find_mapping(const struct hs_memory_map *map, const struct hs_stacks *stacks, uint64_t address)
{
    uint32_t after = 0;
    for (uint32_t high = map->starts.count; after < high;) {
        uint32_t middle = after + (high - after) / 2;
        if (map->starts.at[middle] <= address)
            after = middle + 1;
        else
            high = middle;
    }
    bool holds = after && address < (uint64_t)stacks->mappings.at[map->rows.at[after - 1]].end;
    return holds ? map->rows.at[after - 1] : HS_NONE;
}
