/* Each compilation unit that holds any of the addresses is walked once, for all of them. libdw's own look-ups
 * would walk it again for each address, and need .debug_aranges, which clang does not write. */
#include "symbols/dwarf_lines.h"

#include <dwarf.h>
#include <setjmp.h>

/* A function, or a call that was inlined into `outer`, that holds an address. */
struct scope {
    Dwarf_Die die;
    uint32_t outer; /* HS_NONE for the function. */
};

struct level {
    Dwarf_Die die;
    const void *function; /* Identifies the nearest function or inlined call around it. */
};

struct reader {
    struct hs_resolver *resolver;
    const struct libdw *call;
    struct hs_pool pool;
    Dwarf_Die unit;
    hs_u32_array held;      /* The addresses in the unit. */
    hs_u32_array innermost; /* For each address, a scope or one of the values below. */
    HS_ARRAY(struct scope) scopes;
    HS_ARRAY(struct level) levels;
};

#define NOT_HELD HS_NONE
#define NO_SCOPE (HS_NONE - 1)

/* When it has no memory for a block, libdw prints and exits, unless it has a handler. That gets no argument
 * and must not return. libdw calls it before it links the block in, so dwarf_end works afterwards. Only the
 * scratch memory of a line table that is being read is lost. It opens a .dwo file and allocates for it in one
 * call, so that file's first blocks cannot be covered. */
static _Thread_local jmp_buf *way_out;

static __attribute__((noreturn)) void leave_libdw(void)
{
    longjmp(*way_out, 1);
}

static void keep_from_exiting(const struct libdw *call, Dwarf *dwarf)
{
    if (dwarf)
        call->dwarf_new_oom_handler(dwarf, leave_libdw);
}

/* The addresses in the DIE's next range. *offset starts at 0. */
static bool next_range(const struct reader *reader, Dwarf_Die *die, ptrdiff_t *offset, Dwarf_Addr *base,
                       struct hs_range *inside)
{
    Dwarf_Addr begin;
    Dwarf_Addr end;
    *offset = reader->call->dwarf_ranges(die, *offset, base, &begin, &end);
    /* The linker leaves the code that it has discarded at address 0. */
    *inside =
        *offset > 0 && begin ? hs_resolver_within(reader->resolver, begin, end) : (struct hs_range){0, 0};
    return *offset > 0;
}

static hs_status find_held_addresses(struct reader *reader)
{
    reader->held.count = 0;
    Dwarf_Addr base = 0;
    struct hs_range inside;
    for (ptrdiff_t offset = 0; next_range(reader, &reader->unit, &offset, &base, &inside);) {
        for (uint32_t at = inside.begin; at < inside.end; at++) {
            const struct hs_range *lines = &reader->resolver->addresses.at[at].lines;
            if (lines->begin < lines->end || reader->innermost.at[at] != NOT_HELD)
                continue;
            reader->innermost.at[at] = NO_SCOPE;
            HS_TRY(HS_PUSH(&reader->pool, &reader->held, at));
        }
    }
    return HS_OK;
}

/* `caller` is NULL for a function. */
static hs_status enter_scope(struct reader *reader, Dwarf_Die *die, const void *caller)
{
    Dwarf_Addr base = 0;
    struct hs_range inside;
    for (ptrdiff_t offset = 0; next_range(reader, die, &offset, &base, &inside);) {
        for (uint32_t at = inside.begin; at < inside.end; at++) {
            uint32_t *innermost = &reader->innermost.at[at];
            bool is_inlined = *innermost < NO_SCOPE && reader->scopes.at[*innermost].die.addr == caller;
            if (!is_inlined && (caller || *innermost != NO_SCOPE))
                continue;
            HS_TRY(HS_PUSH(&reader->pool, &reader->scopes,
                           (struct scope){*die, is_inlined ? *innermost : HS_NONE}));
            *innermost = reader->scopes.count - 1;
        }
    }
    return HS_OK;
}

