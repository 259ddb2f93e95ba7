/* Retraces the frames and callsites of profiles. */
#ifndef HS_TRACKERS_RETRACED_PROFILES_H
#define HS_TRACKERS_RETRACED_PROFILES_H

#include "trackers/retracer.h"

struct hs_java_frame {
    bool is_java;
    bool is_retraced; /* An earlier mapping has replaced its line by the source's, so no other can apply. */
    bool is_synthesized; /* By the current mapping. */
    bool is_outline;     /* Likewise. */
    hs_string package;   /* 0 if unknown. */
    struct hs_obfuscated_frame obfuscated;
    struct hs_range symbols; /* Before any mapping. */
};

typedef HS_ARRAY(struct hs_java_frame) hs_java_frames; /* By frame. */

/* Fills in what the Java frames are before any mapping, and asks the retracer for them. */
hs_status hs_note_profile_frames(struct hs_retracer *retracer, hs_java_frames *frames);

/* Adds the number of frames that it names to *matches. */
hs_status hs_retrace_profiles(struct hs_retracer *retracer, hs_java_frames *frames, struct hs_bytes package,
                              uint64_t *matches);

#endif
