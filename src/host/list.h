/* Lists of words with commas between them, as users give them. */
#ifndef HOST_LIST_H
#define HOST_LIST_H

#include "base/bytes.h"

/* Points `item` at the next word, and moves *list past it. False at the end. */
static inline bool list_next(const char **list, struct hs_bytes *item)
{
    *list += strspn(*list, ", ");
    *item = hs_bytes_at(*list, strcspn(*list, ", "));
    *list += item->size;
    return item->size > 0;
}

#endif