/* Functions are also found inside types and other functions, so every DIE is visited. */
static hs_status find_scopes(struct reader *reader, Dwarf_Die root)
{
    const struct libdw *call = reader->call;
    reader->scopes.count = reader->levels.count = 0;
    for (struct level level = {root, NULL};;) {
        struct level child = {.function = level.function};
        int tag = call->dwarf_tag(&level.die);
        if (tag == DW_TAG_subprogram || (tag == DW_TAG_inlined_subroutine && level.function)) {
            HS_TRY(enter_scope(reader, &level.die, tag == DW_TAG_subprogram ? NULL : level.function));
            child.function = level.die.addr;
        }
        if (call->dwarf_child(&level.die, &child.die) == 0) {
            HS_TRY(HS_PUSH(&reader->pool, &reader->levels, level));
            level = child;
            continue;
        }
        while (reader->levels.count && call->dwarf_siblingof(&level.die, &level.die) != 0)
            level = reader->levels.at[--reader->levels.count];
        if (!reader->levels.count)
            return HS_OK;
    }
}

static struct hs_bytes text_attribute(const struct libdw *call, Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    return hs_text(call->dwarf_formstring(call->dwarf_attr_integrate(die, name, &attribute)));
}

static bool number_attribute(const struct libdw *call, Dwarf_Die *die, unsigned name, Dwarf_Word *value)
{
    Dwarf_Attribute attribute;
    return call->dwarf_formudata(call->dwarf_attr(die, name, &attribute), value) == 0;
}

/* `symbol` is the symbol table's name for it, if it is not inlined. */
static struct hs_bytes function_name(const struct libdw *call, Dwarf_Die *die, struct hs_bytes symbol)
{
    struct hs_bytes name = text_attribute(call, die, DW_AT_linkage_name);
    if (!name.size)
        name = text_attribute(call, die, DW_AT_MIPS_linkage_name);
    if (is_mangled(name)) /* Other linkage names are aliases, such as glibc's __GI___libc_malloc. */
        return name;
    if (is_mangled(symbol)) /* GCC gives a static C++ function only its bare name. Rust's names hold dots. */
        return hs_contains(symbol, "..") ? symbol : hs_before(symbol, ".");
    name = text_attribute(call, die, DW_AT_name);
    return name.size ? name : symbol;
}

static hs_status intern_file(struct reader *reader, const char *path, hs_string *id)
{
    struct hs_buffer *text = hs_buffer_reset(&reader->resolver->text);
    struct hs_bytes folder = text_attribute(reader->call, &reader->unit, DW_AT_comp_dir);
    /* libdw has put the folder in front of some paths, which stay relative if the folder is. */
    if (path && *path != '/' && folder.size && !hs_starts_with(hs_text(path), (const char *)folder.data))
        hs_buffer_format(text, "%s/", (const char *)folder.data);
    hs_buffer_add(text, hs_text(path));
    return hs_resolver_intern_scratch(reader->resolver, id);
}

static hs_status locate_call(struct reader *reader, Dwarf_Die *die, struct hs_source_line *line)
{
    const struct libdw *call = reader->call;
    Dwarf_Word number;
    line->number = number_attribute(call, die, DW_AT_call_line, &number) ? (uint32_t)number : 0;
    Dwarf_Files *files;
    bool has_file = number_attribute(call, die, DW_AT_call_file, &number) &&
                    call->dwarf_getsrcfiles(&reader->unit, &files, NULL) == 0;
    return intern_file(reader, has_file ? call->dwarf_filesrc(files, number, NULL, NULL) : NULL, &line->file);
}

static hs_status add_lines(struct reader *reader, struct address *address, uint32_t innermost)
{
    const struct libdw *call = reader->call;
    struct hs_resolver *resolver = reader->resolver;
    struct hs_source_line line = {.function = address->symbol};
    Dwarf_Line *row = call->dwarf_getsrc_die(&reader->unit, address->in_file);
    int number;
    if (row && call->dwarf_lineno(row, &number) == 0) {
        line.number = (uint32_t)number;
        HS_TRY(intern_file(reader, call->dwarf_linesrc(row, NULL, NULL), &line.file));
    }
    address->lines.begin = resolver->symbols->lines.count;
    if (innermost == NO_SCOPE && line.function) /* Assembly, or DWARF that has only lines. */
        HS_TRY(HS_PUSH(resolver->pool, &resolver->symbols->lines, line));
    for (uint32_t at = innermost; at < NO_SCOPE; at = reader->scopes.at[at].outer) {
        struct scope *scope = &reader->scopes.at[at];
        struct hs_bytes symbol =
            hs_strings_get(&resolver->symbols->strings, scope->outer == HS_NONE ? address->symbol : 0);
        HS_TRY(hs_resolver_intern(resolver, function_name(call, &scope->die, symbol), &line.function));
        HS_TRY(HS_PUSH(resolver->pool, &resolver->symbols->lines, line));
        HS_TRY(locate_call(reader, &scope->die, &line));
    }
    address->lines.end = resolver->symbols->lines.count;
    return HS_OK;
}

