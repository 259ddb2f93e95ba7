/* What a recording could not follow. Each gap is a sentence, which is both printed and stored in the trace.
 */
#ifndef RECORD_DRIVER_GAPS_H
#define RECORD_DRIVER_GAPS_H

#include "base/string_set.h"
#include "record/driver/trace_file.h"
#include "record/protocol.h"

struct gaps {
    struct trace_file *file;
    struct hs_strings sentences;
    uint64_t unlisted_count;
};

/* Why a program or library is not recorded, as a clause that begins with "it". */
const char *gap_reason(enum gap_cause cause);

/* A sentence that is there already is not added again. */
void gaps_add(struct gaps *gaps, const char *format, ...) __attribute__((format(printf, 2, 3)));
void gaps_add_cause(struct gaps *gaps, enum gap_cause cause, const char *subject);
void gaps_add_board(struct gaps *gaps, const struct board *board);

/* Writes them to the trace, and to standard error. */
void gaps_tell(struct gaps *gaps);

#endif
