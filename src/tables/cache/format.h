/* The file of a saved index:
 *
 *   | preamble | section | section | ...
 *
 *   section:  | header | name, NUL | new strings | padding | payload |
 *
 * The first sections are the store and the dumps that it reads, and each later one is a part of the trace. A
 * file only ever grows, by whole sections, under a lock. The check of a header covers its name and strings
 * and all earlier headers, and it is written last. A payload is checked in full before it is used. */
#ifndef HS_TABLES_CACHE_FORMAT_H
#define HS_TABLES_CACHE_FORMAT_H

#include <linux/limits.h>
#include <sys/stat.h>

#include "tables/image.h"

#define HS_INDEX_MAGIC "heapsql index 1"

/* The change time is the one that no program can set back. */
struct hs_file_identity {
    uint64_t device, inode, size;
    int64_t modified, changed; /* In nanoseconds. */
};

struct hs_file_identity hs_identity_of(const struct stat *status);

/* All that the contents of an index depend on. */
struct hs_index_key {
    struct hs_file_identity input;
    uint64_t start, options;
    uint64_t sample; /* Of the input's bytes, for file systems that keep no change time. */
    uint64_t sources;
};

/* Any version reads it up to `key.input`, to clear out the indexes of others. */
struct hs_index_preamble {
    char magic[sizeof HS_INDEX_MAGIC];
    char path[PATH_MAX]; /* Of the input. */
    struct hs_index_key key;
    uint64_t hash_seed;
};

struct hs_section_header {
    uint64_t check;
    uint64_t variant; /* Which names had been applied to the store. */
    uint64_t head_size, payload_size, payload_check;
};

struct hs_saved_section {
    uint64_t variant, payload_check;
    const char *name;
    struct hs_bytes strings; /* Each is a uint32_t and that many bytes. */
    struct hs_bytes payload;
};

/* Where the next section goes. */
struct hs_index_end {
    uint64_t offset, check;
};

uint64_t hs_checksum(uint64_t seed, struct hs_bytes bytes);

struct hs_index_end hs_end_of_preamble(const struct hs_index_preamble *preamble);

/* Reads the section at *end of a file that is also mapped, and moves past it. False if there is no whole one.
 * A writer may cut back what follows the last, so the mapping is not touched there. */
bool hs_read_section(int fd, struct hs_bytes file, struct hs_index_end *end,
                     struct hs_saved_section *section);

hs_status hs_check_payload(struct hs_env *env, struct hs_bytes file, const struct hs_saved_section *section,
                           bool *is_sound);

/* The payload is the image, or the contents of a file if `image` is NULL. */
struct hs_new_section {
    uint64_t variant;
    struct hs_bytes head; /* The name and the strings. */
    const struct hs_image *image;
    int source;
    uint64_t source_size;
};

/* Where the file would end with it. */
uint64_t hs_offset_after(struct hs_index_end end, const struct hs_new_section *section);

hs_status hs_write_section(struct hs_pool *scratch, int fd, const struct hs_new_section *section,
                           struct hs_index_end *end);

#endif
