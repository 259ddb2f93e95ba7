#include "importers/json.h"

#include <yajl/yajl_parse.h>

/* yajl does not expect its allocator to fail. All that it has is in the pool, so it can be left at any point.
 */
static void *reallocate(void *context, void *data, size_t size)
{
    struct hs_json *json = context;
    data = hs_realloc(json->pool, data, size, 1);
    if (!data)
        longjmp(json->on_shortage, 1);
    return data;
}

static void *allocate(void *context, size_t size)
{
    return reallocate(context, NULL, size);
}

static void release(void *context, void *data)
{
    hs_free(((struct hs_json *)context)->pool, data);
}

static int pass_on(struct hs_json *json, enum hs_json_token token, struct hs_bytes text)
{
    json->token_size = 0;
    json->is_whole = !json->path.count && token != HS_JSON_OBJECT && token != HS_JSON_ARRAY;
    json->status = json->handle(json->context, token, text);
    return json->status == HS_OK;
}

static int on_null(void *json)
{
    return pass_on(json, HS_JSON_LITERAL, hs_text("null"));
}

static int on_boolean(void *json, int value)
{
    return pass_on(json, HS_JSON_LITERAL, hs_text(value ? "true" : "false"));
}

static int on_number(void *json, const char *text, size_t size)
{
    return pass_on(json, HS_JSON_NUMBER, hs_bytes_at(text, size));
}

static int on_string(void *json, const unsigned char *text, size_t size)
{
    return pass_on(json, HS_JSON_STRING, hs_bytes_at(text, size));
}

static int enter(struct hs_json *json, enum hs_json_token token, int key)
{
    if (json->path.count == HS_JSON_MAX_DEPTH)
        json->status =
            hs_fail(json->pool->env, HS_LIMIT, "the JSON is nested more than %d deep", HS_JSON_MAX_DEPTH);
    else if (pass_on(json, token, HS_ABSENT))
        json->status = HS_PUSH(json->pool, &json->path, key);
    return json->status == HS_OK;
}

static int on_object(void *json)
{
    return enter(json, HS_JSON_OBJECT, HS_JSON_OTHER_KEY);
}

static int on_array(void *json)
{
    return enter(json, HS_JSON_ARRAY, HS_JSON_ELEMENT);
}

static int on_key(void *context, const unsigned char *text, size_t size)
{
    struct hs_json *json = context;
    int key = 0;
    while (json->keys[key] && !hs_equal(hs_bytes_at(text, size), hs_text(json->keys[key])))
        key++;
    HS_LAST(&json->path) = json->keys[key] ? key : HS_JSON_OTHER_KEY;
    json->token_size = 0;
    return true;
}

static int on_end(void *context)
{
    struct hs_json *json = context;
    json->path.count--;
    return pass_on(json, HS_JSON_END, HS_ABSENT);
}

static void open_parser(struct hs_json *json)
{
    static const yajl_callbacks callbacks = {on_null,   on_boolean, NULL,   NULL,     on_number, on_string,
                                             on_object, on_key,     on_end, on_array, on_end};
    json->parser = yajl_alloc(&callbacks, &(yajl_alloc_funcs){allocate, reallocate, release, json}, json);
    yajl_config(json->parser, yajl_dont_validate_strings, 1);
}

static hs_status parse(struct hs_json *json, struct hs_bytes bytes)
{
    if (setjmp(json->on_shortage))
        return json->status = HS_NOMEM;
    if (!json->parser)
        open_parser(json);
    json->token_size += bytes.size;
    json->is_malformed = yajl_parse(json->parser, bytes.data, bytes.size) == yajl_status_error;
    json->offset += json->is_malformed ? yajl_get_bytes_consumed(json->parser) : bytes.size;
    return json->status;
}

static hs_status parse_held(struct hs_json *json)
{
    struct hs_bytes held = hs_bytes_at(json->held.at, json->held.count);
    json->held.count = 0;
    return held.size ? parse(json, held) : HS_OK;
}

/* yajl reads an unfinished token again with each piece, so the pieces are made to grow with the token. */
hs_status hs_json_feed(struct hs_json *json, struct hs_bytes bytes)
{
    HS_TRY(json->status);
    if (json->is_malformed || !bytes.size)
        return HS_OK;
    if (json->token_size > HS_JSON_MAX_TOKEN)
        return hs_fail(json->pool->env, HS_LIMIT, "a value in the JSON is longer than %d MiB",
                       HS_JSON_MAX_TOKEN >> 20);
    if (!json->held.count && bytes.size >= json->token_size)
        return parse(json, bytes);
    HS_TRY(HS_APPEND(json->pool, &json->held, bytes.data, bytes.size));
    return json->held.count >= json->token_size ? parse_held(json) : HS_OK;
}

/* yajl_complete_parse would pass on a number that is cut short. */
hs_status hs_json_end(struct hs_json *json)
{
    HS_TRY(json->status);
    return parse_held(json);
}

uint64_t hs_json_token_end(const struct hs_json *json)
{
    return json->offset + yajl_get_bytes_consumed(json->parser);
}
