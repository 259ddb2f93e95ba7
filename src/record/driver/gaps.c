#include "record/driver/gaps.h"

#include "host/console.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

/* So that trace_warning has room for all of it. */
enum { MOST_SENTENCES = 19, SENTENCE_SIZE = 256, LONGEST_SUBJECT = 110 };

const char *gap_reason(enum gap_cause cause)
{
    static const char *const reasons[] = {
        [GAP_STATIC] = "it is statically linked, or its interpreter is, so no library can be preloaded",
        [GAP_32_BIT] = "it is a 32-bit program, and the recorder is a 64-bit library",
        [GAP_OTHER_MACHINE] = "it is for another kind of processor",
        [GAP_OTHER_LIBC] = "it uses musl, and the recorder needs glibc",
        [GAP_SETUID] =
            "it is setuid or setgid, so the loader ignores preloaded libraries; record a plain copy",
        [GAP_CAPABILITIES] =
            "it has file capabilities, so the loader ignores preloaded libraries; record a plain copy",
        [GAP_OUT_OF_REACH] =
            "it ran as another user, or where the recorder's library or $TMPDIR is out of reach",
        [GAP_OTHER_RECORDING] = "it is part of another recording",
        [GAP_NO_LEDGER] =
            "it has a process that could not make a file in $TMPDIR, for want of room or as another user",
        [GAP_OWN_MALLOC] = "it has a malloc built in, whose blocks cannot be seen",
        [GAP_UNSEEN_ALLOCATOR] = "it is an allocator, loaded late, behind another or called by its own names",
        [GAP_LINK_NAMESPACE] =
            "it loaded libraries with dlmopen or LD_AUDIT, which have a malloc of their own",
        [GAP_UNGUARDED] = "it has another wrapper of malloc, so a guarded block could be freed unseen",
        [GAP_DEEP_BINDING] =
            "it was loaded with RTLD_DEEPBIND, beside another allocator or wrapper of malloc",
    };
    return (size_t)cause < HS_COUNT(reasons) && reasons[cause] ? reasons[cause] : "it overwrote the reason";
}

void gaps_add(struct gaps *gaps, const char *format, ...)
{
    char sentence[SENTENCE_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(sentence, sizeof sentence, format, arguments);
    va_end(arguments);
    hs_string id;
    must(hs_strings_add(&gaps->file->pool, &gaps->sentences, hs_text(sentence), &id));
}

void gaps_add_cause(struct gaps *gaps, enum gap_cause cause, const char *subject)
{
    size_t size = strnlen(subject, LONGEST_NAME);
    size_t cut = size - HS_MIN(size, LONGEST_SUBJECT);
    gaps_add(gaps, "%s%.*s was not %s: %s", cut ? "..." : "", (int)(size - cut), subject + cut,
             cause == GAP_UNGUARDED ? "guarded" : "recorded", gap_reason(cause));
}

void gaps_add_board(struct gaps *gaps, const struct board *board)
{
    uint32_t count = board->gap_count;
    for (const struct listed_gap *gap = board->gaps; gap < board->gaps + LISTED_GAPS; gap++) {
        if (gap->cause) {
            gaps_add_cause(gaps, gap->cause, gap->subject);
            count -= count > 0;
        }
    }
    gaps->unlisted_count += count;
}

static void tell(struct gaps *gaps, struct hs_bytes sentence)
{
    console_report("warning: %.*s", (int)sentence.size, (const char *)sentence.data);
    trace_file_add_gap(gaps->file, sentence);
}

void gaps_tell(struct gaps *gaps)
{
    uint32_t count = gaps->sentences.entries.count;
    uint32_t listed = HS_MIN(count, MOST_SENTENCES);
    for (hs_string id = 1; id <= listed; id++)
        tell(gaps, hs_strings_get(&gaps->sentences, id));
    uint64_t more = gaps->unlisted_count + count - listed;
    if (more) {
        char sentence[SENTENCE_SIZE];
        snprintf(sentence, sizeof sentence, "the recording has %" PRIu64 " more gaps", more);
        tell(gaps, hs_text(sentence));
    }
}
