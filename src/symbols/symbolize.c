/* Takes the frames a binary at a time: finds its files, resolves its addresses and writes its packet. */
#include "symbols/symbolize.h"

#include "base/map.h"
#include "symbols/breakpad.h"
#include "symbols/dwarf_lines.h"
#include "symbols/packet.h"

#include <stdlib.h>

enum { MODULE_PATH = 1, MODULE_BUILD_ID, MODULE_ADDRESS };
enum { ADDRESS_VALUE = 1, ADDRESS_LINE };
enum { LINE_FUNCTION = 1, LINE_FILE, LINE_NUMBER };

/* Mappings such as [anon:dalvik-jit] have no file. Profiles call a frame without a name [unknown]. */
static const char frames_sql[] =
    "SELECT m.name, m.build_id, rel_pc, m.id, min(ifnull(f.name, '') NOT IN ('', '[unknown]')) "
    "FROM stack_profile_frame AS f JOIN stack_profile_mapping AS m ON m.id = f.mapping "
    "WHERE symbol_set_id IS NULL AND instr(m.name, char(0)) = 0 "
    "  AND (m.build_id <> '' OR (substr(m.name, 1, 1) NOT IN ('', '[') AND "
    "    (m.\"end\" <> -1 OR m.name GLOB '/*' AND EXISTS (SELECT 1 FROM aggregate_profile)))) "
    "GROUP BY 1, 2, 3 ORDER BY 1, 2, 3";

/* An archive may hold traces and profiles, and only the stacks tell whose a mapping is. */
static const char mappings_sql[] =
    "WITH RECURSIVE sampled(id) AS ("
    "  SELECT callsite_id FROM aggregate_sample"
    "  UNION SELECT parent_id FROM sampled JOIN stack_profile_callsite USING (id)) "
    "SELECT exact_offset, start_offset, load_bias, "
    "  CASE WHEN NOT EXISTS (SELECT 1 FROM aggregate_profile) THEN 0"
    "    WHEN NOT EXISTS (SELECT 1 FROM metadata WHERE name = 'trace_type' AND str_value = 'proto') THEN 1"
    "    ELSE id IN (SELECT f.mapping FROM sampled JOIN stack_profile_callsite AS c USING (id)"
    "                JOIN stack_profile_frame AS f ON f.id = c.frame_id) END, "
    "  start = 0 AND exact_offset = 0 AND \"end\" IN (0, -1) "
    "FROM stack_profile_mapping ORDER BY id";

struct mapping {
    uint64_t offset; /* In the ELF file, of its first byte. */
    uint64_t load_bias;
    bool is_from_profile; /* Then rel_pc counts from its start, and not as the ELF file does. */
    bool is_everywhere;   /* It has no bounds, and then a profile's addresses are the ELF file's own. */
};

struct job {
    heapsql *handle;
    const struct symbol_search *search;
    struct symbols *symbols;
    struct hs_resolver resolver;
    struct file_index index;
    HS_ARRAY(struct mapping) mappings;
    struct hs_map readable_names; /* From one hs_string to another. */
    struct hs_buffer packets, module, address, line;
};

/* Closes the cursor. `last` is what the last call on it returned. */
static hs_status end_query(struct job *job, heapsql_cursor *cursor, heapsql_status last, hs_status status)
{
    if (status == HS_OK && last != HEAPSQL_ROW && last != HEAPSQL_DONE)
        status = hs_fail(&job->symbols->env, HS_SQL, "%s", heapsql_message(job->handle));
    heapsql_cursor_close(cursor);
    return status;
}

static hs_status for_each_row(struct job *job, const char *sql,
                              hs_status (*take)(struct job *, heapsql_cursor *))
{
    heapsql_cursor *row;
    heapsql_status last = heapsql_query(job->handle, sql, &row);
    hs_status status = HS_OK;
    while (row && status == HS_OK && (last = heapsql_step(row)) == HEAPSQL_ROW)
        status = take(job, row);
    return end_query(job, row, last, status);
}

static struct hs_bytes column_bytes(const heapsql_cursor *row, int column)
{
    size_t size = 0;
    const char *text = heapsql_column_text(row, column, &size);
    return hs_bytes_at(text, size);
}

