/* The saved index of one input file: its store and the parts that were derived from it, which a later process
 * maps in place of loading. It is only a cache. Whatever is wrong with it, or with the disk, the trace is
 * loaded and its parts are built as if there were none. */
#ifndef HS_TABLES_CACHE_SAVED_INDEX_H
#define HS_TABLES_CACHE_SAVED_INDEX_H

#include "tables/image.h"
#include "tables/store.h"

struct hs_cache_options {
    const char *choice;     /* As heapsql_options.cache. */
    uint64_t load_options;  /* All that changes the rows. */
    uint64_t least_input;   /* No smaller file is looked up. */
    uint64_t least_content; /* No index is saved if the rows and the unpacked dumps have fewer bytes. */
};

/* Sets store->saved, unless the file from its position on can have no index. */
hs_status hs_look_up_index(struct hs_store *store, const struct hs_cache_options *options, int input);

/* Whether that has found one. Then nothing needs to be loaded. */
bool hs_has_found_index(const struct hs_store *store);

/* Fills the empty store from it. *packing is as it was saved. */
hs_status hs_restore_store(struct hs_store *store, uint32_t *packing);

/* Starts to save a store that has been loaded from the file and from nothing else, if it is worth that. */
void hs_save_store(struct hs_store *store, uint32_t packing);

/* For a store that will have more than that file. If it had been found, *input is the file at its start, to
 * be loaded after all and closed by the caller. Otherwise it is -1. */
void hs_give_up_index(struct hs_store *store, int *input);

/* Lets an unsealed store be changed. Its parts will be those of a store that had the same `changes`, after
 * the same earlier ones. */
hs_status hs_change_saved_store(struct hs_store *store, struct hs_bytes changes);

/* Says that such a change may not have been carried out in full. */
void hs_doubt_saved_store(struct hs_store *store);

/* The rest are for the trace (trace.h). `saved` may be NULL. */

/* Adds the strings of the saved parts to the trace's, in order, so that they get the same ids. */
hs_status hs_restore_part_strings(struct hs_saved_index *saved, hs_status (*add)(void *, struct hs_bytes),
                                  void *context);

bool hs_has_saved_part(const struct hs_saved_index *saved, const char *name);

/* Leaves *part NULL unless there is a sound one. */
hs_status hs_restore_part(struct hs_saved_index *saved, struct hs_pool *kept, const char *name,
                          struct hs_layout_of_image layout, const void **part);

/* `strings` are all that the trace has. One thread at a time may call it. */
void hs_save_part(struct hs_saved_index *saved, const char *name, struct hs_layout_of_image layout,
                  const void *part, const struct hs_strings *strings);

/* Waits until nothing more is read from the store and its parts. */
void hs_settle_index(struct hs_saved_index *saved, struct hs_env *caller);

void hs_close_index(struct hs_saved_index *saved, struct hs_env *caller);

#endif
