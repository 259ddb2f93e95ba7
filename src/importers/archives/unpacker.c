#include "importers/archives/unpacker.h"

#include <errno.h>
#include <locale.h>

#include "importers/archives/libarchive.h"

/* A kind of message that the sink never sees. */
enum { OUT_OF_MEMORY = -1 };

struct hs_unpacker {
    struct libarchive call;
    bool is_archive;
    struct hs_unpacker_sink sink;
    struct hs_relay *relay;
    struct hs_unpacker_totals totals;
};

/* What only the relay's thread sees. */
struct work {
    const struct libarchive *call;
    struct hs_relay *relay;
    struct archive *archive;
    bool has_met_end, has_stopped;
};

static la_ssize_t read_input(struct archive *archive, void *context, const void **data)
{
    (void)archive;
    struct work *work = context;
    struct hs_bytes bytes = hs_relay_read(work->relay);
    work->has_met_end |= !bytes.size;
    *data = bytes.data;
    return (la_ssize_t)bytes.size;
}

static void send_text(const struct work *work, int kind, int64_t number, const char *text)
{
    struct hs_bytes bytes = hs_head(hs_text(text), HS_SURE_MESSAGE_SIZE);
    hs_relay_send(work->relay, (struct hs_relay_message){kind, number, bytes});
}

static void send_failure(struct work *work, int result)
{
    const char *why = work->call->archive_error_string(work->archive);
    int kind = work->call->archive_errno(work->archive) == ENOMEM ? OUT_OF_MEMORY
               : result != ARCHIVE_FATAL                          ? HS_UNPACKED_FAULT
               : work->has_met_end                                ? HS_UNPACKED_CUT
                                                                  : HS_UNPACKED_FATAL;
    send_text(work, kind, 0, why ? why : "no cause given");
    work->has_stopped |= result == ARCHIVE_FATAL;
}

static void send_member(struct work *work, struct archive_entry *entry)
{
    const char *name = work->call->archive_entry_pathname(entry);
    send_text(work, HS_UNPACKED_MEMBER, work->call->archive_entry_size(entry),
              name ? name : "a member with an unreadable name");
    int result = ARCHIVE_OK;
    while (result == ARCHIVE_OK && !hs_relay_is_closing(work->relay)) {
        const void *data = NULL;
        size_t size = 0;
        la_int64_t offset = 0;
        result = work->call->archive_read_data_block(work->archive, &data, &size, &offset);
        if (result < ARCHIVE_WARN)
            break;
        struct hs_relay_message message = {HS_UNPACKED_DATA, offset, hs_bytes_at(data, size)};
        do { /* Even without bytes, the offset tells of zeros. */
            size_t sent = hs_relay_send(work->relay, message);
            message.number = hs_wrapping_add(message.number, (int64_t)sent);
            message.bytes = hs_skip(message.bytes, sent);
        } while (message.bytes.size);
    }
    if (result < ARCHIVE_OK)
        send_failure(work, result);
    else
        send_text(work, HS_UNPACKED_WHOLE, 0, "");
}

