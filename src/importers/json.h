/* Streaming JSON, through yajl: a handler gets one token at a time, and can ask where that lies. */
#ifndef HS_IMPORTERS_JSON_H
#define HS_IMPORTERS_JSON_H

#include <setjmp.h>

#include "base/array.h"
#include "base/bytes.h"

enum { HS_JSON_MAX_DEPTH = 10000, HS_JSON_MAX_TOKEN = 256 << 20 };

enum hs_json_token {
    HS_JSON_LITERAL, /* Its text is true, false or null. */
    HS_JSON_NUMBER,  /* Its text is as written. */
    HS_JSON_STRING,  /* Its text has no escapes left, and may be any bytes. */
    HS_JSON_OBJECT,
    HS_JSON_ARRAY,
    HS_JSON_END, /* Of an object or array. It lies where the start did. */
};

/* What hs_json_key gives besides a place in `keys`. */
enum { HS_JSON_OTHER_KEY = -1, HS_JSON_ELEMENT = -2, HS_JSON_OUTSIDE = -3 };

/* The caller sets the first four members and zeroes the rest. It must not move once it is fed. */
struct hs_json {
    struct hs_pool *pool;
    const char *const *keys; /* Those that the handler tells apart. NULL ends them. */
    hs_status (*handle)(void *context, enum hs_json_token token, struct hs_bytes text);
    void *context;

    HS_ARRAY(int) path; /* A key for each object and array around the token. */
    bool is_whole;      /* The outermost value has ended. */
    bool is_malformed;  /* Then the handler gets nothing from `offset` on. */
    uint64_t offset;

    struct yajl_handle_t *parser;
    hs_status status;
    uint64_t token_size; /* At most this many bytes of an unfinished token have been parsed. */
    hs_u8_array held;
    jmp_buf on_shortage;
};

/* Takes pieces that are cut anywhere. Text that is malformed or cut is no failure. */
hs_status hs_json_feed(struct hs_json *json, struct hs_bytes bytes);
hs_status hs_json_end(struct hs_json *json);

/* For the handler: the offset just past its token. */
uint64_t hs_json_token_end(const struct hs_json *json);

/* The key of the current token, or with `outward` that of the nth object or array around it. */
static inline int hs_json_key(const struct hs_json *json, uint32_t outward)
{
    return outward < json->path.count ? json->path.at[json->path.count - 1 - outward] : HS_JSON_OUTSIDE;
}

#endif
