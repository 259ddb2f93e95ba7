/* Tells the names that a programmer wrote from those that are data, by what the program's code has. */
#include "importers/v8/vocabulary.h"

enum { LONGEST_NAME = 80, SHORTEST_WORD = 2, MOST_WORDS = 4 };

static bool is_lower(uint8_t byte)
{
    return byte >= 'a' && byte <= 'z';
}

static bool is_upper(uint8_t byte)
{
    return byte >= 'A' && byte <= 'Z';
}

static bool is_separator(uint8_t byte)
{
    return byte == '_' || byte == '$' || byte == '.' || byte == ':';
}

/* Splits `maxRetries` and `MAX_RETRIES` alike. Gives the word's size, which is 0 at the end. */
static size_t take_word(struct hs_bytes *name, uint64_t *hash)
{
    while (name->size && is_separator(name->data[0]))
        *name = hs_skip(*name, 1);
    size_t size = 0;
    for (*hash = 1; size < name->size && !is_separator(name->data[size]); size++) {
        const uint8_t byte = name->data[size];
        if (size && is_upper(byte) && is_lower(name->data[size - 1]))
            break;
        const uint8_t folded = is_upper(byte) ? byte | 0x20 : byte;
        *hash = hs_fnv(*hash, hs_bytes_at(&folded, 1));
    }
    *name = hs_skip(*name, size);
    return size;
}

static hs_status add_name(struct hs_v8_import *import, struct hs_v8_vocabulary *vocabulary, uint32_t name)
{
    if (hs_bits_has(&vocabulary->in_code, name))
        return HS_OK;
    hs_bits_set(&vocabulary->in_code, name);
    struct hs_bytes text = hs_v8_text(import, name);
    if (text.size > LONGEST_NAME)
        return HS_OK;
    HS_TRY(hs_map_put(&import->pool, &vocabulary->hashes, hs_fnv(0, text), 0));
    for (uint64_t word; take_word(&text, &word);)
        HS_TRY(hs_map_put(&import->pool, &vocabulary->hashes, word, 0));
    return HS_OK;
}

/* The description of an object literal is an array among a function's constants. */
static hs_status note_constants(struct hs_v8_import *import, struct hs_v8_vocabulary *vocabulary,
                                uint32_t object, struct hs_bits *seen, hs_u32_array *waiting)
{
    const enum hs_v8_word word = hs_v8_node_word(import, object);
    const bool has_all = word == HS_WORD_CONSTANTS || word == HS_WORD_SCOPE_INFO || hs_bits_has(seen, object);
    for (struct hs_range set = hs_references_of(import->graph, object); set.begin < set.end; set.begin++) {
        const uint32_t target = import->graph->targets.at[set.begin];
        if (target == HS_NONE || !(has_all || hs_v8_link_word(import, set.begin) == HS_WORD_FUNCTION_NAME))
            continue;
        if (hs_v8_has_text(import, target)) {
            HS_TRY(add_name(import, vocabulary, hs_v8_node_name(import, target)));
        } else if (hs_v8_node(import, target)->type == HS_V8_ARRAY && !hs_bits_has(seen, target)) {
            HS_TRY(hs_bits_add(&import->pool, seen, target));
            HS_TRY(HS_PUSH(&import->pool, waiting, target));
        }
    }
    return HS_OK;
}

hs_status hs_v8_learn_vocabulary(struct hs_v8_import *import, struct hs_v8_vocabulary *vocabulary)
{
    struct hs_bits seen = {0};
    hs_u32_array waiting = {0};
    HS_TRY(hs_bits_cover(&import->pool, &vocabulary->in_code, import->words.count));
    for (uint32_t object = import->objects.begin; object < import->objects.end; object++) {
        const enum hs_v8_type type = hs_v8_node(import, object)->type;
        if (type == HS_V8_CODE ||
            (type != HS_V8_OBJECT && hs_v8_node_word(import, object) == HS_WORD_CONSTANTS))
            HS_TRY(note_constants(import, vocabulary, object, &seen, &waiting));
        while (waiting.count)
            HS_TRY(note_constants(import, vocabulary, waiting.at[--waiting.count], &seen, &waiting));
    }
    return HS_OK;
}

bool hs_v8_reads_as_code(const struct hs_v8_vocabulary *vocabulary, struct hs_bytes name)
{
    if (hs_map_get(&vocabulary->hashes, hs_fnv(0, name)) != HS_NONE)
        return true;
    for (size_t i = 0; i < name.size; i++)
        if (name.data[i] >= '0' && name.data[i] <= '9')
            return false;
    uint64_t word;
    for (size_t count = 1, size; (size = take_word(&name, &word)); count++)
        if (count > MOST_WORDS || size < SHORTEST_WORD || hs_map_get(&vocabulary->hashes, word) == HS_NONE)
            return false;
    return true;
}
