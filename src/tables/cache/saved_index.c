#include "tables/cache/saved_index.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/parallel.h"
#include "tables/cache/key.h"
#include "tables/cache/saver.h"
#include "tables/cache/store_image.h"

#define STORE_SECTION "store"

enum { SECTION_NAME_SIZE = sizeof "dump/4294967295" };

/* The dumps that are not the input itself, such as an inflated one, have sections of their own. */
struct saved_store {
    struct hs_store store;
    uint32_t packing, dump_count;
};

struct hs_saved_index {
    struct hs_saver saver;
    struct hs_pool pool;
    char folder[PATH_MAX];
    struct hs_index_preamble preamble;
    uint64_t least_content;
    int input;

    struct hs_bytes file; /* Mapped. Absent unless the index was found. */
    HS_ARRAY(struct hs_saved_section) sections;

    struct saved_store being_saved;
    uint64_t variant;
    bool is_variant_unknown, has_added_parts;
    uint32_t strings_saved;
};

static void list_store_arrays(struct hs_image *image, void *value)
{
    hs_image_store(image, &((struct saved_store *)value)->store);
}

static const struct hs_layout_of_image store_layout = {sizeof(struct saved_store), list_store_arrays};

static const struct hs_saved_section *find_section(const struct hs_saved_index *saved, uint64_t variant,
                                                   const char *name)
{
    for (uint32_t i = 0; i < saved->sections.count; i++)
        if (saved->sections.at[i].variant == variant && strcmp(saved->sections.at[i].name, name) == 0)
            return &saved->sections.at[i];
    return NULL;
}

static char *name_dump(char name[SECTION_NAME_SIZE], uint32_t number)
{
    snprintf(name, SECTION_NAME_SIZE, "dump/%u", number);
    return name;
}

static void unmap(struct hs_saved_index *saved)
{
    if (saved->file.data)
        munmap((void *)saved->file.data, saved->file.size);
    saved->file = HS_ABSENT;
    saved->sections.count = 0;
}

/* Anyone else who can write the file could make the program do anything. */
static bool map_own_file(struct hs_saved_index *saved)
{
    struct stat status;
    if (fstat(saved->saver.fd, &status) != 0 || !S_ISREG(status.st_mode) || status.st_uid != geteuid() ||
        status.st_mode & (S_IRWXG | S_IRWXO) || (uint64_t)status.st_size < sizeof saved->preamble)
        return false;
    void *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, saved->saver.fd, 0);
    if (bytes != MAP_FAILED)
        saved->file = hs_bytes_at(bytes, (size_t)status.st_size);
    return bytes != MAP_FAILED;
}

static hs_status read_sections(struct hs_saved_index *saved, struct hs_env *env, struct hs_index_end *end,
                               bool *is_sound)
{
    const struct hs_index_preamble *preamble = (const struct hs_index_preamble *)saved->file.data;
    *is_sound = false;
    if (memcmp(preamble->magic, HS_INDEX_MAGIC, sizeof preamble->magic) != 0 ||
        memcmp(&preamble->key, &saved->preamble.key, sizeof preamble->key) != 0)
        return HS_OK;
    *end = hs_end_of_preamble(preamble);
    for (struct hs_saved_section section; hs_read_section(saved->saver.fd, saved->file, end, &section);)
        HS_TRY(HS_PUSH(&saved->pool, &saved->sections, section));
    const struct hs_saved_section *store = find_section(saved, 0, STORE_SECTION);
    *is_sound = store;
    for (const struct hs_saved_section *section = saved->sections.at; *is_sound && section <= store;
         section++)
        HS_TRY(hs_check_payload(env, saved->file, section, is_sound));
    return HS_OK;
}

/* A file that is of no use is removed, unless its writer is still at work. */
static hs_status open_file(struct hs_saved_index *saved, struct hs_env *env)
{
    struct hs_saver *saver = &saved->saver;
    const int flags = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    saver->fd = openat(saver->folder, saver->name, O_RDWR | flags);
    if (saver->fd < 0 && errno != ENOENT)
        saver->fd = openat(saver->folder, saver->name, O_RDONLY | flags);
    if (saver->fd < 0)
        return HS_OK;
    const bool is_at_rest = flock(saver->fd, LOCK_SH | LOCK_NB) == 0;
    bool is_sound = map_own_file(saved);
    flock(saver->fd, LOCK_UN);
    struct hs_index_end end = {0};
    if (is_sound)
        HS_TRY(read_sections(saved, env, &end, &is_sound));
    if (is_sound && (end.offset == saved->file.size || !is_at_rest)) {
        futimens(saver->fd, NULL);
        hs_resume_saving(saver, end);
        return HS_OK;
    }
    if (is_at_rest)
        hs_remove_index(saver);
    unmap(saved);
    close(saver->fd);
    saver->fd = -1;
    return HS_OK;
}

