#include "base/encoding.h"

#include <errno.h>
#include <iconv.h>
#include <unicode/ucnv.h>

enum { LONGEST_MARK = 5, BYTES_JUDGED = 4096 };

struct hs_encoding hs_encoding_of(struct hs_bytes start)
{
    UErrorCode error = U_ZERO_ERROR;
    int32_t size = 0;
    const char *name = ucnv_detectUnicodeSignature((const char *)start.data,
                                                   (int32_t)HS_MIN(start.size, LONGEST_MARK), &size, &error);
    return (struct hs_encoding){name && strcmp(name, "UTF-8") != 0 ? name : NULL, (size_t)size};
}

int hs_decode_part(const char *encoding, struct hs_bytes *bytes, char *room, size_t room_size,
                   struct hs_bytes *text)
{
    *text = hs_bytes_at(room, 0);
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1)
        return errno == EINVAL ? ENOTSUP : errno;
    char *from = (char *)bytes->data;
    char *to = room;
    int error = iconv(converter, &from, &bytes->size, &to, &room_size) == (size_t)-1 ? errno : 0;
    iconv_close(converter);
    bytes->data = (const uint8_t *)from;
    text->size = (size_t)(to - room);
    return error == E2BIG ? 0 : error;
}

hs_status hs_fail_decoding(struct hs_env *env, const char *encoding, int error)
{
    if (error == ENOMEM)
        return HS_NOMEM;
    return hs_fail(env, HS_FORMAT, "its %s text %s", encoding,
                   error == EINVAL   ? "is cut off inside a character"
                   : error == EILSEQ ? "is damaged"
                                     : "cannot be converted; save it as UTF-8");
}

struct hs_bytes hs_decode_start(struct hs_bytes start, char *room, size_t room_size)
{
    struct hs_encoding encoding = hs_encoding_of(start);
    struct hs_bytes bytes = hs_skip(start, encoding.mark_size);
    struct hs_bytes text = bytes;
    if (encoding.name)
        hs_decode_part(encoding.name, &bytes, room, room_size, &text);
    return text;
}

static const uint8_t *find_nul(struct hs_bytes text)
{
    return text.size ? memchr(text.data, 0, text.size) : NULL;
}

bool hs_is_binary(struct hs_bytes start)
{
    char room[BYTES_JUDGED];
    return find_nul(hs_decode_start(hs_head(start, BYTES_JUDGED), room, sizeof room));
}

hs_status hs_decode_file(struct hs_pool *pool, struct hs_bytes *text)
{
    struct hs_encoding encoding = hs_encoding_of(*text);
    struct hs_bytes bytes = *text = hs_skip(*text, encoding.mark_size);
    if (encoding.name) {
        size_t room_size = bytes.size / 2 * 3 + 1; /* Two bytes become at most three. */
        char *room = hs_realloc(pool, NULL, room_size, 1);
        int error = room ? hs_decode_part(encoding.name, &bytes, room, room_size, text) : ENOMEM;
        if (error || bytes.size)
            return hs_fail_decoding(pool->env, encoding.name, error);
    }
    const uint8_t *nul = find_nul(*text);
    return nul ? hs_fail(pool->env, HS_FORMAT,
                         "it is not text, or is UTF-16 without a byte order mark: it has a NUL at byte %td",
                         nul - text->data)
               : HS_OK;
}
