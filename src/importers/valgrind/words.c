#include "importers/valgrind/words.h"

#include "base/lines.h"

/* Takes `:12` off the end. */
static bool take_last_number(struct hs_bytes *text, int64_t *number)
{
    struct hs_bytes digits = hs_after_last(*text, ':');
    size_t size = digits.size;
    if (size == text->size || !hs_take_decimal(&digits, number) || digits.size)
        return false;
    text->size -= size + 1;
    return true;
}

/* Takes ` (...)` off the end, and gives what is inside. Names and paths may hold parentheses too. */
static struct hs_bytes take_remark(struct hs_bytes *text)
{
    size_t open = 0;
    for (size_t at = hs_ends_with(*text, ")") ? text->size : 0; at-- > 1;) {
        open += text->data[at] == ')';
        if (text->data[at] != '(' || --open)
            continue;
        if (text->data[at - 1] != ' ')
            break;
        struct hs_bytes remark = hs_skip(hs_head(*text, text->size - 1), at + 1);
        text->size = at - 1;
        return remark;
    }
    return HS_ABSENT;
}

static bool is_known(struct hs_bytes name)
{
    return name.size && !hs_equal(name, hs_text("???"));
}

hs_status hs_track_valgrind_frame(struct hs_sample_writer *writer, struct hs_bytes text, uint32_t *frame)
{
    struct hs_store *store = writer->trackers->store;
    uint64_t address = 0;
    if (hs_starts_with(text, "0x") && hs_take_hex(&text, &address))
        hs_take_literal(&text, ":");
    text = hs_trim(text);

    struct hs_location_line function = {0};
    hs_string module = 0;
    struct hs_bytes name = text;
    struct hs_bytes remark = take_remark(&name);
    int64_t line;
    if (hs_starts_with(remark, "in ")) {
        HS_TRY(hs_intern(store, hs_after(remark, " "), &module));
    } else if (take_last_number(&remark, &line)) {
        int64_t before_column; /* Rust's dhat gives one. */
        line = take_last_number(&remark, &before_column) ? before_column : line;
        function.place.line = hs_integer_if(line > 0, line);
        if (is_known(remark))
            HS_TRY(hs_intern(store, remark, &function.place.file));
    } else {
        name = text;
    }
    if (hs_equal(name, hs_text("(below main)"))) /* Its parentheses would read as parameters. */
        name = hs_text("[below main]");
    if (is_known(name))
        HS_TRY(hs_intern(store, name, &function.name));
    return hs_track_described_frame(writer, module, address, &(hs_location_lines){&function, 1, 1}, frame);
}

hs_status hs_use_valgrind_time_unit(struct hs_file *file, struct hs_bytes unit, int64_t *scale)
{
    *scale = hs_equal(unit, hs_text("ms")) ? 1000000 : hs_equal(unit, hs_text("µs")) ? 1000 : 1;
    struct hs_bytes name = *scale > 1                     ? hs_text("ns")
                           : hs_equal(unit, hs_text("B")) ? hs_text("bytes")
                           : hs_equal(unit, hs_text("i")) || hs_equal(unit, hs_text("instrs"))
                               ? hs_text("instructions")
                               : unit;
    return hs_set_text(&file->importers->trackers->metadata,
                       (struct hs_fact){hs_text("ts_unit"), HS_NONE, file->trace_id}, name);
}
