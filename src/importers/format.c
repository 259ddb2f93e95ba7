#include "importers/format.h"

#include "base/encoding.h"
#include "base/lines.h"
#include "importers/archives/members.h"
#include "importers/collapsed/collapsed.h"
#include "importers/file.h"
#include "importers/heap_text/heap_text.h"
#include "importers/heap_text/jemalloc.h"
#include "importers/heaptrack/heaptrack.h"
#include "importers/jfr/jfr.h"
#include "importers/pprof/pprof.h"
#include "importers/v8/snapshot.h"
#include "importers/v8_profile/v8_profile.h"
#include "importers/valgrind/valgrind.h"

/* They are asked in this order. hs_begin_content and hs_keep_content serve one that goes over its file more
 * than once. */
static const struct hs_importer importers[] = {
    {"art_hprof", hs_looks_like_hprof, hs_begin_content, hs_keep_content, hs_import_hprof,
     .joins_series = true},
    {"jfr", hs_looks_like_jfr, hs_begin_content, hs_keep_content, hs_import_jfr, .joins_series = true},
    {"heap_text", hs_looks_like_heap_text, hs_begin_content, hs_keep_content, hs_import_heap_text,
     .joins_series = true},
    {"v8_heap_profile", hs_looks_like_v8_profile, hs_begin_content, hs_keep_content, hs_import_v8_profile,
     .joins_series = true},
    {"v8_heap_snapshot", hs_looks_like_v8_snapshot, hs_begin_content, hs_keep_content, hs_import_v8_snapshot,
     .joins_series = true},
    {HS_JEMALLOC_TYPE, hs_looks_like_jemalloc, hs_begin_content, hs_keep_content, hs_import_jemalloc,
     .joins_series = true},
    {"heaptrack", hs_looks_like_heaptrack, hs_begin_heaptrack, hs_feed_heaptrack, hs_end_heaptrack},
    {"massif", hs_looks_like_massif, hs_begin_content, hs_keep_content, hs_import_massif},
    {"dhat", hs_looks_like_dhat, hs_begin_content, hs_keep_content, hs_import_dhat},
    {"collapsed_stack", hs_looks_like_collapsed_stacks, hs_begin_content, hs_keep_content,
     hs_import_collapsed_stacks},
    {"pprof", hs_looks_like_pprof, hs_begin_content, hs_keep_content, hs_import_pprof, .joins_series = true},
    {"symbols", hs_looks_like_symbol_packets, hs_begin_perfetto, hs_feed_perfetto, hs_end_perfetto},
    {"proto", hs_looks_like_perfetto, hs_begin_perfetto, hs_feed_perfetto, hs_end_perfetto},
};

/* It is asked before all else, because a tar file opens with a member's name, which may be anything. */
static const struct hs_importer archive_importer = {"archive",       hs_looks_like_archive, hs_begin_archive,
                                                    hs_feed_archive, hs_end_archive,        hs_close_archive};

struct signature {
    const char *magic;
    size_t size;
    struct hs_format format;
    const char *also; /* Text that must occur too, anywhere. */
};

#define START(text) text, sizeof(text) - 1
#define UNREAD(name, advice) HS_FORMAT_FOREIGN, name ", which heapsql does not read; " advice
#define UNREAD_HEAP(name, advice) UNREAD(name, advice), .may_hold_heap_data = true
#define NO_TRACE(name) HS_FORMAT_FOREIGN, name ", which is not a trace"
#define MAPPING NO_TRACE("a ProGuard or R8 mapping") "; pass it with --mapping"
#define TO_TIMELINE "open it at ui.perfetto.dev"
#define TO_MAT "open it in Eclipse MAT with IBM's DTFJ plug-in"
#define REWRITTEN_SNAPSHOT                                                                                   \
    UNREAD_HEAP("a V8 heap snapshot that was rewritten",                                                     \
                "keep it as UTF-8, with \"snapshot\" as its first key")
