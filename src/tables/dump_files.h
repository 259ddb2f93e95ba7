/* The HPROF files of a store. Field values and array contents stay in them, and are read through a small
 * cache, one for each session, when a query asks. They are not mapped, so a file that shrinks is an error and
 * not a crash.
 *
 * A column's reader cannot fail. So a failed read gives zeros and leaves its status here, and whoever reads
 * such columns takes it afterwards. */
#ifndef HS_TABLES_DUMP_FILES_H
#define HS_TABLES_DUMP_FILES_H

#include <iconv.h>
#include <time.h>

#include "base/buffer.h"

struct hs_dump_file {
    int fd;
    uint64_t size;
    struct timespec modified;
    const uint8_t *copy; /* In the saved index. Then there is no descriptor. */
};

enum hs_charset { HS_LATIN_1, HS_UTF_16_LITTLE, HS_UTF_16_BIG, HS_CHARSET_COUNT };

struct hs_dump_files {
    struct hs_pool *pool;
    HS_ARRAY(struct hs_dump_file) files;
    struct hs_cached_page *pages; /* NULL until the first read. */
    uint32_t page_count;
    iconv_t converters[HS_CHARSET_COUNT]; /* NULL until needed. */
    struct hs_buffer text;                /* The last that was read. */
    hs_status failure;
};

struct hs_file_place {
    uint32_t file;
    uint64_t offset;
};

static inline struct hs_file_place hs_place_after(struct hs_file_place place, uint64_t bytes)
{
    return (struct hs_file_place){place.file, place.offset + bytes};
}

/* Takes its own descriptor. *files is NULL before the first call. */
hs_status hs_add_dump_file(struct hs_pool *pool, struct hs_dump_files **files, int fd, uint32_t *number);

/* The same for a copy in memory, which must outlive the files. */
hs_status hs_add_dump_bytes(struct hs_pool *pool, struct hs_dump_files **files, struct hs_bytes copy);

/* The same files with an empty cache, which comes from `pool`. Only the original is closed. */
static inline struct hs_dump_files hs_dump_files_again(const struct hs_dump_files *files,
                                                       struct hs_pool *pool)
{
    return (struct hs_dump_files){
        .pool = pool, .files = files->files, .page_count = files->page_count, .text = hs_buffer_new(pool)};
}

/* NULL is allowed. */
void hs_drop_read_cache(struct hs_dump_files *files);

/* Frees what is not in the pool. NULL is allowed. */
void hs_close_dump_files(struct hs_dump_files *files);

/* Bytes past the end of the file read as zeros. */
void hs_read_dump(struct hs_dump_files *files, struct hs_file_place place, void *data, size_t size);

/* As UTF-8 that lasts until the next call. Half a surrogate pair becomes U+FFFD. */
struct hs_bytes hs_read_dump_text(struct hs_dump_files *files, struct hs_file_place place, uint64_t size,
                                  enum hs_charset charset);

/* The first failure since the last call. NULL is allowed. */
static inline hs_status hs_take_read_failure(struct hs_dump_files *files)
{
    hs_status failure = files ? files->failure : HS_OK;
    if (failure != HS_OK)
        files->failure = HS_OK;
    return failure;
}

#endif
