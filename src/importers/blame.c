#include "importers/blame.h"

#include <stdio.h>

/* Of a longer name the end is shown, so that the cause still fits. */
enum { LONGEST_NAME = 100 };

hs_status hs_blame(struct hs_store *store, hs_string file_name, uint32_t first_warning, hs_status status)
{
    if (!file_name)
        return status;
    struct hs_env *env = store->pool.env;
    struct hs_bytes whole = hs_string_bytes(store, file_name);
    const char *name = (const char *)whole.data + whole.size - HS_MIN(whole.size, LONGEST_NAME);
    char text[LONGEST_NAME + sizeof ": " + sizeof env->message];
    for (uint32_t row = first_warning; row < store->stats.warnings.count; row++) {
        hs_string *message = &store->stats.warnings.at[row].message;
        snprintf(text, sizeof text, "%s: %s", name, (const char *)hs_string_bytes(store, *message).data);
        HS_TRY(hs_intern_text(store, text, message));
    }
    if (status == HS_OK || status == HS_NOMEM || status == HS_CANCELLED)
        return status;
    snprintf(text, sizeof text, "%s: %s", name, env->message);
    return hs_fail(env, status, "%s", text);
}
