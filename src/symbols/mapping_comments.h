/* R8's metadata: a comment that holds one JSON object, about the class or member above it. */
#ifndef HS_SYMBOLS_MAPPING_COMMENTS_H
#define HS_SYMBOLS_MAPPING_COMMENTS_H

#include "symbols/mapped_class.h"

/* Adds what the line says to the class. Any other comment says nothing. */
hs_status hs_mapping_read_comment(struct hs_pool *pool, struct mapped_class *class, bool follows_method,
                                  struct hs_bytes line);

#endif