#define CORE_ADVICE                                                                                          \
    "for a JVM's, make a dump with `jhsdb jmap --binaryheap --exe JAVA --core FILE`, and else use `heapsql " \
    "record`"

static const struct signature signatures[] = {
    {START("\x1f\x8b"), {HS_FORMAT_GZIP}},
    {START("\x28\xb5\x2f\xfd"), {HS_FORMAT_ZSTD}},
    {START("\x50\x2a\x4d\x18"), {HS_FORMAT_ZSTD}}, /* pzstd starts with a skippable frame. */
    {START("JAVA PROFILE 1.0.1, created"),
     {UNREAD_HEAP("an HPROF file in text form",
                  "dump again with format=b, or with `jcmd PID GC.heap_dump FILE`")}},
    {START("BZh"), {HS_FORMAT_PACKED}, "1AY&SY"},
    {START("\xfd\x37zXZ\0"), {HS_FORMAT_PACKED}},
    {START("\x04\x22\x4d\x18"), {HS_FORMAT_PACKED}},
    {START("PK\x05\x06"), {HS_FORMAT_FOREIGN, "an empty zip archive"}},
    {START("7z\xbc\xaf\x27\x1c"), {UNREAD_HEAP("a 7z archive", "unpack it with `7z x FILE`")}},
    {START("\0\x12portable heap dump"), {UNREAD_HEAP("an OpenJ9 or IBM portable heap dump (PHD)", TO_MAT)}},
    {START("// Version: "),
     {UNREAD_HEAP("an OpenJ9 or IBM classic heap dump", "dump again with -Xdump:heap:opts=PHD, and " TO_MAT)},
     " OBJ "},
    {START("\x14\0\0\0!FastSerialization.1"),
     {UNREAD_HEAP("a .NET heap dump (gcdump)", "use `dotnet-gcdump report FILE`, or PerfView")},
     "GCHeapDump"},
    {START("Nettrace"),
     {UNREAD_HEAP("a .NET event trace (nettrace)", "open it in PerfView or Visual Studio")}},
    {START("memray\0"), {UNREAD_HEAP("a Memray capture", "use `memray flamegraph FILE`")}},
    {START("dartheap"), {UNREAD_HEAP("a Dart heap snapshot", "open it in Dart's DevTools")}},
    {START("MDMP\x93\xa7"),
     {UNREAD("a minidump", "open it in a debugger, or with `dotnet-dump analyze FILE`")}},
    {START("PERFILE2"),
     {UNREAD("a perf.data file", "make collapsed stacks with `perf script | stackcollapse-perf.pl`")}},
    {START("SIMPLEPERF"),
     {UNREAD("a simpleperf report", "convert its perf.data with simpleperf's pprof_proto_generator.py")}},
    {START("go1.7 heap dump\n"),
     {UNREAD_HEAP("a Go heap dump",
                  "take a profile from /debug/pprof/heap, or with pprof.WriteHeapProfile")}},
    {START("Android Native Heap Dump"),
     {UNREAD_HEAP("an Android native heap dump", "record a Perfetto trace with android.heapprofd")}},
    {START("# tracer: "), {UNREAD("a systrace or ftrace text trace", TO_TIMELINE)}},
    {START("TRACE:\n"), {UNREAD("a systrace or ftrace text trace", TO_TIMELINE)}},
    {START("# compiler: R8"), {MAPPING}},
    {START("version https://git-lfs"),
     {HS_FORMAT_FOREIGN, "a Git LFS pointer; fetch the file itself", .may_hold_heap_data = true}},
    {START("\x89PNG\r\n"), {NO_TRACE("a picture")}},
    {START("\xff\xd8\xff"), {NO_TRACE("a picture")}},
    {START("%PDF-"), {NO_TRACE("a PDF document")}},
};

