/* A borrowed run of bytes. Text from a trace is this too: it may be any bytes, NULs included.
 * A null `data` means absent, which is not the same as empty. */
#ifndef HS_BASE_BYTES_H
#define HS_BASE_BYTES_H

#include <string.h>

#include "base/common.h"

struct hs_bytes {
    const uint8_t *data;
    size_t size;
};

#define HS_ABSENT ((struct hs_bytes){NULL, 0})

static inline struct hs_bytes hs_bytes_at(const void *data, size_t size)
{
    return (struct hs_bytes){data, size};
}

static inline struct hs_bytes hs_text(const char *text)
{
    return hs_bytes_at(text, text ? strlen(text) : 0);
}

/* The first `size` bytes, or all there are. */
static inline struct hs_bytes hs_head(struct hs_bytes bytes, size_t size)
{
    return hs_bytes_at(bytes.data, HS_MIN(size, bytes.size));
}

/* What follows the first `size` bytes. */
static inline struct hs_bytes hs_skip(struct hs_bytes bytes, size_t size)
{
    size = HS_MIN(size, bytes.size);
    return size ? hs_bytes_at(bytes.data + size, bytes.size - size) : bytes;
}

/* Bytewise, as SQLite's BINARY collation. */
static inline int hs_compare(struct hs_bytes a, struct hs_bytes b)
{
    size_t shared = HS_MIN(a.size, b.size);
    int order = shared ? memcmp(a.data, b.data, shared) : 0;
    return order ? order : (a.size > b.size) - (a.size < b.size);
}

static inline bool hs_equal(struct hs_bytes a, struct hs_bytes b)
{
    return a.size == b.size && hs_compare(a, b) == 0;
}

static inline bool hs_starts_with(struct hs_bytes bytes, const char *prefix)
{
    return hs_equal(hs_head(bytes, strlen(prefix)), hs_text(prefix));
}

static inline bool hs_ends_with(struct hs_bytes bytes, const char *suffix)
{
    size_t size = strlen(suffix);
    return bytes.size >= size && hs_equal(hs_skip(bytes, bytes.size - size), hs_text(suffix));
}

/* Where `needle` first occurs, or bytes.size. */
static inline size_t hs_find(struct hs_bytes bytes, const char *needle)
{
    const uint8_t *found = bytes.size ? memmem(bytes.data, bytes.size, needle, strlen(needle)) : NULL;
    return found ? (size_t)(found - bytes.data) : bytes.size;
}

static inline bool hs_contains(struct hs_bytes bytes, const char *needle)
{
    return hs_find(bytes, needle) < bytes.size;
}

/* What precedes the first `separator`; everything if there is none. */
static inline struct hs_bytes hs_before(struct hs_bytes bytes, const char *separator)
{
    return hs_head(bytes, hs_find(bytes, separator));
}

/* What follows the first `separator`; nothing if there is none. */
static inline struct hs_bytes hs_after(struct hs_bytes bytes, const char *separator)
{
    return hs_skip(bytes, hs_find(bytes, separator) + strlen(separator));
}

/* What follows the last `separator`; everything if there is none. */
static inline struct hs_bytes hs_after_last(struct hs_bytes bytes, char separator)
{
    const uint8_t *found = bytes.size ? memrchr(bytes.data, separator, bytes.size) : NULL;
    return found ? hs_skip(bytes, (size_t)(found + 1 - bytes.data)) : bytes;
}

/* 64-bit FNV-1a, for hashes that users see and that must match Perfetto's. */
#define HS_FNV_START 0xcbf29ce484222325U

static inline uint64_t hs_fnv(uint64_t hash, struct hs_bytes bytes)
{
    for (size_t i = 0; i < bytes.size; i++)
        hash = (hash ^ bytes.data[i]) * 0x100000001b3U;
    return hash;
}

#endif
