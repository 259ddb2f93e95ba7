/* Lists of words with commas between them, as users give them. */
#ifndef HOST_LIST_H
#define HOST_LIST_H

#include "host/buffer.h"

/* Puts the next word in `item`, and moves *list past it. False at the end. */
static inline bool list_next(const char **list, struct buffer *item)
{
    *list += strspn(*list, ", ");
    size_t size = strcspn(*list, ", ");
    item->size = 0;
    buffer_append(item, *list, size);
    *list += size;
    return *buffer_string(item) != '\0';
}

#endif
