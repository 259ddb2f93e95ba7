/* One input, from its first byte to the last tracker call. It peels off compression, tells the format and
 * hands the bytes to that format's importer. */
#ifndef HS_IMPORTERS_INPUT_H
#define HS_IMPORTERS_INPUT_H

#include "importers/decompressor.h"
#include "importers/format.h"
#include "importers/spool.h"
#include "trackers/trackers.h"

enum { HS_MAX_COMPRESSION_LAYERS = 3 };

/* The input itself, or what a compressed layer holds. */
struct hs_layer {
    struct hs_input *input;
    uint64_t size;
    uint8_t start[HS_SNIFF_SIZE]; /* Held back until the format is known. */
    struct hs_decompressor *decompressor;
    struct hs_perfetto *perfetto;
};

struct hs_input {
    struct hs_trackers *trackers;
    struct hs_spool spool;
    struct hs_layer layers[HS_MAX_COMPRESSION_LAYERS + 1];
    uint64_t total_size;  /* 0 if unknown. */
    uint64_t fingerprint; /* Of the first bytes: the id of a trace that has none. */
    const char *first_corruption;
    uint64_t first_corruption_at;
    int64_t corruptions;
};

/* `input` must not move afterwards. */
void hs_input_open(struct hs_input *input, struct hs_trackers *trackers);

hs_status hs_input_feed(struct hs_input *input, struct hs_bytes bytes);

/* Feeds everything from the descriptor's position on. Nothing at all is an error. */
hs_status hs_input_read(struct hs_input *input, int fd);

hs_status hs_input_finish(struct hs_input *input);

/* Call it before the trackers are closed. It may be called again. */
void hs_input_close(struct hs_input *input);

#endif
