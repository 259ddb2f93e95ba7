#include "symbols/file_index.h"

#include <fts.h>

/* A library that is loaded straight from an app is at FOLDER/base.apk!NAME. */
#define APK_PREFIX "base.apk!"

#define FOR_EACH_FILE(row, map, key)                                                                         \
    for (uint32_t row = hs_multimap_first(map, key); (row) != HS_NONE; (row) = hs_multimap_next(map, row))

static struct hs_bytes file_name(const char *path)
{
    return hs_after_last(hs_after_last(hs_text(path), '/'), '!');
}

static hs_string find_string(const struct file_index *index, struct hs_bytes bytes)
{
    return hs_strings_find(&index->resolver->strings, bytes);
}

static hs_status add_file(struct file_index *index, const char *path)
{
    struct hs_resolver *resolver = index->resolver;
    if (hs_multimap_first(&index->by_path, find_string(index, hs_text(path))) != HS_NONE)
        return HS_OK;
    struct elf_facts facts;
    HS_TRY(hs_elf_file_describe(resolver, path, &facts));
    if (!facts.path)
        return HS_OK;
    uint32_t row = index->files.count;
    hs_string name;
    HS_TRY(hs_resolver_intern(resolver, file_name(path), &name));
    HS_TRY(HS_PUSH(resolver->pool, &index->files, facts));
    HS_TRY(hs_multimap_add(resolver->pool, &index->by_path, facts.path, row));
    if (facts.build_id)
        HS_TRY(hs_multimap_add(resolver->pool, &index->by_build_id, facts.build_id, row));
    return name ? hs_multimap_add(resolver->pool, &index->by_name, name, row) : HS_OK;
}

