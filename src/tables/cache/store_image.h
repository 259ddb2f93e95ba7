/* The one list of a store's arrays. An array that is missing from it would dangle in a reopened store. */
#ifndef HS_TABLES_CACHE_STORE_IMAGE_H
#define HS_TABLES_CACHE_STORE_IMAGE_H

#include "tables/image.h"
#include "tables/store.h"

/* It leaves out the pool, the dump files and what is a session's own. */
void hs_image_store(struct hs_image *image, struct hs_store *store);

#endif
