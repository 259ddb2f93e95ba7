#include "symbols/file_index.h"

uint32_t hs_file_index_first(const struct hs_file_index *index, enum hs_file_key key, struct hs_bytes value)
{
    return hs_multimap_first(&index->by[key], hs_strings_find(&index->strings, value));
}

hs_status hs_file_index_add(struct hs_pool *pool, struct hs_file_index *index, struct hs_resolver *resolver,
                            const char *path)
{
    if (hs_file_index_first(index, HS_BY_PATH, hs_text(path)) != HS_NONE)
        return HS_OK;
    struct elf_facts facts;
    HS_TRY(hs_elf_file_describe(resolver, path, pool, &index->strings, &facts));
    if (!facts.path)
        return HS_OK;
    HS_TRY(HS_PUSH(pool, &index->files, facts));
    const struct hs_bytes values[] = {[HS_BY_PATH] = hs_text(path),
                                      [HS_BY_NAME] = hs_binary_name(path),
                                      [HS_BY_BUILD_ID] = hs_text(facts.build_id)};
    for (size_t key = 0; key < HS_COUNT(values); key++) {
        if (!values[key].size)
            continue;
        hs_string value;
        HS_TRY(hs_strings_add(pool, &index->strings, values[key], &value));
        HS_TRY(hs_multimap_add(pool, &index->by[key], value, index->files.count - 1));
    }
    return HS_OK;
}
