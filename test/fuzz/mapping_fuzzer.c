/* R8 and ProGuard mappings. One that is accepted must name a trace alike directly and as packets. */
#include "harness.h"

#include <heapsql.h>
#include <sys/mman.h>
#include <unistd.h>

static const char names_sql[] =
    "SELECT (SELECT group_concat(hex(deobfuscated_name)) FROM heap_graph_class),"
    "  (SELECT group_concat(hex(deobfuscated_field_name)) FROM heap_graph_reference),"
    "  (SELECT group_concat(hex(deobfuscated_name)) FROM stack_profile_frame),"
    "  (SELECT group_concat(stat_name) FROM trace_warning)";

static heapsql_cursor *read_names(heapsql *handle)
{
    heapsql_cursor *row;
    renew_sql_budget();
    require(heapsql_query(handle, names_sql, &row) == HEAPSQL_OK && heapsql_step(row) == HEAPSQL_ROW,
            "the names cannot be read");
    return row;
}

static void apply(heapsql_names *names)
{
    const void *packets;
    size_t size;
    require(heapsql_names_packets(names, HEAPSQL_MAPPING_PACKETS, &packets, &size) == HEAPSQL_OK,
            "a mapping gives no packets");
    heapsql *by_packets = load_sample(hs_bytes_at(packets, size));
    heapsql *direct = load_sample(hs_text(""));
    require(heapsql_apply_names(direct, names, HEAPSQL_TELL_DOUBTS) == HEAPSQL_OK,
            "a mapping does not apply");
    heapsql_cursor *a = read_names(by_packets);
    heapsql_cursor *b = read_names(direct);
    for (int i = 0; i < heapsql_column_count(a); i++)
        require(hs_equal(hs_text(heapsql_column_text(a, i, NULL)), hs_text(heapsql_column_text(b, i, NULL))),
                "a mapping and its packets differ");
    heapsql_close(by_packets);
    heapsql_close(direct);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int fd = memfd_create("mapping", MFD_CLOEXEC);
    heapsql_names *names = NULL;
    require(pwrite(fd, data, size, 0) == (ssize_t)size && heapsql_names_new(&names) == HEAPSQL_OK,
            "cannot start");
    if (heapsql_names_add_mapping_fd(names, NULL, fd) == HEAPSQL_OK)
        apply(names);
    else
        require(*heapsql_names_message(names), "a mapping is refused without a message");
    heapsql_names_free(names);
    close(fd);
    return 0;
}