static hs_status read_units(struct reader *reader, Dwarf *dwarf)
{
    const struct libdw *call = reader->call;
    HS_TRY(HS_EXTEND(&reader->pool, &reader->innermost, reader->resolver->addresses.count));
    for (uint32_t at = 0; at < reader->innermost.count; at++)
        reader->innermost.at[at] = NOT_HELD;
    uint8_t type;
    for (Dwarf_CU *unit = NULL;
         call->dwarf_get_units(dwarf, unit, &unit, NULL, &type, &reader->unit, NULL) == 0;) {
        if (type != DW_UT_compile && type != DW_UT_skeleton)
            continue;
        HS_TRY(hs_check_cancelled(reader->resolver->caller));
        HS_TRY(find_held_addresses(reader));
        if (!reader->held.count)
            continue;
        Dwarf_Die split = {0}; /* With -gsplit-dwarf the functions are in a .dwo file. */
        if (type == DW_UT_skeleton)
            call->dwarf_cu_info(unit, NULL, NULL, NULL, &split, NULL, NULL, NULL);
        if (split.addr)
            keep_from_exiting(call, call->dwarf_cu_getdwarf(split.cu));
        HS_TRY(find_scopes(reader, split.addr ? split : reader->unit));
        for (uint32_t i = 0; i < reader->held.count; i++) {
            uint32_t at = reader->held.at[i];
            HS_TRY(add_lines(reader, &reader->resolver->addresses.at[at], reader->innermost.at[at]));
            reader->innermost.at[at] = NOT_HELD;
        }
    }
    return HS_OK;
}

static hs_status read_units_or_leave(struct reader *reader, Dwarf *dwarf)
{
    jmp_buf here;
    if (setjmp(here))
        return hs_fail_short(reader->pool.env, HS_SHORT_OF_MEMORY);
    way_out = &here;
    keep_from_exiting(reader->call, dwarf);
    keep_from_exiting(reader->call, reader->call->dwarf_getalt(dwarf));
    return read_units(reader, dwarf);
}

struct debug_file {
    struct elf_file file;
    Dwarf *dwarf; /* NULL if it has none. */
};

static struct debug_file open_debug_file(const struct hs_resolver *resolver, const char *path)
{
    struct debug_file debug = {.file = path ? hs_elf_file_open(resolver, path) : (struct elf_file){.fd = -1}};
    if (debug.file.elf)
        debug.dwarf = resolver->call.dwarf_begin_elf(debug.file.elf, DWARF_C_READ, NULL);
    return debug;
}

static void close_debug_file(const struct hs_resolver *resolver, struct debug_file debug)
{
    resolver->call.dwarf_end(debug.dwarf);
    hs_elf_file_close(resolver, debug.file);
}

/* dwz moves what several binaries share to one more file. libdw looks for it only where it was installed. */
static hs_status find_shared_file(struct hs_finder *finder, Dwarf *dwarf, const char **path)
{
    const char *name;
    const void *id;
    *path = NULL;
    ssize_t size = dwarf ? finder->resolver->call.dwelf_dwarf_gnu_debugaltlink(dwarf, &name, &id) : 0;
    if (size > 0)
        HS_TRY(hs_find_dwarf(finder, hs_bytes_at(id, (size_t)size), path));
    return hs_resolver_note_file(finder->resolver, *path);
}

hs_status hs_dwarf_lines_add(struct hs_finder *finder, const char *path)
{
    struct hs_resolver *resolver = finder->resolver;
    struct reader reader = {
        .resolver = resolver, .call = &resolver->call, .pool = hs_pool_new(resolver->pool->env)};
    struct debug_file own = open_debug_file(resolver, path);
    const char *shared_path;
    hs_status status = find_shared_file(finder, own.dwarf, &shared_path);
    struct debug_file shared = open_debug_file(resolver, shared_path);
    if (shared.dwarf)
        resolver->call.dwarf_setalt(own.dwarf, shared.dwarf);
    if (status == HS_OK && own.dwarf)
        status = read_units_or_leave(&reader, own.dwarf);
    way_out = NULL;
    close_debug_file(resolver, own);
    close_debug_file(resolver, shared);
    hs_pool_clear(&reader.pool);
    return status;
}
