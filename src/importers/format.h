/* Tells the format of an input from its first bytes. File names play no part. */
#ifndef HS_IMPORTERS_FORMAT_H
#define HS_IMPORTERS_FORMAT_H

#include "base/bytes.h"

enum { HS_SNIFF_SIZE = 1024 };

enum hs_format { HS_FORMAT_FOREIGN, HS_FORMAT_GZIP, HS_FORMAT_ZSTD, HS_FORMAT_PERFETTO };

/* `start` is the first HS_SNIFF_SIZE bytes, or the whole of a shorter input. For a foreign format that is
 * nevertheless known, *name says what it is, such as "a zip archive"; otherwise it is NULL. */
enum hs_format hs_sniff(struct hs_bytes start, const char **name);

#endif