static int open_folder(const char *path)
{
    return open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

/* An index holds heap contents, so it should not outlive its dump until the next large one is saved. */
static void sweep_once(struct hs_env *env, const char *path)
{
    static atomic_flag is_done = ATOMIC_FLAG_INIT;
    int folder = atomic_flag_test_and_set(&is_done) ? -1 : open_folder(path);
    if (folder < 0)
        return;
    struct hs_pool scratch = hs_pool_new(env);
    hs_sweep_cache(&scratch, folder, &(hs_cache_entries){0});
    hs_pool_clear(&scratch);
    close(folder);
}

hs_status hs_look_up_index(struct hs_store *store, const struct hs_cache_options *options, int input)
{
    struct hs_env *env = store->pool.env;
    char folder[PATH_MAX];
    struct hs_index_preamble preamble;
    if (!hs_find_cache_folder(options->choice, folder))
        return HS_OK;
    sweep_once(env, folder);
    if (!hs_describe_input(input, options->least_input, options->load_options, &preamble))
        return HS_OK;
    HS_TRY(hs_check_cache_cap(env));
    struct hs_saved_index *saved = store->saved = calloc(1, sizeof *saved);
    if (!saved)
        return HS_NOMEM;
    hs_saver_open(&saved->saver);
    saved->saver.may_start_thread = hs_thread_count(env) > 1;
    saved->pool = hs_pool_new(&saved->saver.env);
    memcpy(saved->folder, folder, sizeof folder);
    saved->preamble = preamble;
    saved->least_content = options->least_content;
    hs_name_index(&preamble.key, saved->saver.name);
    saved->input = fcntl(input, F_DUPFD_CLOEXEC, 0);
    saved->saver.folder = saved->input < 0 ? -1 : open_folder(folder);
    return saved->saver.folder < 0 ? HS_OK : open_file(saved, env);
}

bool hs_has_found_index(const struct hs_store *store)
{
    return store->saved && store->saved->file.data;
}

hs_status hs_restore_store(struct hs_store *store, uint32_t *packing)
{
    struct hs_saved_index *saved = store->saved;
    struct saved_store restored;
    HS_TRY(
        hs_open_image(&store->pool, store_layout, find_section(saved, 0, STORE_SECTION)->payload, &restored));
    restored.store.pool = store->pool;
    restored.store.saved = saved;
    restored.store.graph.values.files = NULL;
    *store = restored.store;
    *packing = restored.packing;
    store->pool.env->hash_seed = ((const struct hs_index_preamble *)saved->file.data)->hash_seed;
    for (uint32_t i = 0, number; i < restored.dump_count; i++) {
        char name[SECTION_NAME_SIZE];
        const struct hs_saved_section *copy = find_section(saved, 0, name_dump(name, i));
        struct hs_dump_files **files = &store->graph.values.files;
        HS_TRY(copy ? hs_add_dump_bytes(&store->pool, files, copy->payload)
                    : hs_add_dump_file(&store->pool, files, saved->input, &number));
    }
    if (!hs_is_input_unchanged(saved->input, &saved->preamble.key))
        return hs_fail(store->pool.env, HS_IO, "the file changed while it was being opened");
    return HS_OK;
}

static bool is_input(const struct hs_saved_index *saved, const struct hs_dump_file *dump)
{
    struct stat status;
    const struct hs_file_identity *input = &saved->preamble.key.input;
    return fstat(dump->fd, &status) == 0 && status.st_dev == input->device && status.st_ino == input->inode;
}

static bool is_worth_saving(const struct hs_saved_index *saved, const struct hs_dump_files *dumps)
{
    struct hs_env env;
    hs_env_init(&env, 0);
    struct hs_pool scratch = hs_pool_new(&env);
    struct hs_image image;
    hs_status status = hs_take_image(&scratch, store_layout, &saved->being_saved, &image);
    uint64_t size = 0;
    for (uint32_t i = 0; i < image.blocks.count; i++)
        size += image.blocks.at[i].size;
    for (uint32_t i = 0; dumps && i < dumps->files.count; i++)
        size += is_input(saved, &dumps->files.at[i]) ? 0 : dumps->files.at[i].size;
    hs_pool_clear(&scratch);
    return status == HS_OK && size >= saved->least_content;
}

void hs_save_store(struct hs_store *store, uint32_t packing)
{
    struct hs_saved_index *saved = store->saved;
    if (!saved)
        return;
    const struct hs_dump_files *dumps = store->graph.values.files;
    saved->being_saved = (struct saved_store){*store, packing, dumps ? dumps->files.count : 0};
    if (!hs_is_input_unchanged(saved->input, &saved->preamble.key) || !is_worth_saving(saved, dumps))
        return;
    if (saved->saver.folder < 0) {
        hs_make_cache_folder(saved->folder);
        saved->saver.folder = open_folder(saved->folder);
    }
    uint32_t copies = 0;
    for (uint32_t i = 0; dumps && i < dumps->files.count; i++)
        copies += !is_input(saved, &dumps->files.at[i]);
    saved->preamble.hash_seed = store->pool.env->hash_seed;
    hs_begin_saving(&saved->saver, &saved->preamble, copies + 1);
    for (uint32_t i = 0; dumps && i < dumps->files.count; i++) {
        char name[SECTION_NAME_SIZE];
        const struct hs_dump_file *dump = &dumps->files.at[i];
        if (!is_input(saved, dump))
            hs_order_saving(&saved->saver, (struct hs_save_order){name_dump(name, i), .source = dump->fd,
                                                                  .source_size = dump->size});
    }
    hs_order_saving(&saved->saver, (struct hs_save_order){STORE_SECTION, .layout = store_layout,
                                                          .value = &saved->being_saved});
}

void hs_give_up_index(struct hs_store *store, int *input)
{
    *input = -1;
    if (hs_has_found_index(store)) {
        *input = store->saved->input;
        store->saved->input = -1;
        lseek(*input, (off_t)store->saved->preamble.key.start, SEEK_SET);
    }
    hs_close_index(store->saved, store->pool.env);
    store->saved = NULL;
}

hs_status hs_change_saved_store(struct hs_store *store, struct hs_bytes changes)
{
    struct hs_saved_index *saved = store->saved;
    if (!saved)
        return HS_OK;
    saved->variant = hs_checksum(saved->variant, changes) | 1;
    saved->has_added_parts = false;
    if (!saved->file.data)
        return HS_OK;
    /* The mapping is private, so only the pages that change are copied. */
    const struct hs_bytes rows = find_section(saved, 0, STORE_SECTION)->payload;
    const size_t before = (uintptr_t)rows.data % (size_t)sysconf(_SC_PAGESIZE);
    bool is_writable =
        mprotect((void *)(rows.data - before), before + rows.size, PROT_READ | PROT_WRITE) == 0;
    return is_writable ? HS_OK : hs_fail_short(store->pool.env, HS_SHORT_OF_MEMORY);
}

void hs_doubt_saved_store(struct hs_store *store)
{
    if (store->saved)
        store->saved->is_variant_unknown = true;
}

static bool has_parts(const struct hs_saved_index *saved)
{
    return saved && !saved->is_variant_unknown;
}

hs_status hs_restore_part_strings(struct hs_saved_index *saved, hs_status (*add)(void *, struct hs_bytes),
                                  void *context)
{
    /* The strings of the parts that this process has added are in the file, but not in `sections`. */
    if (saved && saved->has_added_parts)
        saved->is_variant_unknown = true;
    if (!has_parts(saved))
        return HS_OK;
    saved->strings_saved = 0;
    for (uint32_t i = 0; i < saved->sections.count; i++) {
        const struct hs_saved_section *section = &saved->sections.at[i];
        struct hs_bytes rest = section->variant == saved->variant ? section->strings : HS_ABSENT;
        for (uint32_t size; rest.size; rest = hs_skip(rest, sizeof size + size), saved->strings_saved++) {
            memcpy(&size, rest.data, sizeof size);
            HS_TRY(add(context, hs_bytes_at(rest.data + sizeof size, size)));
        }
    }
    return HS_OK;
}

bool hs_has_saved_part(const struct hs_saved_index *saved, const char *name)
{
    return has_parts(saved) && find_section(saved, saved->variant, name);
}

hs_status hs_restore_part(struct hs_saved_index *saved, struct hs_pool *kept, const char *name,
                          struct hs_layout_of_image layout, const void **part)
{
    const struct hs_saved_section *section =
        has_parts(saved) ? find_section(saved, saved->variant, name) : NULL;
    bool is_sound = true;
    if (!section)
        return HS_OK;
    HS_TRY(hs_check_payload(kept->env, saved->file, section, &is_sound));
    if (!is_sound) {
        hs_stop_saving(&saved->saver);
        hs_remove_index(&saved->saver);
        return HS_OK;
    }
    void *restored = hs_alloc(kept, 1, layout.size);
    HS_TRY(restored ? hs_open_image(kept, layout, section->payload, restored) : HS_NOMEM);
    *part = restored;
    return HS_OK;
}

void hs_save_part(struct hs_saved_index *saved, const char *name, struct hs_layout_of_image layout,
                  const void *part, const struct hs_strings *strings)
{
    if (!has_parts(saved))
        return;
    const uint32_t count = strings->entries.count - saved->strings_saved;
    const struct hs_string_entry *first = count ? strings->entries.at + saved->strings_saved : NULL;
    hs_order_saving(&saved->saver, (struct hs_save_order){name, saved->variant, first, count, layout, part});
    saved->strings_saved += count;
    saved->has_added_parts = true;
}

void hs_settle_index(struct hs_saved_index *saved, struct hs_env *caller)
{
    if (saved)
        hs_finish_saving(&saved->saver, caller);
}

void hs_close_index(struct hs_saved_index *saved, struct hs_env *caller)
{
    if (!saved)
        return;
    hs_settle_index(saved, caller);
    unmap(saved);
    if (saved->input >= 0)
        close(saved->input);
    hs_pool_clear(&saved->pool);
    hs_saver_close(&saved->saver);
    free(saved);
}
