/* The strings of the program's compiled code: its constants, and the names of variables and functions. */
#ifndef HS_IMPORTERS_V8_VOCABULARY_H
#define HS_IMPORTERS_V8_VOCABULARY_H

#include "importers/v8/state.h"

struct hs_v8_vocabulary {
    struct hs_bits in_code; /* By name. */
    struct hs_map hashes;   /* Of those, and of their words. */
};

hs_status hs_v8_learn_vocabulary(struct hs_v8_import *import, struct hs_v8_vocabulary *vocabulary);

/* Whether the code has the name, or each of its few words. V8 drops code that has not run for a while, such
 * as a constructor's, and the words then keep most of its names from turning into data. */
bool hs_v8_reads_as_code(const struct hs_v8_vocabulary *vocabulary, struct hs_bytes name);

#endif
