/* Takes the frames a binary at a time: finds its files, and resolves its addresses. */
#include "symbols/symbolize.h"

#include "analysis/stacks/demangle.h"
#include "symbols/breakpad.h"
#include "symbols/dwarf_lines.h"
#include "symbols/wanted_frames.h"
#include "trackers/symbols.h"

#include <stdlib.h>

struct mapping {
    uint64_t offset; /* In the ELF file, of its first byte. */
    uint64_t load_bias;
    bool is_from_profile; /* Then rel_pc counts from its start, and not as the ELF file does. */
    bool is_everywhere;   /* It has no bounds, and then a profile's addresses are the ELF file's own. */
};

struct job {
    const struct hs_store *store;
    struct hs_wanted_frames wanted;
    struct hs_resolver resolver;
    struct hs_finder finder;
    struct hs_map readable_names; /* From one hs_string to another. */
};

static struct mapping mapping_of(const struct job *job, const struct address *address)
{
    const struct hs_mapping *row = &job->store->stacks.mappings.at[address->mapping];
    return (struct mapping){
        .offset = (uint64_t)row->exact_offset - (uint64_t)row->start_offset,
        .load_bias = (uint64_t)row->load_bias,
        .is_from_profile = hs_bits_has(&job->wanted.profile_mappings, address->mapping),
        .is_everywhere = row->start == 0 && row->exact_offset == 0 && (row->end == 0 || row->end == -1),
    };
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

static hs_status read_breakpad_files(struct job *job, struct hs_binary *binary)
{
    const struct hs_places *places = job->finder.places;
    for (uint32_t i = 0; i < places->all.count && binary->state != HS_BINARY_FOUND; i++) {
        if (places->all.at[i].kind == HS_PLACE_BREAKPAD)
            HS_TRY(hs_breakpad_add(&job->resolver, places->all.at[i].path, binary));
    }
    return binary->state == HS_BINARY_FOUND ? hs_resolver_note_file(&job->resolver, binary->file) : HS_OK;
}

static hs_status resolve(struct job *job, struct hs_binary *binary)
{
    struct hs_resolver *resolver = &job->resolver;
    struct address *addresses = resolver->addresses.at;
    struct build build;
    HS_TRY(hs_find_build(&job->finder, mapping_of(job, addresses).is_from_profile, binary, &build));
    for (uint32_t i = 0; build.layout.path && i < resolver->addresses.count; i++) {
        struct mapping mapping = mapping_of(job, &addresses[i]);
        addresses[i].in_file = address_in_file(&build.layout, &mapping, addresses[i].rel_pc);
    }
    qsort(addresses, resolver->addresses.count, sizeof *addresses, compare_addresses);
    if (!build.layout.path)
        return read_breakpad_files(job, binary);
    HS_TRY(hs_resolver_note_file(resolver, build.symbols.path));
    HS_TRY(hs_resolver_note_file(resolver, build.dwarf.path));
    HS_TRY(hs_elf_file_name_addresses(resolver, &build.symbols));
    return build.dwarf.path ? hs_dwarf_lines_add(&job->finder, build.dwarf.path) : HS_OK;
}

static hs_status demangle(struct job *job, hs_string *name)
{
    struct hs_resolver *resolver = &job->resolver;
    struct hs_bytes mangled = hs_symbols_text(resolver->symbols, *name);
    if (!is_mangled(mangled))
        return HS_OK;
    hs_string readable = hs_map_get(&job->readable_names, *name);
    if (readable == HS_NONE) {
        bool is_demangled;
        HS_TRY(hs_demangle(mangled, hs_buffer_reset(&resolver->text), &is_demangled));
        readable = *name;
        if (is_demangled)
            HS_TRY(hs_resolver_intern_scratch(resolver, &readable));
        HS_TRY(hs_map_put(resolver->pool, &job->readable_names, *name, readable));
    }
    *name = readable;
    return HS_OK;
}

static hs_status keep_address(struct job *job, struct hs_binary *binary, const struct address *address)
{
    struct hs_pool *pool = job->resolver.pool;
    struct hs_symbols *symbols = job->resolver.symbols;
    struct hs_range lines = address->lines;
    if (lines.begin == lines.end && !address->symbol) {
        binary->nameless_count += !address->has_name;
        return HS_OK;
    }
    if (lines.begin == lines.end) {
        lines = (struct hs_range){symbols->lines.count, symbols->lines.count + 1};
        HS_TRY(HS_PUSH(pool, &symbols->lines, (struct hs_source_line){.function = address->symbol}));
    }
    for (uint32_t line = lines.begin; line < lines.end; line++)
        HS_TRY(demangle(job, &symbols->lines.at[line].function));
    return HS_PUSH(pool, &symbols->resolved, (struct hs_resolved_address){address->rel_pc, lines});
}

static hs_status copy_text(struct job *job, hs_string in_store, const char **text)
{
    hs_string id;
    HS_TRY(hs_resolver_intern(&job->resolver, hs_string_bytes(job->store, in_store), &id));
    *text = (const char *)hs_symbols_text(job->resolver.symbols, id).data;
    return HS_OK;
}

/* Takes the frames of the binary whose first is *next, and moves that past them. */
static hs_status gather_addresses(struct job *job, uint32_t *next)
{
    struct hs_resolver *resolver = &job->resolver;
    const struct hs_wanted_frame *frames = job->wanted.frames.at;
    resolver->addresses.count = 0;
    for (uint32_t first = *next;
         *next < job->wanted.frames.count && frames[*next].binary == frames[first].binary; ++*next) {
        const struct hs_wanted_frame *frame = &frames[*next];
        uint64_t rel_pc = (uint64_t)frame->rel_pc;
        if (*next == first || frame->rel_pc != frame[-1].rel_pc)
            HS_TRY(HS_PUSH(resolver->pool, &resolver->addresses,
                           (struct address){rel_pc, rel_pc, frame->mapping, frame->has_name}));
    }
    return HS_OK;
}

static hs_status add_binary(struct job *job)
{
    struct hs_resolver *resolver = &job->resolver;
    struct hs_symbols *symbols = resolver->symbols;
    struct hs_binary binary = {.mapping = resolver->addresses.at->mapping,
                               .address_count = resolver->addresses.count,
                               .resolved.begin = symbols->resolved.count};
    const struct hs_mapping *mapping = &job->store->stacks.mappings.at[binary.mapping];
    HS_TRY(copy_text(job, mapping->name, &binary.path));
    HS_TRY(copy_text(job, mapping->build_id, &binary.build_id));
    binary.has_changed = hs_map_get(&job->wanted.has_changed, mapping->name) == true;
    HS_TRY(resolve(job, &binary));
    for (uint32_t i = 0; i < resolver->addresses.count; i++)
        HS_TRY(keep_address(job, &binary, &resolver->addresses.at[i]));
    binary.resolved.end = symbols->resolved.count;
    return HS_PUSH(resolver->pool, &symbols->binaries, binary);
}

hs_status hs_find_symbols(struct hs_pool *pool, struct hs_env *caller, const struct hs_store *store,
                          struct hs_places *places, struct hs_symbols *symbols)
{
    struct job job = {
        .store = store,
        .wanted.only_mapped_binaries = places->only_mapped_binaries,
        .resolver = {.pool = pool, .caller = caller, .symbols = symbols, .text = hs_buffer_new(pool)}};
    job.finder = (struct hs_finder){.resolver = &job.resolver, .places = places, .path = hs_buffer_new(pool)};
    HS_TRY(hs_list_wanted_frames(pool, store, &job.wanted));
    if (!job.wanted.frames.count) /* Then it costs neither the library nor the index. */
        return HS_OK;
    const char *cause = libdw_load(&job.resolver.call);
    if (cause)
        return hs_fail(pool->env, HS_IO, "reading symbols needs libdw: %s", cause);
    job.resolver.call.elf_version(EV_CURRENT);
    HS_TRY(hs_places_update_index(places, &job.resolver));
    for (uint32_t next = 0; next < job.wanted.frames.count;) {
        HS_TRY(hs_check_cancelled(caller));
        HS_TRY(gather_addresses(&job, &next));
        HS_TRY(add_binary(&job));
    }
    return HS_OK;
}

static hs_status apply_binary(struct hs_trackers *trackers, const struct hs_symbols *symbols,
                              const struct hs_binary *binary)
{
    struct hs_store *store = trackers->store;
    const struct hs_mapping *mapping = &store->stacks.mappings.at[binary->mapping];
    uint32_t module;
    HS_TRY(hs_find_module(trackers, mapping->name, mapping->build_id, &module));
    for (uint32_t i = binary->resolved.begin; i < binary->resolved.end; i++) {
        const struct hs_resolved_address *address = &symbols->resolved.at[i];
        uint32_t set = store->stacks.symbols.count;
        for (uint32_t at = address->lines.begin; at < address->lines.end; at++) {
            const struct hs_source_line *line = &symbols->lines.at[at];
            HS_TRY(hs_add_symbol(store, set, hs_symbols_text(symbols, line->function),
                                 hs_symbols_text(symbols, line->file), hs_integer(line->number)));
        }
        hs_attach_symbols(trackers, module, address->rel_pc, set);
    }
    return HS_OK;
}

hs_status hs_apply_symbols(struct hs_trackers *trackers, const struct hs_symbols *symbols)
{
    for (uint32_t i = 0; i < symbols->binaries.count; i++) {
        if (hs_resolved_count(&symbols->binaries.at[i]))
            HS_TRY(apply_binary(trackers, symbols, &symbols->binaries.at[i]));
    }
    return HS_OK;
}
