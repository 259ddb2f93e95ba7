#include "tables/dump_files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

enum { PAGE_BYTES = 16 << 10, MOST_PAGES = 256, TEXT_PIECE = 4096, LONGEST_TEXT = 1000000000 };

struct hs_cached_page {
    uint64_t number;
    uint32_t file;
    bool is_filled;
    uint8_t bytes[PAGE_BYTES];
};

static hs_status add_file(struct hs_pool *pool, struct hs_dump_files **files, struct hs_dump_file file)
{
    if (!*files && !(*files = hs_alloc(pool, 1, sizeof **files)))
        return HS_NOMEM;
    struct hs_dump_files *all = *files;
    all->pool = all->text.pool = pool;
    HS_TRY(HS_PUSH(pool, &all->files, file));
    uint32_t wanted = (uint32_t)HS_MIN(file.size / PAGE_BYTES + 1, MOST_PAGES);
    hs_drop_read_cache(all);
    all->page_count = HS_MAX(all->page_count, wanted);
    return HS_OK;
}

hs_status hs_add_dump_file(struct hs_pool *pool, struct hs_dump_files **files, int fd, uint32_t *number)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return hs_fail_io(pool->env, "cannot read", errno);
    HS_TRY(add_file(pool, files, (struct hs_dump_file){-1, (uint64_t)status.st_size, status.st_mtim}));
    *number = (*files)->files.count - 1;
    int copy = (*files)->files.at[*number].fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
    return copy < 0 ? hs_fail_io(pool->env, "cannot keep the file open", errno) : HS_OK;
}

hs_status hs_add_dump_bytes(struct hs_pool *pool, struct hs_dump_files **files, struct hs_bytes copy)
{
    return add_file(pool, files, (struct hs_dump_file){-1, copy.size, .copy = copy.data});
}

void hs_drop_read_cache(struct hs_dump_files *files)
{
    if (!files)
        return;
    for (size_t i = 0; i < HS_CHARSET_COUNT; i++)
        if (files->converters[i])
            iconv_close(files->converters[i]);
    hs_free(files->pool, files->pages);
    hs_free(files->pool, files->text.bytes.at);
    *files = hs_dump_files_again(files, files->pool);
}

void hs_close_dump_files(struct hs_dump_files *files)
{
    hs_drop_read_cache(files);
    for (uint32_t i = 0; files && i < files->files.count; i++)
        if (files->files.at[i].fd >= 0)
            close(files->files.at[i].fd);
}

static bool is_unchanged(const struct hs_dump_file *file)
{
    struct stat now;
    return fstat(file->fd, &now) == 0 && (uint64_t)now.st_size == file->size &&
           now.st_mtim.tv_sec == file->modified.tv_sec && now.st_mtim.tv_nsec == file->modified.tv_nsec;
}

static hs_status fill_page(struct hs_dump_files *files, struct hs_cached_page *page)
{
    struct hs_env *env = files->pool->env;
    const struct hs_dump_file *file = &files->files.at[page->file];
    HS_TRY(hs_check_cancelled(env));
    uint64_t start = HS_MIN(page->number * PAGE_BYTES, file->size);
    size_t size = (size_t)HS_MIN(file->size - start, PAGE_BYTES);
    memset(page->bytes + size, 0, PAGE_BYTES - size);
    if (file->copy) {
        memcpy(page->bytes, file->copy + start, size);
        return HS_OK;
    }
    int error = hs_read_at(file->fd, start, page->bytes, size);
    if (!is_unchanged(file))
        return hs_fail(env, HS_IO,
                       "the dump's file has changed since it was loaded; load it again to read values");
    return hs_read_status(env, error);
}

void hs_read_dump(struct hs_dump_files *files, struct hs_file_place place, void *data, size_t size)
{
    uint8_t *out = data;
    if (!files->pages && files->failure == HS_OK &&
        !(files->pages = hs_alloc(files->pool, files->page_count, sizeof *files->pages)))
        files->failure = HS_NOMEM;
    while (size && files->failure == HS_OK) {
        uint64_t number = place.offset / PAGE_BYTES;
        struct hs_cached_page *page = &files->pages[(number + place.file) % files->page_count];
        if (!page->is_filled || page->number != number || page->file != place.file) {
            page->number = number;
            page->file = place.file;
            files->failure = fill_page(files, page);
            page->is_filled = files->failure == HS_OK;
            continue;
        }
        size_t part = HS_MIN(size, PAGE_BYTES - place.offset % PAGE_BYTES);
        memcpy(out, page->bytes + place.offset % PAGE_BYTES, part);
        out += part;
        size -= part;
        place.offset += part;
    }
    if (size)
        memset(out, 0, size);
}

static hs_status open_converter(struct hs_dump_files *files, enum hs_charset charset)
{
    static const char *const names[] = {"ISO-8859-1", "UTF-16LE", "UTF-16BE"};
    if (files->converters[charset])
        return HS_OK;
    iconv_t converter = iconv_open("UTF-8", names[charset]);
    if ((intptr_t)converter == -1)
        return hs_fail_io(files->pool->env, "cannot convert Java strings", errno);
    files->converters[charset] = converter;
    return HS_OK;
}

static hs_status convert(struct hs_dump_files *files, struct hs_file_place place, uint64_t size,
                         enum hs_charset charset)
{
    if (size > LONGEST_TEXT)
        return hs_fail(files->pool->env, HS_LIMIT, "a string is past the limit of %d bytes", LONGEST_TEXT);
    HS_TRY(open_converter(files, charset));
    for (uint64_t done = 0; done < size && files->failure == HS_OK;) {
        char piece[TEXT_PIECE];
        char converted[2 * TEXT_PIECE];
        size_t piece_size = (size_t)HS_MIN(size - done, sizeof piece);
        hs_read_dump(files, hs_place_after(place, done), piece, piece_size);
        char *in = piece;
        char *out = converted;
        size_t left = piece_size;
        size_t room = sizeof converted;
        iconv(files->converters[charset], &in, &left, &out, &room);
        hs_buffer_add(&files->text, hs_bytes_at(converted, sizeof converted - room));
        if (left == piece_size) { /* Otherwise the next piece starts with what stopped it. */
            hs_buffer_add_text(&files->text, "\xef\xbf\xbd");
            done += 2;
        }
        done += piece_size - left;
    }
    return files->failure == HS_OK ? files->text.status : files->failure;
}

struct hs_bytes hs_read_dump_text(struct hs_dump_files *files, struct hs_file_place place, uint64_t size,
                                  enum hs_charset charset)
{
    hs_buffer_reset(&files->text);
    if (files->failure == HS_OK)
        files->failure = convert(files, place, size, charset);
    return hs_buffer_bytes(&files->text);
}
