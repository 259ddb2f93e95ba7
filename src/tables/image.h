/* A struct and its arrays as bytes that can be mapped again. One function lists the arrays of a type, and it
 * drives both saving and opening, so the two cannot disagree:
 *
 *   | header | the struct | header | first array | header | second array | ...
 *
 * Each header makes what follows a borrowed block (base/pool.h). The struct is saved as it is, so every
 * pointer in it must be listed, or be set anew by whoever opens it. */
#ifndef HS_TABLES_IMAGE_H
#define HS_TABLES_IMAGE_H

#include "base/dict.h"
#include "base/ints.h"
#include "base/multimap.h"
#include "base/sparse.h"

struct hs_image {
    struct hs_pool *pool;
    hs_status status;
    bool is_opening;
    HS_ARRAY(struct hs_bytes) blocks; /* While saving. */
    struct hs_bytes rest;             /* While opening. */
};

struct hs_layout_of_image {
    size_t size;
    void (*list_arrays)(struct hs_image *image, void *value);
};

/* Sets image->blocks, from `pool`, to the bytes of `value` and of its arrays. It copies next to nothing. */
hs_status hs_take_image(struct hs_pool *pool, struct hs_layout_of_image layout, const void *value,
                        struct hs_image *image);

/* The room that a block takes, with its header and the padding after it. */
static inline uint64_t hs_room_in_image(uint64_t size)
{
    return HS_BLOCK_HEADER + (size + HS_BLOCK_HEADER - 1) / HS_BLOCK_HEADER * HS_BLOCK_HEADER;
}

/* Fills `value`, whose arrays then lie in `bytes` or in `pool`. The bytes must be known to be sound. */
hs_status hs_open_image(struct hs_pool *pool, struct hs_layout_of_image layout, struct hs_bytes bytes,
                        void *value);

/* The rest are for `list_arrays`. This takes the address of a pointer, which may be NULL. */
void hs_image_block(struct hs_image *image, void *pointer, size_t size);
void hs_image_array(struct hs_image *image, void *array, size_t item_size);

#define HS_IMAGE_ITEMS(image, pointer, count) hs_image_block(image, &(pointer), (count) * sizeof *(pointer))
#define HS_IMAGE_ARRAY(image, array) hs_image_array(image, &(array), sizeof *(array).at)

void hs_image_bits(struct hs_image *image, struct hs_bits *bits);
void hs_image_marks(struct hs_image *image, struct hs_marks *marks);
void hs_image_ints(struct hs_image *image, struct hs_ints *ints);
void hs_image_map(struct hs_image *image, struct hs_map *map);
void hs_image_multimap(struct hs_image *image, struct hs_multimap *map);
void hs_image_sparse(struct hs_image *image, struct hs_sparse *sparse);
void hs_image_strings(struct hs_image *image, struct hs_strings *strings);
void hs_image_dict(struct hs_image *image, struct hs_dict *dict);

#endif
