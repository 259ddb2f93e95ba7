/* A profile in JSON, with its losses counted. */
#ifndef HS_IMPORTERS_PROFILES_JSON_FILE_H
#define HS_IMPORTERS_PROFILES_JSON_FILE_H

#include "importers/file.h"
#include "importers/json.h"

/* Whether the start of a file is that of an object, and has this text. */
bool hs_json_start_has(struct hs_bytes start, const char *text);

/* Feeds all of the file's content to `json`. */
hs_status hs_read_json_file(struct hs_file *file, struct hs_json *json);

/* A number that is not negative, less its fraction. It is exact up to 2^53. Anything else is counted as
 * damage, and gives 0. */
hs_status hs_read_json_amount(struct hs_store *store, enum hs_json_token token, struct hs_bytes text,
                              double *amount);

/* The nearest integer that is in range. */
static inline int64_t hs_whole_amount(double amount)
{
    return amount < 0x1p63 ? (int64_t)amount : INT64_MAX;
}

#endif
