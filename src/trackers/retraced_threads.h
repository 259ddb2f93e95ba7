/* Retraces the stacks of the threads of HPROF dumps. Their frames are replaced by those of the source. */
#ifndef HS_TRACKERS_RETRACED_THREADS_H
#define HS_TRACKERS_RETRACED_THREADS_H

#include "base/multimap.h"
#include "trackers/retracer.h"

/* Gives each frame's obfuscated name, or 0 if it is retraced already, and asks the retracer for them.
 * `classes` are the store's, by name. */
hs_status hs_note_thread_frames(struct hs_retracer *retracer, const struct hs_multimap *classes,
                                hs_u32_array *names);

/* Keeps `names` in step with the frames, and adds the number that it renames to *matches. */
hs_status hs_retrace_threads(struct hs_retracer *retracer, hs_u32_array *names, uint64_t *matches);

#endif
