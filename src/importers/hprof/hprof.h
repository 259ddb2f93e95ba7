/* The importer of HPROF heap dumps, from Android and from the JVM. */
#ifndef HS_IMPORTERS_HPROF_HPROF_H
#define HS_IMPORTERS_HPROF_HPROF_H

#include "importers/format.h"

/* A JVM does not write down how wide its references are, and sizes depend on it. */
enum hs_jvm_references { HS_JVM_REFERENCES_INFERRED, HS_JVM_REFERENCES_COMPRESSED, HS_JVM_REFERENCES_WIDE };

bool hs_looks_like_hprof(struct hs_bytes start);

/* Imports all dumps of the file, counting in the current scope of statistics. It reports its own progress. */
hs_status hs_import_hprof(struct hs_file *file);

#endif
