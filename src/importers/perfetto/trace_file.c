/* A Perfetto trace as a file of the input: the steps of its row in the table of importers. */
#include "base/lines.h"
#include "base/wire.h"
#include "importers/file.h"
#include "importers/perfetto/fields.h"
#include "importers/perfetto/framer.h"

/* A packet's tag is a line feed. A few bytes of text say nothing: they may be the start of a cut trace. */
bool hs_looks_like_perfetto(struct hs_bytes start)
{
    enum { FEW_BYTES = 16 };
    return hs_starts_with(start, "\n") &&
           (start.size < FEW_BYTES || !hs_is_text(start) || hs_looks_like_trace(start));
}

bool hs_looks_like_symbol_packets(struct hs_bytes start)
{
    struct hs_wire wire = hs_wire_open(hs_skip(start, 1));
    uint64_t size;
    uint64_t tag;
    return hs_looks_like_perfetto(start) && hs_wire_varint(&wire, &size) && size &&
           hs_wire_varint(&wire, &tag) && tag == HS_BYTES(HS_PACKET_MODULE_SYMBOLS);
}

/* The spool reads from one file. Later ones are copied, so that no number of them runs out of descriptors. */
hs_status hs_begin_perfetto(struct hs_file *file)
{
    struct hs_importers *importers = file->importers;
    bool is_in_spool = hs_file_is_plain(file) && importers->spool.input_fd < 0;
    if (is_in_spool)
        HS_TRY(hs_spool_use_file(&importers->spool, file->source.input_fd, file->source.input_start));
    if (!importers->perfetto)
        HS_TRY(hs_perfetto_open(importers->trackers, &importers->spool, &importers->perfetto));
    return hs_perfetto_begin_file(importers->perfetto, file->trace_id, file->name, is_in_spool);
}

hs_status hs_feed_perfetto(struct hs_file *file, struct hs_bytes bytes)
{
    return hs_perfetto_feed(file->importers->perfetto, bytes);
}

hs_status hs_end_perfetto(struct hs_file *file)
{
    return hs_perfetto_end_file(file->importers->perfetto);
}
