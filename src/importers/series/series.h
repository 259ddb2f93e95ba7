/* Makes the files of one process the dumps of one heap. Each file is imported as if it were alone, with a
 * process of its own, since an archive gives them in any order. Once all are in, they are joined. */
#ifndef HS_IMPORTERS_SERIES_SERIES_H
#define HS_IMPORTERS_SERIES_SERIES_H

#include "importers/series/moment.h"
#include "trackers/trackers.h"

struct hs_series {
    hs_moments moments;
    struct hs_moment next; /* Its ranges have begun. */
    uint32_t first_process;
};

/* Call these two around the import of a file. The second is only for one that may be part of a series. */
void hs_begin_moment(struct hs_series *series, struct hs_trackers *trackers);
hs_status hs_end_moment(struct hs_series *series, struct hs_trackers *trackers, hs_string name,
                        uint32_t trace_id, struct hs_origin origin);

/* In place of hs_end_moment, for the recording of a whole run. Its name may have the pid that tells it from
 * others. */
void hs_end_whole_run(const struct hs_series *series, struct hs_store *store, hs_string name);

/* The processes that are left without dumps are removed, unless something still holds upids. */
hs_status hs_join_series(struct hs_series *series, struct hs_trackers *trackers, bool are_upids_held);

#endif