static int compare_entries(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* A link to a file is followed. A link to a folder is not, since it may lead anywhere. */
hs_status hs_file_index_walk(struct file_index *index, const char *path)
{
    char *roots[] = {(char *)path, NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_entries);
    if (!walk)
        return HS_OK;
    hs_status status = HS_OK;
    for (const FTSENT *entry; status == HS_OK && (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_F || entry->fts_info == FTS_SL)
            status = add_file(index, entry->fts_path);
    }
    fts_close(walk);
    return status;
}

/* Adds the file at the path that these parts make, if there is one. */
static hs_status probe(struct file_index *index, const char *folder, struct hs_bytes middle,
                       struct hs_bytes last)
{
    struct hs_buffer *path = hs_buffer_reset(&index->path);
    hs_buffer_add_text(path, folder);
    hs_buffer_add_text(path, *folder && !hs_starts_with(middle, "/") ? "/" : "");
    hs_buffer_add(path, middle);
    hs_buffer_add(path, last);
    hs_buffer_add(path, hs_bytes_at("", 1));
    HS_TRY(path->status);
    return add_file(index, (const char *)path->bytes.at);
}

static hs_status probe_build_id(struct file_index *index, const char *folder, const char *build_id)
{
    if (!build_id || strlen(build_id) < 2)
        return HS_OK;
    struct hs_buffer *name = hs_buffer_reset(&index->resolver->text);
    hs_buffer_format(name, ".build-id/%.2s/%s.debug", build_id, build_id + 2);
    HS_TRY(name->status);
    return probe(index, folder, hs_buffer_bytes(name), HS_ABSENT);
}

static hs_status probe_folder(struct file_index *index, const char *folder,
                              const struct symbolized_binary *binary)
{
    const struct hs_bytes paths[] = {hs_text(binary->path), hs_after_last(hs_text(binary->path), '/')};
    for (size_t i = 0; i < HS_COUNT(paths); i++) {
        HS_TRY(probe(index, folder, paths[i], HS_ABSENT));
        if (hs_contains(paths[i], APK_PREFIX))
            HS_TRY(probe(index, folder, hs_before(paths[i], APK_PREFIX), hs_after(paths[i], APK_PREFIX)));
    }
    return probe_build_id(index, folder, binary->build_id);
}

/* The places where debuggers look for the separate debug file of a binary. */
static hs_status probe_debug_file(struct file_index *index, struct elf_facts binary)
{
    struct hs_resolver *resolver = index->resolver;
    HS_TRY(probe_build_id(index, SYSTEM_DEBUG_FOLDER, hs_resolver_text(resolver, binary.build_id)));
    if (!binary.debug_link)
        return HS_OK;
    struct hs_bytes path = hs_text(hs_resolver_text(resolver, binary.path));
    struct hs_bytes folder = hs_head(path, path.size - hs_after_last(path, '/').size);
    const char *link = hs_resolver_text(resolver, binary.debug_link);
    HS_TRY(probe(index, "", folder, hs_text(link)));
    HS_TRY(probe(index, SYSTEM_DEBUG_FOLDER, folder, hs_text(link)));
    hs_buffer_format(hs_buffer_reset(&resolver->text), ".debug/%s", link);
    HS_TRY(resolver->text.status);
    return probe(index, "", folder, hs_buffer_bytes(&resolver->text));
}

static void offer(struct build *build, const struct elf_facts *file)
{
    if (!build->layout.path || file->has_code > build->layout.has_code)
        build->layout = *file;
    if (!build->symbols.path || file->symbols > build->symbols.symbols)
        build->symbols = *file;
    if (!build->dwarf.path && file->has_dwarf)
        build->dwarf = *file;
}

static void offer_all(const struct file_index *index, hs_string build_id, struct build *build)
{
    FOR_EACH_FILE(row, &index->by_build_id, build_id)
    offer(build, &index->files.at[row]);
}

static void note_refusal(const struct file_index *index, const struct elf_facts *file,
                         struct symbolized_binary *binary)
{
    binary->wrong_file = hs_resolver_text(index->resolver, file->path);
    binary->wrong_build_id = file->build_id ? hs_resolver_text(index->resolver, file->build_id) : "";
}

/* A file whose path ends in the binary's whole path is taken. Otherwise all of its name must be one build. */
static const struct elf_facts *choose_by_name(const struct file_index *index, bool may_have_id,
                                              struct symbolized_binary *binary)
{
    const struct elf_facts *chosen = NULL;
    const struct elf_facts *rival = NULL;
    FOR_EACH_FILE(row, &index->by_name, find_string(index, file_name(binary->path)))
    {
        const struct elf_facts *file = &index->files.at[row];
        if (file->build_id && !may_have_id)
            continue;
        if (*binary->path == '/' &&
            hs_ends_with(hs_text(hs_resolver_text(index->resolver, file->path)), binary->path))
            return file;
        if (!chosen)
            chosen = file;
        else if (!file->build_id || file->build_id != chosen->build_id)
            rival = file;
    }
    if (rival)
        note_refusal(index, rival, binary);
    return rival ? NULL : chosen;
}

hs_status hs_file_index_find(struct file_index *index, const struct symbol_search *search,
                             bool format_omits_ids, struct symbolized_binary *binary, struct build *build)
{
    if (search->tries_own_paths && *binary->path == '/')
        HS_TRY(add_file(index, binary->path));
    for (size_t i = 0; i < search->place_count; i++) {
        if (search->places[i].is_probed)
            HS_TRY(probe_folder(index, search->places[i].path, binary));
    }
    if (search->tries_system_debug)
        HS_TRY(probe_build_id(index, SYSTEM_DEBUG_FOLDER, binary->build_id));

    *build = (struct build){0};
    hs_string build_id = find_string(index, hs_text(binary->build_id));
    const struct elf_facts *named =
        *binary->build_id ? NULL : choose_by_name(index, format_omits_ids, binary);
    if (named) {
        offer(build, named);
        build_id = named->build_id;
    }
    offer_all(index, build_id, build);
    if (build->layout.build_id && !build->dwarf.path) {
        HS_TRY(probe_debug_file(index, build->layout));
        offer_all(index, build_id, build);
    }
    uint32_t namesake = hs_multimap_first(&index->by_name, find_string(index, file_name(binary->path)));
    if (!build->layout.path && *binary->build_id && namesake != HS_NONE)
        note_refusal(index, &index->files.at[namesake], binary);
    return HS_OK;
}

const char *hs_file_index_find_dwarf(struct file_index *index, struct hs_bytes build_id)
{
    struct hs_buffer *hex = hs_buffer_reset(&index->resolver->text);
    hs_buffer_add_hex(hex, build_id);
    struct build build = {0};
    offer_all(index, find_string(index, hs_buffer_bytes(hex)), &build);
    return hs_resolver_text(index->resolver, build.dwarf.path ? build.dwarf.path : build.layout.path);
}
