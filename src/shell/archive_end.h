/* Whether an archive ends as it should. libarchive takes a tar file that stops between two members for whole,
 * and passes over a member of a zip file whose header it cannot find. */
#ifndef SHELL_ARCHIVE_END_H
#define SHELL_ARCHIVE_END_H

#include "base/bytes.h"
#include "host/buffer.h"

/* All zeros is an archive of which nothing has come. The caller frees the tail. */
struct archive_end {
    int64_t size;
    int64_t content_size; /* Without the zeros at its end. */
    struct buffer tail;
};

void archive_end_add(struct archive_end *end, struct hs_bytes bytes);

/* Both return what is wrong, or NULL, once all bytes are added. `marker_at` is where the members ended. */
const char *tar_end_trouble(const struct archive_end *end, int64_t marker_at);
const char *zip_end_trouble(const struct archive_end *end, uint64_t entries_read);

#endif
