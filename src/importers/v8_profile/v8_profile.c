/* The profile is a tree of calls, whose root stands for no function:
 *
 *   {"head": {"callFrame": {"functionName": "load", "url": "file:///app.js", "lineNumber": 11},
 *             "selfSize": 4096, "children": [...]},
 *    "samples": [...]}
 *
 * V8 has undone the sampling in selfSize. The samples are the same bytes again, so they are not read. The
 * inspector's answer, which scripts often save whole, has all this under "profile".
 */
#include <inttypes.h>

#include "base/lines.h"
#include "importers/profiles/json_file.h"
#include "importers/profiles/samples.h"
#include "importers/v8_profile/v8_profile.h"

enum key { PROFILE, HEAD, CHILDREN, CALL_FRAME, SELF_SIZE, FUNCTION_NAME, URL, LINE_NUMBER };
static const char *const keys[] = {"profile",      "head", "children",   "callFrame", "selfSize",
                                   "functionName", "url",  "lineNumber", NULL};

struct node {
    uint32_t parent, callsite;
    hs_string function, file;
    struct hs_cell line; /* Where the function starts. */
    int64_t size;
};

struct profile {
    struct hs_trackers *trackers;
    struct hs_store *store;
    struct hs_pool *pool;
    struct hs_json json;
    HS_ARRAY(struct node) nodes; /* A parent comes before its children. */
    uint32_t current, current_depth;
    bool has_sizes;
    struct hs_buffer name;
};

bool hs_looks_like_v8_profile(struct hs_bytes start)
{
    return hs_json_start_has(start, "\"head\"") && hs_json_start_has(start, "\"callFrame\"") &&
           !hs_json_start_has(start, "\"hitCount\""); /* That is a CPU profile. */
}

static bool is_place_of_node(const struct profile *profile)
{
    const struct hs_json *json = &profile->json;
    if (profile->current == HS_NONE)
        return hs_json_key(json, 0) == HEAD && json->path.count == 1U + (hs_json_key(json, 1) == PROFILE);
    return json->path.count == profile->current_depth + 2 && hs_json_key(json, 0) == HS_JSON_ELEMENT &&
           hs_json_key(json, 1) == CHILDREN;
}

static hs_status read_call_frame(struct profile *profile, struct node *node, enum hs_json_token token,
                                 struct hs_bytes text)
{
    int key = hs_json_key(&profile->json, 0);
    int64_t line;
    if (key == LINE_NUMBER && token == HS_JSON_NUMBER && hs_take_decimal(&text, &line))
        node->line = hs_integer_if(line >= 0 && line < INT32_MAX, hs_wrapping_add(line, 1));
    if (token != HS_JSON_STRING || !text.size)
        return HS_OK;
    if (key == URL)
        return hs_intern(profile->store, hs_starts_with(text, "file:///") ? hs_after(text, "//") : text,
                         &node->file);
    return key == FUNCTION_NAME ? hs_intern(profile->store, text, &node->function) : HS_OK;
}

static hs_status take_token(void *context, enum hs_json_token token, struct hs_bytes text)
{
    struct profile *profile = context;
    const struct hs_json *json = &profile->json;
    if (token == HS_JSON_OBJECT && is_place_of_node(profile)) {
        HS_TRY(HS_PUSH(profile->pool, &profile->nodes, (struct node){profile->current, HS_NONE}));
        profile->current = profile->nodes.count - 1;
        profile->current_depth = json->path.count;
        return HS_OK;
    }
    if (profile->current == HS_NONE)
        return HS_OK;
    struct node *node = &profile->nodes.at[profile->current];
    uint32_t depth = json->path.count - profile->current_depth;
    if (depth == 0) {
        profile->current = node->parent;
        profile->current_depth -= 2;
    } else if (depth == 1 && hs_json_key(json, 0) == SELF_SIZE) {
        double size;
        HS_TRY(hs_read_json_amount(profile->store, token, text, &size));
        node->size = hs_whole_amount(size);
        profile->has_sizes = true;
    } else if (depth == 2 && hs_json_key(json, 1) == CALL_FRAME) {
        return read_call_frame(profile, node, token, text);
    }
    return HS_OK;
}

/* Stacks are told apart by their names, so a function without one goes by its line. V8's own work, such as
 * (PARSER), gets brackets, since parentheses would read as parameters. */
static hs_status name_function(struct profile *profile, const struct node *node, hs_string *name)
{
    struct hs_buffer *text = hs_buffer_reset(&profile->name);
    struct hs_bytes given = hs_string_bytes(profile->store, node->function);
    if (!given.size && node->line.present) {
        hs_buffer_format(text, "[anonymous:%" PRId64 "]", node->line.value);
    } else if (!given.size) {
        hs_buffer_add_text(text, "[anonymous]");
    } else if (hs_starts_with(given, "(") && hs_ends_with(given, ")")) {
        hs_buffer_add_char(text, '[');
        hs_buffer_add(text, hs_skip(hs_head(given, given.size - 1), 1));
        hs_buffer_add_char(text, ']');
    } else {
        hs_buffer_add(text, given);
    }
    return hs_intern_buffer(profile->store, text, name);
}

static hs_status track_node(struct profile *profile, struct node *node)
{
    struct hs_stack_tracker *stacks = &profile->trackers->stacks;
    hs_string name;
    uint32_t mapping;
    uint32_t frame;
    HS_TRY(name_function(profile, node, &name));
    HS_TRY(hs_share_named_mapping(stacks, node->file, &mapping));
    HS_TRY(hs_track_synthetic_frame(stacks, mapping, name, (struct hs_source_place){node->file, node->line},
                                    &frame));
    node->callsite = profile->nodes.at[node->parent].callsite;
    return hs_track_call(stacks, frame, &node->callsite);
}

static hs_status write_samples(struct profile *profile)
{
    struct hs_sample_writer writer = hs_sample_writer_new(profile->trackers, profile->pool);
    HS_TRY(hs_add_sample_type(&writer, hs_text("inuse_space"), hs_text("bytes")));
    HS_TRY(hs_begin_samples(&writer, HS_ABSENT));
    writer.heaps.at[0].name = "v8";
    for (uint32_t i = 0; i < profile->nodes.count; i++) {
        struct node *node = &profile->nodes.at[i];
        if (node->parent != HS_NONE)
            HS_TRY(track_node(profile, node));
        if (node->size)
            HS_TRY(hs_write_sample(&writer, &(struct hs_profile_sample){node->callsite, &node->size, 1}));
    }
    return hs_end_samples(&writer, (struct hs_profile_dump){0});
}

hs_status hs_import_v8_profile(struct hs_file *file)
{
    struct hs_trackers *trackers = file->importers->trackers;
    struct profile profile = {.trackers = trackers,
                              .store = trackers->store,
                              .pool = &file->pool,
                              .json = {&file->pool, keys, take_token, &profile},
                              .current = HS_NONE,
                              .name = hs_buffer_new(&file->pool)};
    HS_TRY(hs_read_json_file(file, &profile.json));
    if (!profile.has_sizes)
        return hs_fail(file->pool.env, HS_FORMAT, "the V8 heap profile %s",
                       profile.json.is_whole ? "has no selfSize" : "is cut off or malformed at its start");
    return write_samples(&profile);
}
