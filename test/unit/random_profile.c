#include "random_profile.h"

#include "importers/perfetto/heap_sample.h"
#include "random.h"
#include "testing.h"

enum { IID = 1, FUNCTION_NAMES = 5, FRAMES = 6, CALLSTACKS = 7, PATH_PARTS = 17, MAPPINGS = 19 };
enum { MAPPING_START = 4, MAPPING_END = 5, MAPPING_PATH = 7 };
enum { FRAME_NAME = 2, FRAME_MAPPING = 3, FRAME_REL_PC = 4, CALLSTACK_FRAMES = 2 };
enum { PROFILE_DUMPS = 5, PROFILE_INDEX = 7, DUMP_PID = 1, DUMP_SAMPLES = 2, DUMP_TS = 9, DUMP_HEAP = 11 };
enum { MODULE_PATH = 1, MODULE_ADDRESSES = 3, ADDRESS = 1, LINES = 2 };
enum { LINE_FUNCTION = 1, LINE_FILE = 2, LINE_NUMBER = 3 };
enum { FIRST_PID = 200, MAPPING_SIZE = 0x7000000 };

static void put_mapping(struct hs_buffer *out, uint32_t id)
{
    put_interned_text(out, PATH_PARTS, id, hs_text(id == 1 ? "libapp.so" : format_text("libpart%u.so", id)));
    uint32_t mapping = begin_message(out, MAPPINGS);
    put_number(out, IID, id);
    put_number(out, MAPPING_START, (id - 1) * MAPPING_SIZE + 0x7000);
    put_number(out, MAPPING_END, id * MAPPING_SIZE);
    put_number(out, MAPPING_PATH, id);
    end_message(out, mapping);
}

static void put_frames(struct hs_buffer *out, uint32_t count, uint32_t mappings)
{
    for (uint32_t id = 1; id <= mappings; id++)
        put_mapping(out, id);
    for (uint64_t id = 1; id <= count; id++) {
        put_interned_text(out, FUNCTION_NAMES, id,
                          one_in(8) ? hs_bytes_at("5\0a", 3) : hs_text(random_name()));
        uint32_t frame = begin_message(out, FRAMES);
        put_number(out, IID, id);
        put_number(out, FRAME_NAME, id);
        put_number(out, FRAME_MAPPING, 1 + id % HS_MAX(mappings, 1));
        put_number(out, FRAME_REL_PC, id * MODEL_FRAME_SIZE);
        end_message(out, frame);
    }
}

static void put_stacks(struct hs_buffer *out, struct model_stack *stacks, struct profile_shape shape)
{
    for (uint32_t place = 0; place < shape.stacks; place++) {
        struct model_stack *stack = &stacks[place];
        *stack = stacks[random_below(place + 1)];
        uint32_t shared = random_below(stack->depth + 1);
        stack->depth = 1 + random_below(DEEPEST_MODEL_STACK);
        for (uint32_t i = shared; i < stack->depth; i++)
            stack->frames[i] = 1 + random_below(shape.frames);
        uint32_t message = begin_message(out, CALLSTACKS);
        put_number(out, IID, place + 1);
        put_list(out, CALLSTACK_FRAMES, stack->frames, stack->depth);
        end_message(out, message);
    }
}

static void put_sample(struct hs_buffer *out, uint32_t id, struct model_stack *stack, bool is_huge)
{
    int64_t size = (int64_t)(1 + random_below(4)) << (is_huge ? 40 : 4);
    stack->allocated_count += 2;
    stack->allocated_bytes += 2 * size;
    int64_t frees = random_below(3);
    stack->freed_count += frees;
    stack->freed_bytes += frees * size;
    uint32_t sample = begin_message(out, DUMP_SAMPLES);
    put_number(out, HS_SAMPLE_CALLSTACK_ID, id);
    put_number(out, HS_SAMPLE_ALLOCATED_BYTES, (uint64_t)stack->allocated_bytes);
    put_number(out, HS_SAMPLE_FREED_BYTES, (uint64_t)stack->freed_bytes);
    put_number(out, HS_SAMPLE_ALLOCATED_COUNT, (uint64_t)stack->allocated_count);
    put_number(out, HS_SAMPLE_FREED_COUNT, (uint64_t)stack->freed_count);
    end_message(out, sample);
}

static void add_dump(struct test_trace *trace, uint32_t index, struct model_stack *stacks,
                     struct profile_shape shape)
{
    trace->ts += 1 + random_below(1000);
    struct hs_buffer out = new_buffer();
    put_number(&out, PROFILE_INDEX, index);
    uint32_t dump = begin_message(&out, PROFILE_DUMPS);
    put_number(&out, DUMP_PID, FIRST_PID + shape.process);
    put_number(&out, DUMP_TS, (uint64_t)trace->ts);
    put_text(&out, DUMP_HEAP, shape.heap ? format_text("pool%u", shape.heap) : "libc.malloc");
    for (uint32_t place = 0; place < shape.stacks; place++)
        if (index == 0 || one_in(2))
            put_sample(&out, place + 1, &stacks[place], shape.has_huge_sizes && one_in(8));
    end_message(&out, dump);
    add_payload(trace, trace->sequences, HS_PACKET_HEAP_PROFILE, bytes_of(&out));
}

/* For the innermost frames of some stacks, since a frame that no stack has gets no row. */
static void add_symbols(struct test_trace *trace, const struct model_stack *stacks,
                        struct profile_shape shape)
{
    struct hs_buffer out = new_buffer();
    put_text(&out, MODULE_PATH, "/libapp.so");
    uint32_t empty_size = out.bytes.count;
    for (uint32_t place = 0; place < shape.stacks; place += 2) {
        uint64_t frame = stacks[place].frames[stacks[place].depth - 1];
        if (frame % (1 + shape.more_libraries))
            continue;
        uint32_t address = begin_message(&out, MODULE_ADDRESSES);
        put_number(&out, ADDRESS, frame * MODEL_FRAME_SIZE);
        for (uint32_t left = 1 + random_below(3); left > 0; left--) {
            uint32_t line = begin_message(&out, LINES);
            put_text(&out, LINE_FUNCTION, random_name());
            put_text(&out, LINE_FILE, random_name());
            put_number(&out, LINE_NUMBER, random_below(10));
            end_message(&out, line);
        }
        end_message(&out, address);
    }
    if (out.bytes.count > empty_size)
        add_payload(trace, trace->sequences, HS_PACKET_MODULE_SYMBOLS, bytes_of(&out));
}

const struct model_stack *add_random_profile(struct test_trace *trace, struct profile_shape shape)
{
    struct model_stack *stacks = scratch_array(shape.stacks, sizeof *stacks);
    struct hs_buffer fields = new_buffer();
    put_number(&fields, HS_PACKET_STATE_CLEARED, true);
    uint32_t interned = begin_message(&fields, HS_PACKET_INTERNED_DATA);
    put_frames(&fields, shape.frames, 1 + shape.more_libraries);
    put_stacks(&fields, stacks, shape);
    end_message(&fields, interned);
    add_packet(trace, ++trace->sequences, bytes_of(&fields));
    for (uint32_t index = 0; index < shape.dumps; index++)
        add_dump(trace, index, stacks, shape);
    add_symbols(trace, stacks, shape);
    return stacks;
}
