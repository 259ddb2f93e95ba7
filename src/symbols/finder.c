#include "symbols/finder.h"

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"
#define APK_PREFIX "base.apk!"

/* The files that have one value of a key: those that were probed, then those in the trees, newest first. */
struct matches {
    const struct hs_file_index *indexes[2];
    uint32_t rows[2];
    enum hs_file_key key;
};

static struct matches find_matches(const struct hs_finder *finder, enum hs_file_key key,
                                   struct hs_bytes value)
{
    struct matches matches = {{&finder->probed, &finder->places->index}, .key = key};
    for (size_t i = 0; i < HS_COUNT(matches.indexes); i++)
        matches.rows[i] = hs_file_index_first(matches.indexes[i], key, value);
    return matches;
}

/* NULL after the last. It is borrowed until a file is added. */
static const struct elf_facts *next_match(struct matches *matches)
{
    for (size_t i = 0; i < HS_COUNT(matches->indexes); i++) {
        uint32_t row = matches->rows[i];
        if (row == HS_NONE)
            continue;
        matches->rows[i] = hs_multimap_next(&matches->indexes[i]->by[matches->key], row);
        return &matches->indexes[i]->files.at[row];
    }
    return NULL;
}

static hs_status add_file(struct hs_finder *finder, const char *path)
{
    if (hs_file_index_first(&finder->places->index, HS_BY_PATH, hs_text(path)) != HS_NONE)
        return HS_OK;
    return hs_file_index_add(finder->resolver->pool, &finder->probed, finder->resolver, path);
}

/* Adds the file at the path that these parts make, if there is one. */
static hs_status probe(struct hs_finder *finder, const char *folder, struct hs_bytes middle,
                       struct hs_bytes last)
{
    struct hs_buffer *path = hs_buffer_reset(&finder->path);
    hs_buffer_add_text(path, folder);
    hs_buffer_add_text(path, *folder && !hs_starts_with(middle, "/") ? "/" : "");
    hs_buffer_add(path, middle);
    hs_buffer_add(path, last);
    hs_buffer_add(path, hs_bytes_at("", 1));
    HS_TRY(path->status);
    return add_file(finder, (const char *)path->bytes.at);
}

static hs_status probe_build_id(struct hs_finder *finder, const char *folder, const char *build_id)
{
    if (!build_id || strlen(build_id) < 2)
        return HS_OK;
    struct hs_buffer *name = hs_buffer_reset(&finder->resolver->text);
    hs_buffer_format(name, ".build-id/%.2s/%s.debug", build_id, build_id + 2);
    HS_TRY(name->status);
    return probe(finder, folder, hs_buffer_bytes(name), HS_ABSENT);
}

static hs_status probe_folder(struct hs_finder *finder, const char *folder, const struct hs_binary *binary)
{
    const struct hs_bytes paths[] = {hs_text(binary->path), hs_after_last(hs_text(binary->path), '/')};
    for (size_t i = 0; i < HS_COUNT(paths); i++) {
        HS_TRY(probe(finder, folder, paths[i], HS_ABSENT));
        if (hs_contains(paths[i], APK_PREFIX))
            HS_TRY(probe(finder, folder, hs_before(paths[i], APK_PREFIX), hs_after(paths[i], APK_PREFIX)));
    }
    return probe_build_id(finder, folder, binary->build_id);
}

static hs_status probe_places(struct hs_finder *finder, const struct hs_binary *binary)
{
    const struct hs_places *places = finder->places;
    if (hs_places_include(places, HS_PLACE_OWN_PATHS) && *binary->path == '/' && !binary->has_changed)
        HS_TRY(add_file(finder, binary->path));
    for (uint32_t i = 0; i < places->all.count; i++) {
        if (places->all.at[i].kind == HS_PLACE_USUAL_NAMES)
            HS_TRY(probe_folder(finder, places->all.at[i].path, binary));
    }
    return hs_places_include(places, HS_PLACE_SYSTEM_DEBUG)
               ? probe_build_id(finder, SYSTEM_DEBUG_FOLDER, binary->build_id)
               : HS_OK;
}

