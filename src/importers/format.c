#include "importers/format.h"

#include "base/encoding.h"
#include "base/lines.h"
#include "base/wire.h"
#include "importers/perfetto/fields.h"
#include "importers/perfetto/framer.h"
#include "importers/profiles/profiles.h"

struct signature {
    size_t offset;
    const char *magic;
    size_t size;
    struct hs_format format;
    const char *also; /* Text that must occur too, anywhere. */
};

#define AT(offset, text) offset, text, sizeof(text) - 1
#define UNREAD(name) HS_FORMAT_FOREIGN, name ", which heapsql does not read"
#define UNREAD_HEAP(name) UNREAD(name), .may_hold_heap_data = true
#define ARCHIVE(name) HS_FORMAT_ARCHIVE, name ", which only the heapsql program reads, and not inside another"
#define PACKED(name) HS_FORMAT_ARCHIVE, name " data; decompress it first, or use gzip or zstd"
#define NO_TRACE(name) HS_FORMAT_FOREIGN, name ", which is not a trace"
#define MAPPING NO_TRACE("a ProGuard or R8 mapping")

static const struct signature signatures[] = {
    {AT(257, "ustar\0"), {ARCHIVE("a tar archive")}},
    {AT(257, "ustar  \0"), {ARCHIVE("a tar archive")}},
    {AT(0, "PK\x03\x04"), {ARCHIVE("a zip archive")}},
    {AT(0, "\x1f\x8b"), {HS_FORMAT_GZIP}},
    {AT(0, "\x28\xb5\x2f\xfd"), {HS_FORMAT_ZSTD}},
    {AT(0, "\x50\x2a\x4d\x18"), {HS_FORMAT_ZSTD}}, /* pzstd starts with a skippable frame. */
    {AT(0, "JAVA PROFILE 1.0.1, created"), {UNREAD_HEAP("an HPROF file in text form")}},
    {AT(0, "JAVA PROFILE"), {HS_FORMAT_HPROF, "art_hprof"}},
    {AT(0, "BZh"), {PACKED("bzip2")}, "1AY&SY"},
    {AT(0, "\xfd\x37zXZ\0"), {PACKED("xz")}},
    {AT(0, "\x04\x22\x4d\x18"), {PACKED("lz4")}},
    {AT(0, "PK\x05\x06"), {HS_FORMAT_FOREIGN, "an empty zip archive"}},
    {AT(0, "7z\xbc\xaf\x27\x1c"), {UNREAD_HEAP("a 7z archive")}},
    {AT(0, "\0\x12portable heap dump"), {UNREAD_HEAP("an IBM portable heap dump (PHD)")}},
    {AT(0, "FLR\0"), {UNREAD_HEAP("a Java Flight Recorder (JFR) recording")}},
    {AT(0, "{\"snapshot\":"), {UNREAD_HEAP("a V8 heap snapshot")}},
    {AT(0, "MDMP\x93\xa7"), {UNREAD("a minidump")}},
    {AT(0, "PERFILE2"), {UNREAD("a perf.data file")}},
    {AT(0, "SIMPLEPERF"), {UNREAD("a simpleperf report")}},
    {AT(0, "go1.7 heap dump\n"), {UNREAD_HEAP("a Go heap dump")}},
    {AT(0, "Android Native Heap Dump"), {UNREAD_HEAP("an Android native heap dump")}},
    {AT(0, "v 1"), {UNREAD_HEAP("a heaptrack recording")}, "\nX "},
    {AT(0, "desc: "), {UNREAD_HEAP("a Valgrind massif profile")}, "\ncmd: "},
    {AT(0, "# tracer: "), {UNREAD("a systrace or ftrace text trace")}},
    {AT(0, "TRACE:\n"), {UNREAD("a systrace or ftrace text trace")}},
    {AT(0, "# compiler: R8"), {MAPPING}},
    {AT(0, "version https://git-lfs"),
     {HS_FORMAT_FOREIGN, "a Git LFS pointer; fetch the file itself", .may_hold_heap_data = true}},
    {AT(0, "\x89PNG\r\n"), {NO_TRACE("a picture")}},
    {AT(0, "\xff\xd8\xff"), {NO_TRACE("a picture")}},
    {AT(0, "%PDF-"), {NO_TRACE("a PDF document")}},
};

