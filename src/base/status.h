/* How a call ends. Damage in a trace is not a status: it is counted and the load goes on. */
#ifndef HS_BASE_STATUS_H
#define HS_BASE_STATUS_H

typedef enum { HS_OK, HS_NOMEM, HS_IO, HS_FORMAT, HS_SQL, HS_MISUSE, HS_CANCELLED, HS_LIMIT } hs_status;

/* Returns early on failure. Memory belongs to pools (pool.h), so there is rarely anything to unwind. */
#define HS_TRY(call)                                                                                         \
    do {                                                                                                     \
        hs_status tried_ = (call);                                                                           \
        if (tried_ != HS_OK)                                                                                 \
            return tried_;                                                                                   \
    } while (0)

#endif