static hs_status demangle(struct job *job, hs_string *name)
{
    struct hs_bytes mangled = hs_strings_get(&job->resolver.strings, *name);
    if (!is_mangled(mangled))
        return HS_OK;
    hs_string readable = hs_map_get(&job->readable_names, *name);
    if (readable == HS_NONE) {
        heapsql_cursor *row;
        heapsql_status last = heapsql_query(job->handle, "SELECT ifnull(demangle(?1), ?1)", &row);
        if (row && (last = heapsql_bind_text(row, 1, (const char *)mangled.data, mangled.size)) == HEAPSQL_OK)
            last = heapsql_step(row);
        hs_status status =
            last == HEAPSQL_ROW ? hs_resolver_intern(&job->resolver, column_bytes(row, 0), &readable) : HS_OK;
        HS_TRY(end_query(job, row, last, status));
        HS_TRY(hs_map_put(job->resolver.pool, &job->readable_names, *name, readable));
    }
    *name = readable;
    return HS_OK;
}

static hs_status write_line(struct job *job, struct source_line line)
{
    HS_TRY(demangle(job, &line.function));
    struct hs_buffer *message = hs_buffer_reset(&job->line);
    hs_wire_add_bytes(message, LINE_FUNCTION, hs_strings_get(&job->resolver.strings, line.function));
    if (line.file) {
        hs_wire_add_bytes(message, LINE_FILE, hs_strings_get(&job->resolver.strings, line.file));
        hs_wire_add_integer(message, LINE_NUMBER, line.number);
    }
    hs_wire_add_nested(&job->address, ADDRESS_LINE, message);
    return HS_OK;
}

/* `hex` has been found equal to a file's build id, or to a file's name. */
static void write_build_id(struct job *job, const char *hex)
{
    struct hs_buffer *raw = hs_buffer_reset(&job->line);
    for (; hex[0] && hex[1]; hex += 2) {
        uint8_t byte = (uint8_t)strtoul((const char[]){hex[0], hex[1], '\0'}, NULL, 16);
        hs_buffer_add(raw, hs_bytes_at(&byte, 1));
    }
    hs_wire_add_nested(&job->module, MODULE_BUILD_ID, raw);
}

static hs_status write_packet(struct job *job, struct symbolized_binary *binary)
{
    const struct hs_resolver *resolver = &job->resolver;
    hs_wire_add_bytes(hs_buffer_reset(&job->module), MODULE_PATH, hs_text(binary->path));
    write_build_id(job, binary->build_id);
    for (uint32_t i = 0; i < resolver->addresses.count; i++) {
        const struct address *address = &resolver->addresses.at[i];
        bool has_lines = address->lines.begin < address->lines.end;
        if (!has_lines && !address->symbol) {
            binary->nameless_count += !address->has_name;
            continue;
        }
        hs_wire_add_integer(hs_buffer_reset(&job->address), ADDRESS_VALUE, address->rel_pc);
        for (uint32_t line = address->lines.begin; line < address->lines.end; line++)
            HS_TRY(write_line(job, resolver->lines.at[line]));
        if (!has_lines)
            HS_TRY(write_line(job, (struct source_line){.function = address->symbol}));
        hs_wire_add_nested(&job->module, MODULE_ADDRESS, &job->address);
        binary->resolved_count++;
    }
    return binary->resolved_count ? hs_packet_append(&job->packets, PACKET_MODULE_SYMBOLS, &job->module)
                                  : HS_OK;
}

/* What turns an offset in the file's code into an address. */
static uint64_t load_bias(const struct elf_facts *file, const struct mapping *mapping)
{
    if (file->has_code)
        return file->code.p_vaddr - file->code.p_offset;
    if (!mapping->offset && !mapping->is_from_profile) /* The trace may have left it out. */
        return mapping->load_bias;
    /* The mapping is taken to start with the segment, whose address and offset agree modulo the alignment. */
    uint64_t alignment = HS_MAX(file->code.p_align, 1);
    return file->code.p_vaddr / alignment * alignment - mapping->offset / alignment * alignment;
}

static uint64_t address_in_file(const struct elf_facts *file, const struct mapping *mapping, uint64_t rel_pc)
{
    uint64_t bias = load_bias(file, mapping);
    if (mapping->is_from_profile)
        return mapping->is_everywhere ? rel_pc : rel_pc + mapping->offset + bias;
    /* Android 10 records too small a bias for binaries that lld has linked. */
    return (int64_t)bias > (int64_t)mapping->load_bias ? rel_pc + bias - mapping->load_bias : rel_pc;
}

static int compare_addresses(const void *left, const void *right)
{
    const struct address *a = left;
    const struct address *b = right;
    return (a->in_file > b->in_file) - (a->in_file < b->in_file);
}