/* A stack's first frame could start like these, so they are tried last. They ignore leading white space. */
static const struct signature text_signatures[] = {
    {AT(0, "{"), {UNREAD_HEAP("a V8 heap snapshot")}, "\"node_fields\""},
    {AT(0, "{"), {UNREAD("a JSON trace or other JSON")}, "\":"},
    {AT(0, "["), {UNREAD("a JSON trace or other JSON")}, "\":"},
    {AT(0, "<"), {UNREAD("an HTML page or systrace report")}, "html"},
    {AT(0, "heap_v2/"), {UNREAD_HEAP("a jemalloc heap profile")}},
    {AT(0, ""), {UNREAD_HEAP("a Perfetto trace in text form")}, "packet {"},
};

static const struct {
    bool (*matches)(struct hs_bytes start);
    struct hs_format format;
} profiles[] = {
    {hs_looks_like_heap_text, {HS_FORMAT_PROFILE, "heap_text", hs_import_heap_text}},
    {hs_looks_like_collapsed_stacks, {HS_FORMAT_PROFILE, "collapsed_stack", hs_import_collapsed_stacks}},
    {hs_looks_like_pprof, {HS_FORMAT_PROFILE, "pprof", hs_import_pprof}},
};

static const struct hs_format *find_signature(const struct signature *list, size_t count,
                                              struct hs_bytes start)
{
    for (const struct signature *signature = list; signature < list + count; signature++) {
        struct hs_bytes magic = hs_bytes_at(signature->magic, signature->size);
        if (hs_equal(hs_head(hs_skip(start, signature->offset), magic.size), magic) &&
            (!signature->also || hs_contains(start, signature->also)))
            return &signature->format;
    }
    return NULL;
}

/* A few bytes say nothing: they may be the start of a cut trace. */
static bool is_text(struct hs_bytes start)
{
    return start.size >= 16 && hs_is_text(start);
}

static struct hs_format name_perfetto(struct hs_bytes start)
{
    struct hs_wire wire = hs_wire_open(hs_skip(start, 1));
    uint64_t size;
    uint64_t tag;
    bool is_symbols = hs_wire_varint(&wire, &size) && size && hs_wire_varint(&wire, &tag) &&
                      tag == HS_BYTES(HS_PACKET_MODULE_SYMBOLS);
    return (struct hs_format){HS_FORMAT_PERFETTO, is_symbols ? "symbols" : "proto"};
}

/* The file's type is two bytes in its own byte order. */
static struct hs_format name_elf(struct hs_bytes start)
{
    enum { TYPE_AT = 16, CORE = 4 };
    bool is_core = start.size > TYPE_AT + 1 && start.data[TYPE_AT] + start.data[TYPE_AT + 1] == CORE;
    return is_core ? (struct hs_format){UNREAD("an ELF core dump")}
                   : (struct hs_format){HS_FORMAT_FOREIGN, "an ELF program or library, which is not a trace"};
}

/* Its first entry is "original.Name -> obfuscated:". */
static bool is_mapping(struct hs_bytes text)
{
    while (hs_starts_with(text, "#"))
        text = hs_after(text, "\n");
    struct hs_bytes line = hs_before(hs_before(text, "\n"), "\r");
    return hs_contains(line, " -> ") && hs_ends_with(line, ":");
}

static struct hs_format name_foreign(struct hs_bytes start)
{
    if (hs_starts_with(start, "\177ELF"))
        return name_elf(start);
    bool is_binary = hs_is_binary(start);
    char room[HS_SNIFF_SIZE];
    start = hs_decode_start(start, room, sizeof room);
    while (start.size && hs_is_space(*start.data))
        start = hs_skip(start, 1);
    if (is_mapping(start))
        return (struct hs_format){MAPPING};
    const struct hs_format *known = find_signature(text_signatures, HS_COUNT(text_signatures), start);
    return known ? *known
                 : (struct hs_format){HS_FORMAT_FOREIGN,
                                      "not a Perfetto trace, HPROF dump, pprof profile or collapsed stacks",
                                      .may_hold_heap_data = is_binary};
}

struct hs_format hs_sniff(struct hs_bytes start)
{
    const struct hs_format *known = find_signature(signatures, HS_COUNT(signatures), start);
    if (known)
        return *known;
    for (size_t i = 0; i < HS_COUNT(profiles); i++)
        if (profiles[i].matches(start))
            return profiles[i].format;
    /* A packet's tag is a line feed. */
    bool is_trace = hs_starts_with(start, "\n") && (!is_text(start) || hs_looks_like_trace(start));
    return is_trace ? name_perfetto(start) : name_foreign(start);
}
