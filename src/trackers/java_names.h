/* What can be read from the names of Java classes and of the files that they come from. */
#ifndef HS_TRACKERS_JAVA_NAMES_H
#define HS_TRACKERS_JAVA_NAMES_H

#include "tables/store.h"

/* `java.lang.Class<a.B[]>` is the prefix `java.lang.Class<`, the base `a.B` and the suffix `[]>`. */
struct hs_class_name {
    struct hs_bytes prefix, base, suffix;
};

struct hs_class_name hs_split_class_name(struct hs_bytes name);

/* Runtimes write names in modified UTF-8, which has NUL as two bytes and a character beyond U+FFFF as two
 * surrogates. Makes that UTF-8 in place, with U+FFFD for half a pair, and gives the new size. */
size_t hs_convert_modified_utf8(uint8_t *text, size_t size);

/* The same for a name that is to be interned. */
hs_status hs_intern_java_name(struct hs_store *store, struct hs_bytes name, hs_string *id);

/* The Android package that a file belongs to, or 0. A path that should tell, but does not, is counted. */
hs_status hs_package_of_location(struct hs_store *store, hs_string location, hs_string *package);

#endif
