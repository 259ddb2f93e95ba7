/* Mutates protobuf one field at a time, and mends the lengths around it. Plain mutations nearly always break
 * an outer length, after which nothing inside is parsed. Some inputs still get those. */
#include "base/wire.h"
#include "base/wire_writer.h"

#include <stdlib.h>

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

enum { DEEPEST = 8, ROOM_TO_GROW = 32 };

struct mutator {
    struct hs_pool pool;
    unsigned seed;
};

static unsigned random_below(struct mutator *mutator, unsigned count)
{
    return (unsigned)rand_r(&mutator->seed) % count;
}

/* Most fields are ids and enumerations, so small numbers and the edges of each width matter most. */
static uint64_t mutate_number(struct mutator *mutator, uint64_t number)
{
    static const uint64_t edges[] = {UINT8_MAX, UINT16_MAX, INT32_MAX, UINT32_MAX, INT64_MAX, UINT64_MAX};
    switch (random_below(mutator, 4)) {
    case 0:
        return random_below(mutator, 8);
    case 1:
        return number + random_below(mutator, 5) - 2;
    case 2:
        return edges[random_below(mutator, HS_COUNT(edges))] + random_below(mutator, 2);
    default:
        LLVMFuzzerMutate((uint8_t *)&number, sizeof number, sizeof number);
        return number;
    }
}

static struct hs_bytes mutate_bytes(struct mutator *mutator, struct hs_bytes bytes)
{
    uint8_t *copy = hs_alloc(&mutator->pool, bytes.size + ROOM_TO_GROW, 1);
    memcpy(copy, bytes.data, bytes.size);
    return hs_bytes_at(copy, LLVMFuzzerMutate(copy, bytes.size, bytes.size + ROOM_TO_GROW));
}

/* Returns the chosen field with its tag, or nothing if `message` is not one. */
static struct hs_bytes choose_field(struct mutator *mutator, struct hs_bytes message,
                                    struct hs_wire_field *chosen)
{
    struct hs_bytes whole = HS_ABSENT;
    struct hs_wire wire = hs_wire_open(message);
    struct hs_wire_field field;
    unsigned count = 0;
    for (const uint8_t *start = wire.at; hs_wire_next(&wire, &field); start = wire.at) {
        if (random_below(mutator, ++count) == 0) {
            *chosen = field;
            whole = hs_bytes_at(start, (size_t)(wire.at - start));
        }
    }
    return wire.damaged ? HS_ABSENT : whole;
}

/* NOLINTNEXTLINE(misc-no-recursion): it stops at DEEPEST. */
static struct hs_bytes mutate_message(struct mutator *mutator, struct hs_bytes message, int depth)
{
    struct hs_wire_field field = {0};
    struct hs_bytes whole = choose_field(mutator, message, &field);
    if (!whole.size || depth == DEEPEST || random_below(mutator, 16) == 0)
        return mutate_bytes(mutator, message);
    size_t start = (size_t)(whole.data - message.data);
    uint32_t number = field.tag >> 3;
    struct hs_buffer out = hs_buffer_new(&mutator->pool);
    hs_buffer_add(&out, hs_head(message, start));
    unsigned action = random_below(mutator, 24);
    if (action == 0) { /* A copy of any field goes before this one. */
        hs_buffer_add(&out, choose_field(mutator, message, &field));
        hs_buffer_add(&out, whole);
    } else if (action <= 2) { /* So does one of another number. */
        uint32_t other = 1 + random_below(mutator, action == 1 ? 20 : 130);
        if (field.tag == HS_VARINT(number))
            hs_wire_add_integer(&out, other, mutate_number(mutator, field.value));
        else
            hs_wire_add_bytes(&out, other, field.bytes);
        hs_buffer_add(&out, whole);
    } else if (action == 3) { /* It is dropped. */
    } else if (field.tag == HS_VARINT(number)) {
        hs_wire_add_integer(&out, number, mutate_number(mutator, field.value));
    } else {
        hs_wire_add_bytes(&out, number, mutate_message(mutator, field.bytes, depth + 1));
    }
    hs_buffer_add(&out, hs_skip(message, start + whole.size));
    return hs_buffer_bytes(&out);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    struct hs_env env;
    hs_env_init(&env, 0);
    struct mutator mutator = {hs_pool_new(&env), seed};
    struct hs_bytes mutated = hs_head(mutate_message(&mutator, hs_bytes_at(data, size), 0), max_size);
    memcpy(data, mutated.data, mutated.size);
    hs_pool_clear(&mutator.pool);
    return mutated.size;
}
