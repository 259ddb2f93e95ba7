/* Stacks as SQL values, and the aggregate that makes a pprof profile of them. A stack is a protobuf message
 * that lists entries, leaf first, so joining two stacks is joining their bytes. */
#include <inttypes.h>

#include "analysis/stacks/stack_profile.h"
#include "base/dict.h"
#include "base/wire.h"
#include "base/wire_writer.h"
#include "sql/functions/invocation.h"

enum { STACK_ENTRY = 1 };
enum { ENTRY_NAME = 1, ENTRY_CALLSITE, ENTRY_ANNOTATED_CALLSITE, ENTRY_FRAME };

/* The arguments of experimental_profile: the stack, then these for each sample type. */
enum { TYPE = 1, UNIT, VALUE, ARGUMENTS_PER_TYPE = 3 };

static hs_status check_id(const struct hs_invocation *call, uint32_t field, uint64_t id)
{
    const struct hs_stacks *stacks = &call->database->store->stacks;
    if (id < (field == ENTRY_FRAME ? stacks->frames.count : stacks->callsites.count))
        return HS_OK;
    return HS_REFUSE(call, "%s %" PRId64 " does not exist", field == ENTRY_FRAME ? "frame" : "callsite",
                     (int64_t)id);
}

static hs_status stack_of_id(const struct hs_invocation *call, uint32_t field)
{
    int64_t id;
    HS_TRY(hs_integer_argument(call, 0, &id));
    HS_TRY(check_id(call, field, (uint64_t)id));
    struct hs_buffer entry = hs_buffer_new(call->pool);
    struct hs_buffer stack = hs_buffer_new(call->pool);
    hs_wire_add_integer(&entry, field, (uint64_t)id);
    hs_wire_add_nested(&stack, STACK_ENTRY, &entry);
    return hs_result_buffer(call, SQLITE_BLOB, &stack);
}

static hs_status stack_from_frame(struct hs_invocation *call)
{
    return hs_has_null_argument(call) ? HS_OK : stack_of_id(call, ENTRY_FRAME);
}

static hs_status stack_from_callsite(struct hs_invocation *call)
{
    if (hs_has_null_argument(call))
        return HS_OK;
    int64_t annotate = 0;
    if (call->count > 1)
        HS_TRY(hs_integer_argument(call, 1, &annotate));
    return stack_of_id(call, annotate ? ENTRY_ANNOTATED_CALLSITE : ENTRY_CALLSITE);
}

static hs_status join_stacks(struct hs_invocation *call)
{
    struct hs_buffer entry = hs_buffer_new(call->pool);
    struct hs_buffer stack = hs_buffer_new(call->pool);
    for (int i = call->count; i-- > 0;) {
        int type = hs_argument_type(call, i);
        if (type == SQLITE_INTEGER || type == SQLITE_FLOAT)
            return HS_REFUSE(call, "argument %d must be a stack, text or NULL, not a number", i + 1);
        struct hs_bytes part;
        HS_TRY(hs_value_bytes(call->arguments[i], &part));
        if (type == SQLITE_TEXT) {
            hs_wire_add_bytes(hs_buffer_reset(&entry), ENTRY_NAME, part);
            hs_wire_add_nested(&stack, STACK_ENTRY, &entry);
        } else {
            hs_buffer_add(&stack, part);
        }
    }
    return stack.bytes.count ? hs_result_buffer(call, SQLITE_BLOB, &stack) : stack.status;
}

struct profile {
    struct hs_stack_profile *pprof;
    struct hs_dict samples; /* By stack: many rows have the same, and it may stand for hundreds of frames. */
};

