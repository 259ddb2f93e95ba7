#include "tables/image.h"

void hs_image_block(struct hs_image *image, void *pointer, size_t size)
{
    const void *data;
    memcpy(&data, pointer, sizeof data);
    if (!data || image->status != HS_OK)
        return;
    if (!image->is_opening) {
        image->status = HS_PUSH(image->pool, &image->blocks, hs_bytes_at(data, size));
    } else if (hs_room_in_image(size) > image->rest.size) {
        image->status = hs_fail(image->pool->env, HS_IO, "the saved index is too short");
    } else {
        data = image->rest.data + HS_BLOCK_HEADER;
        memcpy(pointer, &data, sizeof data);
        image->rest = hs_skip(image->rest, hs_room_in_image(size));
    }
}

hs_status hs_take_image(struct hs_pool *pool, struct hs_layout_of_image layout, const void *value,
                        struct hs_image *image)
{
    *image = (struct hs_image){pool};
    void *copy = hs_alloc(pool, 1, layout.size);
    if (!copy)
        return HS_NOMEM;
    memcpy(copy, value, layout.size);
    hs_image_block(image, &copy, layout.size);
    layout.list_arrays(image, copy);
    return image->status;
}

hs_status hs_open_image(struct hs_pool *pool, struct hs_layout_of_image layout, struct hs_bytes bytes,
                        void *value)
{
    struct hs_image image = {pool, .is_opening = true, .rest = bytes};
    const void *saved = value;
    hs_image_block(&image, &saved, layout.size);
    HS_TRY(image.status);
    memcpy(value, saved, layout.size);
    layout.list_arrays(&image, value);
    return image.status;
}

void hs_image_array(struct hs_image *image, void *array, size_t item_size)
{
    hs_array untyped = hs_array_untyped(array);
    hs_image_block(image, &untyped.at, untyped.count * item_size);
    untyped.capacity = untyped.count;
    memcpy(array, &untyped, sizeof untyped);
}

void hs_image_bits(struct hs_image *image, struct hs_bits *bits)
{
    HS_IMAGE_ARRAY(image, bits->words);
}

void hs_image_marks(struct hs_image *image, struct hs_marks *marks)
{
    hs_image_bits(image, &marks->bits);
    HS_IMAGE_ARRAY(image, marks->before);
}

void hs_image_ints(struct hs_image *image, struct hs_ints *ints)
{
    hs_image_array(image, &ints->cells, (size_t)2 << ints->width);
}

void hs_image_map(struct hs_image *image, struct hs_map *map)
{
    HS_IMAGE_ITEMS(image, map->entries, map->mask + 1);
}

void hs_image_multimap(struct hs_image *image, struct hs_multimap *map)
{
    hs_image_map(image, &map->newest);
    HS_IMAGE_ARRAY(image, map->older);
}

void hs_image_sparse(struct hs_image *image, struct hs_sparse *sparse)
{
    hs_image_bits(image, &sparse->rows);
    hs_image_map(image, &sparse->index);
    HS_IMAGE_ARRAY(image, sparse->values);
}

static uint8_t *join_texts(struct hs_image *image, const struct hs_strings *strings, size_t size)
{
    uint8_t *joined = hs_realloc(image->pool, NULL, size, 1);
    if (!joined)
        image->status = HS_NOMEM;
    for (size_t i = 0, at = 0; joined && i < strings->entries.count; at += strings->entries.at[i++].size + 1)
        memcpy(joined + at, strings->entries.at[i].data, strings->entries.at[i].size + 1);
    return joined;
}

static void point_at_texts(struct hs_image *image, struct hs_strings *strings, const uint8_t *joined)
{
    struct hs_string_entry *entries =
        hs_realloc(image->pool, strings->entries.at, strings->entries.count, sizeof *entries);
    if (!entries)
        image->status = HS_NOMEM;
    for (uint32_t i = 0; entries && i < strings->entries.count; joined += entries[i++].size + 1)
        entries[i].data = joined;
    strings->entries.at = entries;
}

/* The texts are saved in a row, each with its NUL. There are few strings beside the rows, so their entries
 * are made anew. */
void hs_image_strings(struct hs_image *image, struct hs_strings *strings)
{
    strings->text = (struct hs_arena){0};
    HS_IMAGE_ITEMS(image, strings->slots, strings->mask + 1);
    HS_IMAGE_ARRAY(image, strings->entries);
    if (image->status != HS_OK || !strings->entries.count)
        return;
    size_t size = 0;
    for (uint32_t i = 0; i < strings->entries.count; i++)
        size += strings->entries.at[i].size + 1;
    const uint8_t *joined = image->is_opening ? image->rest.data : join_texts(image, strings, size);
    hs_image_block(image, &joined, size);
    if (image->is_opening && image->status == HS_OK)
        point_at_texts(image, strings, joined);
}

void hs_image_dict(struct hs_image *image, struct hs_dict *dict)
{
    hs_image_strings(image, &dict->keys);
    HS_IMAGE_ARRAY(image, dict->values);
}