static struct hs_unpacker_totals send_members(struct work *work)
{
    const struct libarchive *call = work->call;
    struct hs_unpacker_totals totals = {0};
    for (bool is_lost = false; !work->has_stopped && !hs_relay_is_closing(work->relay);) {
        struct archive_entry *entry;
        int result = call->archive_read_next_header(work->archive, &entry);
        if (result == ARCHIVE_EOF)
            break;
        /* After a damaged tar header, each block is refused until the next header. */
        bool has_entry = result == ARCHIVE_OK || result == ARCHIVE_WARN;
        if (!has_entry && !is_lost)
            send_failure(work, result);
        work->has_stopped |= result == ARCHIVE_FATAL;
        is_lost = !has_entry;
        totals.entry_count += has_entry;
        if (has_entry && call->archive_entry_filetype(entry) == AE_IFREG &&
            !call->archive_entry_hardlink(entry))
            send_member(work, entry);
    }
    totals.members_end = call->archive_read_header_position(work->archive);
    totals.is_zip = (call->archive_format(work->archive) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_ZIP;
    return totals;
}

static void choose_formats(const struct work *work, bool is_archive)
{
    const struct libarchive *call = work->call;
    if (is_archive) {
        call->archive_read_support_format_tar(work->archive);
        /* It goes by the members' own headers, so a pipe or a cut file reads like any other. */
        call->archive_read_support_format_zip_streamable(work->archive);
    } else {
        call->archive_read_support_filter_bzip2(work->archive);
        call->archive_read_support_filter_lz4(work->archive);
        call->archive_read_support_filter_xz(work->archive);
        call->archive_read_support_format_raw(work->archive);
    }
}

static void read_archive(struct hs_unpacker *unpacker, struct work *work)
{
    const struct libarchive *call = work->call;
    choose_formats(work, unpacker->is_archive);
    if (call->archive_read_open(work->archive, work, NULL, read_input, NULL) != ARCHIVE_OK)
        send_failure(work, ARCHIVE_FATAL);
    else if (!unpacker->is_archive && call->archive_filter_code(work->archive, 0) == ARCHIVE_FILTER_NONE)
        send_text(work, work->has_met_end ? HS_UNPACKED_CUT : HS_UNPACKED_FATAL, 0, "its header is wrong");
    else
        unpacker->totals = send_members(work);
}

static void run(void *context, struct hs_relay *relay)
{
    struct hs_unpacker *unpacker = context;
    /* Names are converted to the encoding of the thread's locale. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t before = uselocale(utf8);
    struct work work = {&unpacker->call, relay, unpacker->call.archive_read_new()};
    if (work.archive)
        read_archive(unpacker, &work);
    else
        send_text(&work, OUT_OF_MEMORY, 0, "");
    unpacker->call.archive_read_free(work.archive);
    uselocale(before);
    if (utf8)
        freelocale(utf8);
}

static hs_status receive(void *context, struct hs_relay_message message)
{
    const struct hs_unpacker_sink *sink = context;
    return message.kind == OUT_OF_MEMORY ? HS_NOMEM : sink->receive(sink->context, message);
}

hs_status hs_unpacker_open(struct hs_pool *pool, bool is_archive, struct hs_unpacker_sink sink,
                           bool *lacks_library, struct hs_unpacker **out)
{
    struct hs_unpacker *unpacker = hs_alloc(pool, 1, sizeof *unpacker);
    if (!unpacker)
        return HS_NOMEM;
    *unpacker = (struct hs_unpacker){.is_archive = is_archive, .sink = sink};
    const char *cause = libarchive_load(&unpacker->call);
    *lacks_library = cause != NULL;
    if (cause)
        return hs_fail(pool->env, HS_IO, "reading an archive needs libarchive: %s", cause);
    *out = unpacker;
    struct hs_relay_ends ends = {run, unpacker, receive, &unpacker->sink};
    return hs_relay_open(pool, ends, &unpacker->relay);
}

hs_status hs_unpacker_feed(struct hs_unpacker *unpacker, struct hs_bytes bytes)
{
    return hs_relay_feed(unpacker->relay, bytes);
}

hs_status hs_unpacker_end(struct hs_unpacker *unpacker, struct hs_unpacker_totals *totals)
{
    HS_TRY(hs_relay_end(unpacker->relay));
    if (totals)
        *totals = unpacker->totals;
    return HS_OK;
}

void hs_unpacker_close(struct hs_unpacker *unpacker)
{
    if (unpacker)
        hs_relay_close(unpacker->relay);
}

bool hs_is_wrong_checksum(struct hs_bytes cause)
{
    return hs_contains(cause, "CRC") || hs_contains(cause, "hecksum") || hs_contains(cause, "data check");
}
