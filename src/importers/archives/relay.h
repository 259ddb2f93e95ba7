/* Feeds bytes to code that insists on asking for them, as libarchive does. That code runs on a thread of its
 * own, and sends messages back. They arrive on the feeding thread, in order, while the next are being made.
 */
#ifndef HS_IMPORTERS_ARCHIVES_RELAY_H
#define HS_IMPORTERS_ARCHIVES_RELAY_H

#include "base/bytes.h"
#include "base/pool.h"

/* So many bytes of a message always go through. */
enum { HS_SURE_MESSAGE_SIZE = 64 << 10 };

struct hs_relay_message {
    int kind;
    int64_t number;
    struct hs_bytes bytes;
};

struct hs_relay;

struct hs_relay_ends {
    void (*work)(void *context, struct hs_relay *relay); /* It may use no pool. */
    void *work_context;
    hs_status (*receive)(void *context, struct hs_relay_message message);
    void *receive_context;
};

hs_status hs_relay_open(struct hs_pool *pool, struct hs_relay_ends ends, struct hs_relay **out);

/* Bytes that come after the work has returned are dropped. */
hs_status hs_relay_feed(struct hs_relay *relay, struct hs_bytes bytes);

/* Returns once the work has, and all its messages are received. */
hs_status hs_relay_end(struct hs_relay *relay);

/* Stops the work, if it still runs. NULL is allowed. */
void hs_relay_close(struct hs_relay *relay);

/* For the work: the next bytes, until the next call. There are none at the end. */
struct hs_bytes hs_relay_read(struct hs_relay *relay);

/* For the work: sends the message with as many of its bytes as fit, and returns their number. */
size_t hs_relay_send(struct hs_relay *relay, struct hs_relay_message message);

/* For the work: whether nobody listens any more, so that it should return. */
bool hs_relay_is_closing(const struct hs_relay *relay);

#endif
