/* Appends sections to an index, on a thread of its own, so that answers do not wait for the disk. No failure
 * is reported: saving just stops, and the file is left as it was before that section. */
#ifndef HS_TABLES_CACHE_SAVER_H
#define HS_TABLES_CACHE_SAVER_H

#include "tables/cache/folder.h"

/* Nothing that it points to may change or end before hs_finish_saving. */
struct hs_save_order {
    const char *name;
    uint64_t variant;
    const struct hs_string_entry *strings;
    uint32_t string_count;
    struct hs_layout_of_image layout;
    const void *value; /* If NULL, the file is saved. */
    int source;
    uint64_t source_size;
};

struct hs_saver {
    struct hs_env env;
    int folder, fd; /* The first is -1 if there is none, and the second until the file exists. */
    char name[HS_INDEX_NAME_SIZE];
    pid_t process; /* A forked child has no thread, and leaves the file alone. */
    bool may_start_thread;
    struct hs_index_end end;
    uint32_t missing_sections; /* Until they are written the file is of no use, and stays locked. */

    pthread_mutex_t lock; /* Guards the rest. */
    struct hs_pool pool;
    struct hs_arena names;
    HS_ARRAY(struct hs_save_order) orders;
    uint32_t next_order;
    bool has_stopped, has_thread, is_thread_busy;
    pthread_t thread;
};

/* It must not move afterwards, and saves nothing until one of the next two has been called. */
void hs_saver_open(struct hs_saver *saver);

/* Goes on with saver->fd, which is sound up to `end`. */
void hs_resume_saving(struct hs_saver *saver, struct hs_index_end end);

/* Creates the file, unless another process has. The first `section_count` orders make it usable. */
void hs_begin_saving(struct hs_saver *saver, const struct hs_index_preamble *preamble,
                     uint32_t section_count);

/* Any thread may call these two. The name is copied. */
void hs_order_saving(struct hs_saver *saver, struct hs_save_order order);
void hs_stop_saving(struct hs_saver *saver);

/* Carries out all orders, unless `caller` is cancelled. */
void hs_finish_saving(struct hs_saver *saver, struct hs_env *caller);

/* Removes the file from the folder, if its name is still its own. */
void hs_remove_index(const struct hs_saver *saver);

/* After hs_finish_saving. */
void hs_saver_close(struct hs_saver *saver);

#endif
