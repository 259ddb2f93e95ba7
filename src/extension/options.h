/* The options of a call, which come as one JSON object. */
#ifndef HS_EXTENSION_OPTIONS_H
#define HS_EXTENSION_OPTIONS_H

#include "extension/extension.h"

/* An option whose value is an array or an object is one of these for each item. The texts are borrowed. */
struct hs_option {
    const char *name;
    const char *key;   /* Of the item, if the value is an object; otherwise NULL. */
    const char *value; /* A number is its digits; true and false are "1" and "0". */
};

/* Returns false, having failed the call. */
typedef bool hs_option_taker(sqlite3_context *context, struct hs_option option, void *data);

/* `json` may be SQL's NULL, and what is null in it is passed over. Returns false, having failed the call in
 * the name of `function`. */
bool hs_read_options(sqlite3_context *context, const char *function, sqlite3_value *json,
                     hs_option_taker *take, void *data);

#endif
