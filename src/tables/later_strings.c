/* The strings that come after the seal. Those of parts belong to the trace, and those of queries to their
 * session. Their ids follow the sealed ones by turns, so that neither needs to know the other's count:
 *
 *   1 ... n   n+1       n+2         n+3       n+4
 *   sealed    trace 1   session 1   trace 2   session 2
 *
 * A part may add a text that a session has already. That session keeps to its own id, so a text has one id
 * in all parts, and one in all that a session makes. */
#include "tables/trace_state.h"

enum owner { TRACE, SESSION };

static uint64_t later_id(const struct hs_store *store, enum owner owner, uint64_t number)
{
    return number ? store->strings.entries.count + 2 * number - 1 + owner : 0;
}

struct hs_bytes hs_later_string_bytes(const struct hs_store *store, hs_string id)
{
    uint32_t place = id - store->strings.entries.count - 1;
    const struct hs_string_entry *entries =
        place % 2 == SESSION ? store->session->own_strings.entries.at : store->trace->string_entries;
    return hs_bytes_at(entries[place / 2].data, entries[place / 2].size);
}

static hs_string find_later(const struct hs_store *store, struct hs_hashed text, enum owner owner)
{
    hs_string number = owner == SESSION ? hs_strings_find_hashed(&store->own_strings, text) : 0;
    if (number || !store->trace->string_entries)
        return (hs_string)later_id(store, SESSION, number);
    number = hs_strings_find_hashed(&hs_trace_lock(store)->strings, text);
    hs_trace_unlock(store->trace);
    return (hs_string)later_id(store, TRACE, number);
}

static hs_string find(const struct hs_store *store, struct hs_bytes bytes, enum owner owner)
{
    struct hs_hashed text = hs_hashed(store->pool.env, bytes);
    hs_string id = hs_strings_find_hashed(&store->strings, text);
    return id || !store->trace ? id : find_later(store, text, owner);
}

hs_string hs_find_string(const struct hs_store *store, struct hs_bytes bytes)
{
    return find(store, bytes, TRACE);
}

hs_string hs_find_session_string(const struct hs_store *store, struct hs_bytes bytes)
{
    return find(store, bytes, SESSION);
}

/* Other threads may be reading the entries, so they are copied and not reallocated. */
static hs_status reserve_entry(struct hs_trace *trace)
{
    enum { FEWEST_ENTRIES = 64 };
    uint32_t count = trace->strings.entries.count;
    if (count < trace->strings.entries.capacity)
        return HS_OK;
    uint32_t capacity = HS_MAX(2 * count, FEWEST_ENTRIES);
    struct hs_string_entry *entries = hs_realloc(&trace->pool, NULL, capacity, sizeof *entries);
    if (!entries)
        return HS_NOMEM;
    if (count)
        memcpy(entries, trace->strings.entries.at, count * sizeof *entries);
    trace->string_entries = trace->strings.entries.at = entries;
    trace->strings.entries.capacity = capacity;
    return HS_OK;
}

static hs_status add(const struct hs_store *store, enum owner owner, struct hs_pool *pool,
                     struct hs_strings *strings, struct hs_hashed text, hs_string *id)
{
    if (later_id(store, owner, (uint64_t)strings->entries.count + 1) >= HS_FIRST_ELEMENT_NAME)
        return hs_fail(pool->env, HS_LIMIT, "there are too many different strings");
    hs_string number;
    HS_TRY(hs_strings_add_hashed(pool, strings, text, &number));
    *id = (hs_string)later_id(store, owner, number);
    return HS_OK;
}

static hs_status add_to_trace(const struct hs_store *store, struct hs_hashed text, hs_string *id)
{
    struct hs_trace *trace = hs_trace_lock(store);
    hs_status status = reserve_entry(trace);
    if (status == HS_OK)
        status = add(store, TRACE, &trace->pool, &trace->strings, text, id);
    hs_trace_unlock(trace);
    return status;
}

hs_status hs_add_part_string(void *store, struct hs_bytes text)
{
    hs_string id;
    return add_to_trace(store, hs_hashed(((struct hs_store *)store)->pool.env, text), &id);
}

hs_status hs_intern_later(struct hs_store *store, struct hs_bytes bytes, hs_string *id)
{
    enum owner owner = store->session == store ? SESSION : TRACE;
    struct hs_hashed text = hs_hashed(store->pool.env, bytes);
    *id = hs_strings_find_hashed(&store->strings, text);
    if (!*id && store->trace->string_entries) /* Otherwise adding it finds it too. */
        *id = find_later(store, text, owner);
    if (*id || !bytes.data)
        return HS_OK;
    if (owner == SESSION)
        return add(store, SESSION, &store->pool, &store->own_strings, text, id);
    return add_to_trace(store, text, id);
}
