/* Turns the bytes of a text file into UTF-8, for every input that is text. A byte order mark names the
 * encoding, as in the UTF-16 that Windows PowerShell writes. Without one the bytes are UTF-8 already, and are
 * left as they are. Line ends are for base/lines.h. */
#ifndef HS_BASE_ENCODING_H
#define HS_BASE_ENCODING_H

#include "base/buffer.h"

struct hs_encoding {
    const char *name; /* NULL for UTF-8. */
    size_t mark_size;
};

struct hs_encoding hs_encoding_of(struct hs_bytes start);

/* Converts from an encoding that has a name, as far as `room` and whole characters go, and moves *bytes past
 * that. Returns an errno value, or 0. EINVAL means that the bytes end inside a character. */
int hs_decode_part(const char *encoding, struct hs_bytes *bytes, char *room, size_t room_size,
                   struct hs_bytes *text);

/* The failure for what hs_decode_part returned. */
hs_status hs_fail_decoding(struct hs_env *env, const char *encoding, int error);

/* As much of the start of a file as can be decoded, without its mark. It may be in `room`. */
struct hs_bytes hs_decode_start(struct hs_bytes start, char *room, size_t room_size);

/* Whether a file that begins like this cannot be text, so that the rest need not be read. */
bool hs_is_binary(struct hs_bytes start);

/* Points *text, which is a whole file, at its text without the mark. That is in `pool` if it had to be
 * converted. What is not text is HS_FORMAT. */
hs_status hs_decode_file(struct hs_pool *pool, struct hs_bytes *text);

#endif