static hs_status open_profile(const struct hs_invocation *call, struct profile *profile)
{
    if (call->count % ARGUMENTS_PER_TYPE != 1)
        return HS_REFUSE(call, "after the stack, arguments come in threes: type, unit and value");
    HS_TRY(hs_stack_profile_new(call->database->store, call->pool, &profile->pprof));
    if (call->count == 1)
        return hs_stack_profile_add_type(profile->pprof, hs_text("samples"), hs_text("count"));
    for (int at = 0; at + VALUE < call->count; at += ARGUMENTS_PER_TYPE) {
        struct hs_bytes type;
        struct hs_bytes unit;
        HS_TRY(hs_bytes_argument(call, at + TYPE, SQLITE_TEXT, &type));
        HS_TRY(hs_bytes_argument(call, at + UNIT, SQLITE_TEXT, &unit));
        HS_TRY(hs_stack_profile_add_type(profile->pprof, type, unit));
    }
    return HS_OK;
}

static hs_status refuse_stack(const struct hs_invocation *call)
{
    return HS_REFUSE(call, "argument 1 is not a stack");
}

static hs_status push_entry(const struct hs_invocation *call, struct hs_stack_profile *pprof,
                            struct hs_bytes entry)
{
    struct hs_wire wire = hs_wire_open(entry);
    struct hs_wire_field field;
    if (!hs_wire_next(&wire, &field))
        return refuse_stack(call);
    switch (field.tag) {
    case HS_BYTES(ENTRY_NAME):
        return hs_stack_profile_push_name(pprof, field.bytes);
    case HS_VARINT(ENTRY_FRAME):
        HS_TRY(check_id(call, ENTRY_FRAME, field.value));
        return hs_stack_profile_push_frame(pprof, (uint32_t)field.value);
    case HS_VARINT(ENTRY_CALLSITE):
    case HS_VARINT(ENTRY_ANNOTATED_CALLSITE):
        HS_TRY(check_id(call, ENTRY_CALLSITE, field.value));
        return hs_stack_profile_push_callsite(pprof, (uint32_t)field.value,
                                              field.tag != HS_VARINT(ENTRY_CALLSITE));
    default:
        return refuse_stack(call);
    }
}

static hs_status read_stack(const struct hs_invocation *call, struct hs_stack_profile *pprof,
                            struct hs_bytes stack, uint32_t *sample)
{
    struct hs_wire wire = hs_wire_open(stack);
    for (struct hs_wire_field entry; hs_wire_seek(&wire, HS_BYTES(STACK_ENTRY), &entry);)
        HS_TRY(push_entry(call, pprof, entry.bytes));
    return wire.damaged ? refuse_stack(call) : hs_stack_profile_end_stack(pprof, sample);
}

static hs_status add_sample(struct hs_invocation *call)
{
    struct profile *profile = call->state;
    if (!profile->pprof)
        HS_TRY(open_profile(call, profile));
    struct hs_bytes stack;
    HS_TRY(hs_bytes_argument(call, 0, SQLITE_BLOB, &stack));
    uint32_t *sample;
    HS_TRY(hs_dict_slot(call->pool, &profile->samples, stack, &sample));
    if (*sample == HS_NONE)
        HS_TRY(read_stack(call, profile->pprof, stack, sample));
    if (call->count == 1)
        hs_stack_profile_add_value(profile->pprof, *sample, 0, 1);
    for (int type = 0; type < call->count / ARGUMENTS_PER_TYPE; type++) {
        int64_t value;
        HS_TRY(hs_integer_argument(call, type * ARGUMENTS_PER_TYPE + VALUE, &value));
        hs_stack_profile_add_value(profile->pprof, *sample, (uint32_t)type, value);
    }
    return HS_OK;
}

static hs_status write_profile(struct hs_invocation *call)
{
    const struct profile *profile = call->state;
    if (!profile->pprof)
        return HS_OK;
    struct hs_buffer *out;
    HS_TRY(hs_stack_profile_finish(profile->pprof, &out));
    return hs_result_buffer(call, SQLITE_BLOB, out);
}

const struct hs_function hs_stack_functions[] = {
    {"stack_from_stack_profile_frame", 1, 1, .scalar = stack_from_frame},
    {"stack_from_stack_profile_callsite", 1, 2, .scalar = stack_from_callsite},
    {"cat_stacks", 0, HS_MANY, .scalar = join_stacks},
    {"experimental_profile", 1, HS_MANY, .step = add_sample, .result = write_profile,
     .state_size = sizeof(struct profile)},
    {0},
};