/* A stack's first frame could start like these, so they are tried last. They ignore leading white space. */
static const struct signature text_signatures[] = {
    {START("{"), {REWRITTEN_SNAPSHOT}, "\"node_fields\""},
    {START("{"), {UNREAD_HEAP("a Ruby heap dump", "use the heapy gem")}, "\"type\":\"ROOT\""},
    {START("{"), {UNREAD("a JSON trace or other JSON", "if it is a timeline, " TO_TIMELINE)}, "\":"},
    {START("["), {UNREAD("a JSON trace or other JSON", "if it is a timeline, " TO_TIMELINE)}, "\":"},
    {START("FLR\0"),
     {UNREAD_HEAP("a Java Flight Recorder file of another version than 1 or 2",
                  "open it in JDK Mission Control, or record with OpenJDK 8u272 or later")}},
    {START("# strings: 0"),
     {HS_FORMAT_FOREIGN,
      "an empty heaptrack recording; give heaptrack the program itself, and not a shell that starts it",
      .may_hold_heap_data = true}},
    {START("<"),
     {UNREAD("an HTML page or systrace report", "if it is a download, check that its address was right")},
     "html"},
    {START(""),
     {UNREAD_HEAP("a Perfetto trace in text form", "encode it with `protoc --encode=perfetto.protos.Trace`")},
     "packet {"},
};

static const struct hs_format *find_signature(const struct signature *list, size_t count,
                                              struct hs_bytes start)
{
    for (const struct signature *signature = list; signature < list + count; signature++) {
        struct hs_bytes magic = hs_bytes_at(signature->magic, signature->size);
        if (hs_equal(hs_head(start, magic.size), magic) &&
            (!signature->also || hs_contains(start, signature->also)))
            return &signature->format;
    }
    return NULL;
}

/* The file's type is two bytes in its own byte order. */
static struct hs_format name_elf(struct hs_bytes start)
{
    enum { TYPE_AT = 16, CORE = 4 };
    bool is_core = start.size > TYPE_AT + 1 && start.data[TYPE_AT] + start.data[TYPE_AT + 1] == CORE;
    return is_core ? (struct hs_format){UNREAD("an ELF core dump", CORE_ADVICE)}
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
    enum { MACH_O_TYPE_AT = 12, MACH_O_CORE = 4 };
    if (hs_starts_with(start, "\177ELF"))
        return name_elf(start);
    if (hs_starts_with(start, "\xcf\xfa\xed\xfe") && start.size > MACH_O_TYPE_AT &&
        start.data[MACH_O_TYPE_AT] == MACH_O_CORE)
        return (struct hs_format){UNREAD("a Mach-O core dump", CORE_ADVICE)};
    bool is_binary = hs_is_binary(start);
    char room[HS_SNIFF_SIZE];
    start = hs_decode_start(start, room, sizeof room);
    while (start.size && hs_is_space(*start.data))
        start = hs_skip(start, 1);
    if (is_mapping(start))
        return (struct hs_format){MAPPING};
    if (hs_looks_like_sorted_v8_snapshot(start))
        return (struct hs_format){REWRITTEN_SNAPSHOT};
    const struct hs_format *known = find_signature(text_signatures, HS_COUNT(text_signatures), start);
    return known ? *known
                 : (struct hs_format){HS_FORMAT_FOREIGN,
                                      "not a trace, heap dump or profile in a format that heapsql knows",
                                      .may_hold_heap_data = is_binary};
}

struct hs_format hs_sniff(struct hs_bytes start)
{
    if (archive_importer.recognise(start))
        return (struct hs_format){HS_FORMAT_ARCHIVE, archive_importer.trace_type, &archive_importer};
    const struct hs_format *known = find_signature(signatures, HS_COUNT(signatures), start);
    if (known)
        return *known;
    for (size_t i = 0; i < HS_COUNT(importers); i++)
        if (importers[i].recognise(start))
            return (struct hs_format){HS_FORMAT_TRACE, importers[i].trace_type, &importers[i]};
    return name_foreign(start);
}
