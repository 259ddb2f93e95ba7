/* Whether an archive ends as it should. libarchive takes a tar file that stops between two members for whole,
 * and passes over a member of a zip file whose header it cannot find. */
#ifndef HS_IMPORTERS_ARCHIVES_ARCHIVE_END_H
#define HS_IMPORTERS_ARCHIVES_ARCHIVE_END_H

#include "base/buffer.h"

/* It starts as zeros and a new buffer. */
struct hs_archive_end {
    int64_t size;
    int64_t content_size; /* Without the zeros at its end. */
    struct hs_buffer tail;
};

hs_status hs_archive_end_add(struct hs_archive_end *end, struct hs_bytes bytes);

/* Both return what is wrong, or NULL, once all bytes are added. `marker_at` is where the members ended. */
const char *hs_tar_end_trouble(const struct hs_archive_end *end, int64_t marker_at);
const char *hs_zip_end_trouble(const struct hs_archive_end *end, uint64_t entries_read);

#endif
