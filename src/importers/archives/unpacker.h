/* Streams a tar or zip archive, or data in bzip2, lz4 or xz, through libarchive. Compression comes off in a
 * step of its own: on its way to the members, libarchive would stop before the checksum at the end. */
#ifndef HS_IMPORTERS_ARCHIVES_UNPACKER_H
#define HS_IMPORTERS_ARCHIVES_UNPACKER_H

#include "importers/archives/relay.h"

/* The kinds of message. Compressed data is one member. A text's bytes have no NUL after them. */
enum hs_unpacked {
    HS_UNPACKED_MEMBER, /* A regular file begins: its stated size, or 0, and its name. */
    HS_UNPACKED_DATA,   /* Its offset, and its bytes. A sparse member leaves out its runs of zeros. */
    HS_UNPACKED_WHOLE,  /* The member has ended as it should. */
    /* These end the member, if one has begun. Their bytes are the cause. */
    HS_UNPACKED_FAULT, /* Later members can be read. */
    HS_UNPACKED_FATAL,
    HS_UNPACKED_CUT, /* Fatal too, and met at the end of the input. */
};

struct hs_unpacker_sink {
    hs_status (*receive)(void *context, struct hs_relay_message message);
    void *context;
};

struct hs_unpacker_totals {
    uint64_t entry_count; /* With folders and links. */
    int64_t members_end;  /* An offset in the input. */
    bool is_zip;
};

struct hs_unpacker;

/* If the failure is that libarchive cannot be loaded, it sets *lacks_library. */
hs_status hs_unpacker_open(struct hs_pool *pool, bool is_archive, struct hs_unpacker_sink sink,
                           bool *lacks_library, struct hs_unpacker **out);
hs_status hs_unpacker_feed(struct hs_unpacker *unpacker, struct hs_bytes bytes);

/* `totals` may be NULL. */
hs_status hs_unpacker_end(struct hs_unpacker *unpacker, struct hs_unpacker_totals *totals);

/* Frees what is not in the pool. NULL is allowed. */
void hs_unpacker_close(struct hs_unpacker *unpacker);

/* libarchive has no code for a wrong checksum. */
bool hs_is_wrong_checksum(struct hs_bytes cause);

#endif
