/* The importer of HPROF heap dumps, from Android and from the JVM. */
#ifndef HS_IMPORTERS_HPROF_HPROF_H
#define HS_IMPORTERS_HPROF_HPROF_H

#include "trackers/trackers.h"

/* A JVM does not write down how wide its references are, and sizes depend on it. */
enum hs_jvm_references { HS_JVM_REFERENCES_INFERRED, HS_JVM_REFERENCES_COMPRESSED, HS_JVM_REFERENCES_WIDE };

struct hs_hprof_input {
    int fd; /* A regular file. The store takes its own descriptor, to read values from later. */
    uint64_t start, size;
    enum hs_jvm_references references;
};

/* Imports all dumps of the file, counting in the current scope of statistics. It reports its own progress. */
hs_status hs_hprof_import(struct hs_trackers *trackers, struct hs_hprof_input input);

#endif