static hs_status resolve(struct job *job, struct symbolized_binary *binary)
{
    struct hs_resolver *resolver = &job->resolver;
    struct address *addresses = resolver->addresses.at;
    struct build build;
    HS_TRY(hs_file_index_find(&job->index, job->search, job->mappings.at[addresses->mapping].is_from_profile,
                              binary, &build));
    for (uint32_t i = 0; build.layout.path && i < resolver->addresses.count; i++)
        addresses[i].in_file =
            address_in_file(&build.layout, &job->mappings.at[addresses[i].mapping], addresses[i].rel_pc);
    qsort(addresses, resolver->addresses.count, sizeof *addresses, compare_addresses);
    if (!build.layout.path)
        return job->search->breakpad_folder ? hs_breakpad_add(resolver, job->search->breakpad_folder, binary)
                                            : HS_OK;
    binary->file = hs_resolver_text(resolver, build.dwarf.path ? build.dwarf.path : build.symbols.path);
    HS_TRY(hs_elf_file_name_addresses(resolver, &build.symbols));
    return build.dwarf.path ? hs_dwarf_lines_add(&job->index, binary->file) : HS_OK;
}

static hs_status finish_binary(struct job *job)
{
    struct symbolized_binary *binary = &HS_LAST(&job->symbols->binaries);
    binary->address_count = job->resolver.addresses.count;
    HS_TRY(resolve(job, binary));
    HS_TRY(write_packet(job, binary));
    job->resolver.addresses.count = job->resolver.lines.count = 0;
    return HS_OK;
}

static hs_status take_mapping(struct job *job, heapsql_cursor *row)
{
    struct mapping mapping = {
        .offset = (uint64_t)heapsql_column_integer(row, 0) - (uint64_t)heapsql_column_integer(row, 1),
        .load_bias = (uint64_t)heapsql_column_integer(row, 2),
        .is_from_profile = heapsql_column_integer(row, 3),
        .is_everywhere = heapsql_column_integer(row, 4),
    };
    return HS_PUSH(job->resolver.pool, &job->mappings, mapping);
}

/* This waits for the first frame, so that a trace without any costs nothing. */
static hs_status start_search(struct job *job)
{
    const char *cause = libdw_load(&job->resolver.call);
    if (cause)
        return hs_fail(&job->symbols->env, HS_IO, "reading symbols needs libdw: %s", cause);
    job->resolver.call.elf_version(EV_CURRENT);
    for (size_t i = 0; i < job->search->place_count; i++) {
        if (!job->search->places[i].is_probed)
            HS_TRY(hs_file_index_walk(&job->index, job->search->places[i].path));
    }
    return for_each_row(job, mappings_sql, take_mapping);
}

static hs_status keep_column(struct job *job, const heapsql_cursor *row, int column, const char **text)
{
    hs_string id;
    HS_TRY(hs_resolver_intern(&job->resolver, column_bytes(row, column), &id));
    *text = id ? hs_resolver_text(&job->resolver, id) : "";
    return HS_OK;
}

static hs_status take_frame(struct job *job, heapsql_cursor *row)
{
    struct symbols *symbols = job->symbols;
    struct symbolized_binary binary = {0};
    HS_TRY(keep_column(job, row, 0, &binary.path));
    HS_TRY(keep_column(job, row, 1, &binary.build_id));
    const bool is_first = job->resolver.addresses.count == 0;
    if (is_first || HS_LAST(&symbols->binaries).path != binary.path ||
        HS_LAST(&symbols->binaries).build_id != binary.build_id) {
        HS_TRY(is_first ? start_search(job) : finish_binary(job));
        HS_TRY(HS_PUSH(&symbols->pool, &symbols->binaries, binary));
    }
    uint64_t rel_pc = (uint64_t)heapsql_column_integer(row, 2);
    struct address address = {
        .rel_pc = rel_pc,
        .in_file = rel_pc,
        .mapping = (uint32_t)heapsql_column_integer(row, 3),
        .has_name = heapsql_column_integer(row, 4),
    };
    return HS_PUSH(&symbols->pool, &job->resolver.addresses, address);
}

bool hs_symbolize(heapsql *handle, const struct symbol_search *search, struct symbols *symbols)
{
    *symbols = (struct symbols){.pool = hs_pool_new(&symbols->env)};
    hs_env_init(&symbols->env, 0);
    struct job job = {
        .handle = handle, .search = search, .symbols = symbols, .resolver.pool = &symbols->pool};
    job.index.resolver = &job.resolver;
    job.packets = job.module = job.address = job.line = job.resolver.text = job.index.path =
        hs_buffer_new(&symbols->pool);
    hs_status status = for_each_row(&job, frames_sql, take_frame);
    if (status == HS_OK && job.resolver.addresses.count)
        status = finish_binary(&job);
    if (status == HS_OK)
        symbols->packets = hs_buffer_bytes(&job.packets);
    else
        symbols->error = hs_env_explain(&symbols->env, status);
    return status == HS_OK;
}

void hs_symbols_free(struct symbols *symbols)
{
    hs_pool_clear(&symbols->pool);
}
