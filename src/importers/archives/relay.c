/* Each thread has one batch of input and one of messages. They are swapped only while the work waits. */
#include "importers/archives/relay.h"

#include "base/threads.h"

enum { BATCH_SIZE = 512 << 10 };

struct batch {
    uint8_t *bytes;
    size_t size;
};

enum state { WORKING, NEEDS_INPUT, NEEDS_ROOM, DONE };

struct hs_relay {
    struct hs_env *env;
    struct hs_relay_ends ends;
    pthread_t thread;
    struct batch fed, received; /* The feeding thread's. */
    bool has_ended;
    struct batch read, sent; /* The work's. */

    pthread_mutex_t lock;
    pthread_cond_t changed;
    enum state state;
    bool is_closing; /* Set only while the work waits. */
};

static void set_state(struct hs_relay *relay, enum state state)
{
    pthread_mutex_lock(&relay->lock);
    relay->state = state;
    pthread_mutex_unlock(&relay->lock);
    pthread_cond_broadcast(&relay->changed);
}

static enum state wait_until(struct hs_relay *relay, bool is_working)
{
    pthread_mutex_lock(&relay->lock);
    while ((relay->state == WORKING) != is_working)
        pthread_cond_wait(&relay->changed, &relay->lock);
    enum state state = relay->state;
    pthread_mutex_unlock(&relay->lock);
    return state;
}

/* Returns false if the need will not be met. */
static bool wait_for(struct hs_relay *relay, enum state need)
{
    if (!relay->is_closing) {
        set_state(relay, need);
        wait_until(relay, true);
    }
    return !relay->is_closing;
}

struct hs_bytes hs_relay_read(struct hs_relay *relay)
{
    return wait_for(relay, NEEDS_INPUT) ? hs_bytes_at(relay->read.bytes, relay->read.size) : hs_text("");
}

static void add(struct batch *batch, struct hs_bytes bytes)
{
    if (bytes.size)
        memcpy(batch->bytes + batch->size, bytes.data, bytes.size);
    batch->size += bytes.size;
}

size_t hs_relay_send(struct hs_relay *relay, struct hs_relay_message message)
{
    size_t needed = sizeof message + HS_MIN(message.bytes.size, HS_SURE_MESSAGE_SIZE);
    if (needed > BATCH_SIZE - relay->sent.size && !wait_for(relay, NEEDS_ROOM))
        return message.bytes.size;
    message.bytes = hs_head(message.bytes, BATCH_SIZE - relay->sent.size - sizeof message);
    add(&relay->sent, hs_bytes_at(&message, sizeof message));
    add(&relay->sent, message.bytes);
    return message.bytes.size;
}

bool hs_relay_is_closing(const struct hs_relay *relay)
{
    return relay->is_closing;
}

static void *run(void *context)
{
    struct hs_relay *relay = context;
    relay->ends.work(relay->ends.work_context, relay);
    set_state(relay, DONE);
    return NULL;
}

hs_status hs_relay_open(struct hs_pool *pool, struct hs_relay_ends ends, struct hs_relay **out)
{
    struct hs_relay *relay = hs_alloc(pool, 1, sizeof *relay);
    if (!relay)
        return HS_NOMEM;
    *relay = (struct hs_relay){.env = pool->env,
                               .ends = ends,
                               .lock = PTHREAD_MUTEX_INITIALIZER,
                               .changed = PTHREAD_COND_INITIALIZER};
    struct batch *batches[] = {&relay->fed, &relay->received, &relay->read, &relay->sent};
    for (size_t i = 0; i < HS_COUNT(batches); i++) {
        batches[i]->bytes = hs_realloc(pool, NULL, BATCH_SIZE, 1);
        if (!batches[i]->bytes)
            return HS_NOMEM;
    }
    if (!hs_start_thread(&relay->thread, HS_DEEP_STACK, run, relay))
        return hs_fail(pool->env, HS_IO, "cannot start a thread to unpack it");
    *out = relay;
    return HS_OK;
}

/* `to` gets the bytes of `from`, which gets the room of `to`. */
static void pass(struct batch *from, struct batch *to)
{
    struct batch empty = {to->bytes, 0};
    *to = *from;
    *from = empty;
}

static hs_status receive_batch(struct hs_relay *relay)
{
    struct hs_relay_message message;
    for (size_t at = 0; at < relay->received.size; at += sizeof message + message.bytes.size) {
        memcpy(&message, relay->received.bytes + at, sizeof message);
        message.bytes.data = relay->received.bytes + at + sizeof message;
        HS_TRY(relay->ends.receive(relay->ends.receive_context, message));
    }
    return hs_check_cancelled(relay->env);
}

/* Receives messages until the work has taken what was fed. If that is nothing, it sees the end. */
static hs_status hand_over(struct hs_relay *relay)
{
    for (enum state state = NEEDS_ROOM; state == NEEDS_ROOM;) {
        state = wait_until(relay, false);
        pass(&relay->sent, &relay->received);
        if (state != NEEDS_ROOM)
            pass(&relay->fed, &relay->read);
        relay->has_ended = state == DONE;
        if (state != DONE)
            set_state(relay, WORKING);
        HS_TRY(receive_batch(relay));
    }
    return HS_OK;
}

hs_status hs_relay_feed(struct hs_relay *relay, struct hs_bytes bytes)
{
    while (bytes.size && !relay->has_ended) {
        struct hs_bytes part = hs_head(bytes, BATCH_SIZE - relay->fed.size);
        add(&relay->fed, part);
        bytes = hs_skip(bytes, part.size);
        if (relay->fed.size == BATCH_SIZE)
            HS_TRY(hand_over(relay));
    }
    return HS_OK;
}

hs_status hs_relay_end(struct hs_relay *relay)
{
    while (!relay->has_ended)
        HS_TRY(hand_over(relay));
    return HS_OK;
}

void hs_relay_close(struct hs_relay *relay)
{
    if (!relay)
        return;
    if (wait_until(relay, false) != DONE) {
        relay->is_closing = true;
        set_state(relay, WORKING);
    }
    pthread_join(relay->thread, NULL);
}