/* The places where debuggers look for the separate debug file of a binary. */
static hs_status probe_debug_file(struct hs_finder *finder, struct elf_facts binary)
{
    HS_TRY(probe_build_id(finder, SYSTEM_DEBUG_FOLDER, binary.build_id));
    if (!binary.debug_link)
        return HS_OK;
    struct hs_bytes path = hs_text(binary.path);
    struct hs_bytes folder = hs_head(path, path.size - hs_after_last(path, '/').size);
    HS_TRY(probe(finder, "", folder, hs_text(binary.debug_link)));
    HS_TRY(probe(finder, SYSTEM_DEBUG_FOLDER, folder, hs_text(binary.debug_link)));
    struct hs_buffer *hidden = hs_buffer_reset(&finder->resolver->text);
    hs_buffer_format(hidden, ".debug/%s", binary.debug_link);
    HS_TRY(hidden->status);
    return probe(finder, "", folder, hs_buffer_bytes(hidden));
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

static void offer_all(const struct hs_finder *finder, struct hs_bytes build_id, struct build *build)
{
    struct matches matches = find_matches(finder, HS_BY_BUILD_ID, build_id);
    for (const struct elf_facts *file; (file = next_match(&matches));)
        offer(build, file);
}

static void note_refusal(struct hs_binary *binary, enum hs_binary_state why, const struct elf_facts *file)
{
    binary->state = why;
    binary->file = file->path;
    binary->file_build_id = file->build_id ? file->build_id : "";
}

/* A file whose path ends in the binary's whole path is taken. Otherwise all of its name must be one build. */
static const struct elf_facts *choose_by_name(const struct hs_finder *finder, bool may_have_id,
                                              struct hs_binary *binary)
{
    const struct elf_facts *chosen = NULL;
    const struct elf_facts *rival = NULL;
    struct matches namesakes = find_matches(finder, HS_BY_NAME, hs_binary_name(binary->path));
    for (const struct elf_facts *file; (file = next_match(&namesakes));) {
        if (file->build_id && !may_have_id)
            continue;
        if (*binary->path == '/' && hs_ends_with(hs_text(file->path), binary->path))
            return file;
        if (!chosen)
            chosen = file;
        else if (!file->build_id || !hs_equal(hs_text(file->build_id), hs_text(chosen->build_id)))
            rival = file;
    }
    if (rival)
        note_refusal(binary, HS_BINARY_AMBIGUOUS, rival);
    return rival ? NULL : chosen;
}

hs_status hs_find_build(struct hs_finder *finder, bool format_omits_ids, struct hs_binary *binary,
                        struct build *build)
{
    HS_TRY(probe_places(finder, binary));
    *build = (struct build){0};
    binary->state = HS_BINARY_MISSING;
    const struct elf_facts *named =
        *binary->build_id ? NULL : choose_by_name(finder, format_omits_ids, binary);
    struct hs_bytes build_id = hs_text(named ? named->build_id : binary->build_id);
    if (named)
        offer(build, named);
    offer_all(finder, build_id, build);
    if (build->layout.build_id && !build->dwarf.path) {
        HS_TRY(probe_debug_file(finder, build->layout));
        offer_all(finder, build_id, build);
    }
    struct matches namesakes = find_matches(finder, HS_BY_NAME, hs_binary_name(binary->path));
    const struct elf_facts *namesake = next_match(&namesakes);
    if (build->layout.path) {
        binary->state = HS_BINARY_FOUND;
        binary->file = build->dwarf.path ? build->dwarf.path : build->symbols.path;
    } else if (*binary->build_id && namesake) {
        note_refusal(binary, HS_BINARY_WRONG_BUILD, namesake);
    }
    return HS_OK;
}

hs_status hs_find_dwarf(struct hs_finder *finder, struct hs_bytes build_id, const char **path)
{
    struct hs_buffer *hex = hs_buffer_reset(&finder->resolver->text);
    hs_buffer_add_hex(hex, build_id);
    HS_TRY(hex->status);
    struct build build = {0};
    offer_all(finder, hs_buffer_bytes(hex), &build);
    *path = build.dwarf.path ? build.dwarf.path : build.layout.path;
    return HS_OK;
}
