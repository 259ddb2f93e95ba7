#include "importers/format.h"

#include "base/wire.h"
#include "importers/perfetto/framer.h"

#define MAGIC(text) text, sizeof(text) - 1

static const struct {
    size_t offset;
    const char *magic;
    size_t size;
    enum hs_format format;
    const char *name;
} signatures[] = {
    {257, MAGIC("ustar\0"), HS_FORMAT_FOREIGN, "a tar archive"},
    {257, MAGIC("ustar  \0"), HS_FORMAT_FOREIGN, "a tar archive"},
    {0, MAGIC("PK\x03\x04"), HS_FORMAT_FOREIGN, "a zip archive"},
    {0, MAGIC("\x1f\x8b"), HS_FORMAT_GZIP, NULL},
    {0, MAGIC("\x28\xb5\x2f\xfd"), HS_FORMAT_ZSTD, NULL},
    {0, MAGIC("\x50\x2a\x4d\x18"), HS_FORMAT_ZSTD, NULL}, /* pzstd starts with a skippable frame. */
    {0, MAGIC("JAVA PROFILE"), HS_FORMAT_FOREIGN, "an HPROF heap dump"},
};

/* A pprof profile often starts like a trace, but a trace has only field 1 at the top. */
static bool is_pprof(struct hs_bytes start)
{
    enum {
        LAST_FIELD = 14,
        MESSAGES = 1 << 1 | 1 << 2 | 1 << 3 | 1 << 4 | 1 << 5 | 1 << 6 | 1 << 11,
        COMMENT = 13
    };
    bool has_body = false;
    struct hs_wire wire = hs_wire_open(start);
    for (struct hs_wire_field field; hs_wire_next(&wire, &field);) {
        uint32_t number = field.tag >> 3;
        if (number > LAST_FIELD)
            return false;
        uint32_t expected = MESSAGES >> number & 1 ? HS_BYTES(number) : HS_VARINT(number);
        if (field.tag != expected && field.tag != HS_BYTES(COMMENT))
            return false;
        has_body |= number >= 2 && number <= 8;
    }
    return has_body && start.size >= 10;
}

enum hs_format hs_sniff(struct hs_bytes start, const char **name)
{
    for (size_t i = 0; i < HS_COUNT(signatures); i++) {
        struct hs_bytes magic = hs_bytes_at(signatures[i].magic, signatures[i].size);
        if (hs_equal(hs_head(hs_skip(start, signatures[i].offset), magic.size), magic)) {
            *name = signatures[i].name;
            return signatures[i].format;
        }
    }
    *name = NULL;
    if (!hs_starts_with(start, "\x0a"))
        return HS_FORMAT_FOREIGN;
    if (hs_looks_like_trace(start) || !is_pprof(start))
        return HS_FORMAT_PERFETTO;
    *name = "a pprof profile";
    return HS_FORMAT_FOREIGN;
}
