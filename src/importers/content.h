/* The bytes of a file, for an importer that goes over them more than once. A regular file is read where it
 * lies. Other bytes stay in memory while they are few, and then go to a temporary file. Both are read through
 * a window, which grows only for a line or record that is larger. */
#ifndef HS_IMPORTERS_CONTENT_H
#define HS_IMPORTERS_CONTENT_H

#include "importers/spool.h"

struct hs_content {
    struct hs_spool spool;
    int fd; /* -1 while the window has everything. */
    uint64_t start, size;
    hs_u8_array window;
    uint64_t window_offset, furthest_offset;
    int error; /* An errno value. Once it is set there are no more bytes. */
};

static inline struct hs_content hs_content_new(struct hs_pool *pool)
{
    return (struct hs_content){.spool = hs_spool_new(pool), .fd = -1};
}

hs_status hs_content_add(struct hs_content *content, struct hs_bytes bytes);

/* Makes sure that `fd` has all the bytes. */
hs_status hs_content_move_to_file(struct hs_content *content);

struct hs_bytes hs_content_slide(struct hs_content *content, uint64_t offset, uint64_t size);

/* At least `size` bytes from `offset` on, or all that are left; none after a failure. Borrowed until the next
 * call. */
static inline struct hs_bytes hs_content_at(struct hs_content *content, uint64_t offset, uint64_t size)
{
    uint64_t skipped = offset - content->window_offset;
    if (HS_LIKELY(skipped < content->window.count && size <= content->window.count - skipped))
        return hs_bytes_at(content->window.at + skipped, (size_t)(content->window.count - skipped));
    return hs_content_slide(content, offset, size);
}

/* A failure to read, if there was one, and else `status`: whatever came of the missing bytes is not the
 * cause. */
hs_status hs_content_status(const struct hs_content *content, hs_status status);

/* Closes the temporary file. It may be called again. */
void hs_content_close(struct hs_content *content);

#endif
