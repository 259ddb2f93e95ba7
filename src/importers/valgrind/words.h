/* Frames and times, as Valgrind's tools write them. */
#ifndef HS_IMPORTERS_VALGRIND_WORDS_H
#define HS_IMPORTERS_VALGRIND_WORDS_H

#include "importers/file.h"
#include "importers/profiles/samples.h"

/* The frame for `0x4005D6: load (app.c:12)`, `0x4005D6: ??? (in /usr/bin/app)` or a bare name. */
hs_status hs_track_valgrind_frame(struct hs_sample_writer *writer, struct hs_bytes text, uint32_t *frame);

/* Records the unit of the file's times. *scale turns one into a `ts`; it is 1 if they count instructions or
 * bytes. */
hs_status hs_use_valgrind_time_unit(struct hs_file *file, struct hs_bytes unit, int64_t *scale);

/* It stays far enough from the end of the range for later dumps to follow. */
static inline int64_t hs_valgrind_ts(int64_t time, int64_t scale)
{
    return HS_MIN(time, INT64_MAX / 2 / scale) * scale;
}

#endif
