/* R8 and ProGuard mappings. One that is accepted must give a sound packet, which is applied to a trace. */
#include "harness.h"
#include "symbols/mapping.h"
#include "symbols/mapping_packets.h"

static void apply(struct hs_bytes packet)
{
    heapsql *handle = load_sample(packet);
    heapsql_cursor *damage;
    heapsql_query(handle, "SELECT 1 FROM trace_warning WHERE stat_name LIKE '%input'", &damage);
    require(heapsql_step(damage) == HEAPSQL_DONE, "the mapping's packet is damaged");
    heapsql_cursor_close(damage);
    run_script(handle, "SELECT deobfuscated_name FROM heap_graph_class;"
                       "SELECT deobfuscated_field_name FROM heap_graph_reference");
    heapsql_close(handle);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct hs_env env;
    hs_env_init(&env, FUZZ_MEMORY_LIMIT);
    struct hs_pool pool = hs_pool_new(&env);
    struct hs_buffer packet = hs_buffer_new(&pool);
    struct hs_java_mapping mapping;
    hs_status status = hs_mapping_read(&pool, hs_bytes_at(data, size), hs_text(""), &mapping);
    if (status == HS_OK)
        status = hs_mapping_write_packets(&packet, &mapping);
    if (status == HS_OK)
        apply(hs_buffer_bytes(&packet));
    else
        require(*hs_env_explain(&env, status), "a mapping is refused without a message");
    hs_pool_clear(&pool);
    return 0;
}
