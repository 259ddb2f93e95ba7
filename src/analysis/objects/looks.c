#include "analysis/objects/looks.h"

#include <inttypes.h>
#include <time.h>

#include "analysis/objects/number_text.h"
#include "base/text.h"

enum { BILLION = 1000000000, CODER_UTF_16 = 1 };

static bool read_field(const struct hs_subject *subject, const char *paths, struct hs_java_value *value)
{
    return hs_read_members(subject->store, subject->object, subject->base, paths, value);
}

static bool read_number(const struct hs_subject *subject, const char *paths, int64_t *number)
{
    struct hs_java_value value;
    bool is_number = read_field(subject, paths, &value) && hs_is_whole_number(value);
    *number = value.bits;
    return is_number;
}

static bool is_set(const struct hs_subject *subject, const char *paths)
{
    struct hs_java_value value;
    return read_field(subject, paths, &value) && hs_object_in(value) != HS_NONE;
}

static bool add_pattern(const struct hs_subject *subject, const char *pattern)
{
    for (struct hs_bytes rest = hs_text(pattern); rest.size; rest = hs_after(rest, "}")) {
        hs_buffer_add(subject->out, hs_before(rest, "{"));
        struct hs_bytes name = hs_before(hs_after(rest, "{"), "}");
        char paths[32] = {0};
        struct hs_java_value value;
        if (!name.size)
            continue;
        memcpy(paths, name.data, HS_MIN(name.size, sizeof paths - 1));
        if (!read_field(subject, paths, &value))
            return false;
        hs_add_inner_value(subject, value);
    }
    return true;
}

static bool add_if_set(const struct hs_subject *subject, const char *field, const char *pattern)
{
    return !is_set(subject, field) || add_pattern(subject, pattern);
}

static bool add_text(const struct hs_subject *subject, struct hs_java_text text)
{
    const uint64_t per_character = text.charset == HS_UTF_16_LITTLE ? 2 : 1;
    const bool is_cut = text.elements.count > subject->most * per_character;
    if (is_cut)
        text.elements.count = (uint32_t)(subject->most * per_character);
    hs_buffer_add(subject->out, hs_read_text(&subject->store->graph.values, text));
    hs_buffer_add_text(subject->out, is_cut ? HS_ELLIPSIS : "");
    return text.elements.type;
}

static bool add_string(const struct hs_subject *subject)
{
    return add_text(subject, hs_string_text(&subject->store->graph, subject->object));
}

static bool add_builder(const struct hs_subject *subject)
{
    struct hs_java_value array;
    int64_t count;
    int64_t coder;
    if (!read_field(subject, "value", &array) || !read_number(subject, "count", &count))
        return false;
    struct hs_java_text text = {hs_array_elements(&subject->store->graph.values, hs_object_in(array))};
    if (text.elements.type == HS_JAVA_CHAR) {
        text.charset = HS_UTF_16_BIG;
    } else if (read_number(subject, "coder", &coder) && coder == CODER_UTF_16) {
        text.charset = HS_UTF_16_LITTLE;
        count = hs_wrapping_multiply(count, 2);
    }
    if (count < 0 || count > text.elements.count)
        return false;
    text.elements.count = (uint32_t)count;
    return add_text(subject, text);
}

/* Its bytes are in the system's encoding, which is taken for UTF-8. */
static bool add_unix_path(const struct hs_subject *subject)
{
    const struct hs_values *values = &subject->store->graph.values;
    struct hs_java_value array;
    uint8_t bytes[4096];
    if (!read_field(subject, "path", &array))
        return false;
    struct hs_elements elements = hs_array_elements(values, hs_object_in(array));
    if (elements.type != HS_JAVA_BYTE)
        return false;
    size_t size = HS_MIN(HS_MIN(elements.count, subject->most), sizeof bytes);
    hs_read_elements(values, elements, 0, bytes, size);
    size = hs_text_valid_size(hs_bytes_at(bytes, size));
    hs_buffer_add(subject->out, hs_bytes_at(bytes, size));
    hs_buffer_add_text(subject->out, size < elements.count ? HS_ELLIPSIS : "");
    return true;
}

/* Adds the sign to the subject's text, and the digits to `digits`. */
static bool add_digits(const struct hs_subject *subject, const char *sign_field, const char *words_field,
                       struct hs_buffer *digits)
{
    struct hs_java_value field;
    struct hs_java_array array;
    int64_t sign;
    if (!read_number(subject, sign_field, &sign) || !read_field(subject, words_field, &field) ||
        hs_object_in(field) == HS_NONE || !hs_open_array(subject->store, hs_object_in(field), &array) ||
        array.type != HS_JAVA_INT || array.lacks_data || array.length > HS_MOST_MAGNITUDE_WORDS)
        return false;
    uint32_t words[HS_MOST_MAGNITUDE_WORDS];
    for (uint32_t i = 0; i < array.length; i++)
        words[i] = (uint32_t)hs_read_element(&subject->store->graph, &array, i).bits;
    hs_buffer_add_text(subject->out, sign < 0 ? "-" : "");
    hs_add_magnitude(digits, words, array.length);
    return true;
}

static bool add_big_integer(const struct hs_subject *subject)
{
    return add_digits(subject, "signum", "mag", subject->out);
}

static bool add_big_decimal(const struct hs_subject *subject)
{
    int64_t compact;
    int64_t scale;
    if (!read_number(subject, "intCompact", &compact) || !read_number(subject, "scale", &scale))
        return false;
    struct hs_buffer digits = hs_buffer_new(subject->out->pool);
    bool is_known = compact != INT64_MIN || add_digits(subject, "intVal.signum", "intVal.mag", &digits);
    if (compact != INT64_MIN) {
        hs_buffer_add_text(subject->out, compact < 0 ? "-" : "");
        hs_buffer_add_integer(&digits, compact < 0 ? -compact : compact);
    }
    hs_add_decimal(subject->out, hs_buffer_bytes(&digits), (int32_t)scale);
    if (digits.status != HS_OK)
        subject->out->status = digits.status;
    hs_free(digits.pool, digits.bytes.at);
    return is_known;
}

static void add_day(struct hs_buffer *out, int64_t year, int64_t month, int64_t day)
{
    hs_buffer_format(out, "%s%.4" PRId64 "-%02" PRId64 "-%02" PRId64, year > 9999 ? "+" : "", year, month,
                     day);
}

static void add_fraction(struct hs_buffer *out, int64_t nanoseconds)
{
    int digits = 9;
    for (; digits && nanoseconds % 1000 == 0; digits -= 3)
        nanoseconds /= 1000;
    if (digits)
        hs_buffer_format(out, ".%0*" PRId64, digits, nanoseconds);
}

static bool add_moment(struct hs_buffer *out, int64_t seconds, int64_t nanoseconds)
{
    struct tm parts;
    if (!gmtime_r(&(time_t){seconds}, &parts))
        return false;
    add_day(out, (int64_t)parts.tm_year + 1900, parts.tm_mon + 1, parts.tm_mday);
    hs_buffer_format(out, "T%02d:%02d:%02d", parts.tm_hour, parts.tm_min, parts.tm_sec);
    add_fraction(out, nanoseconds);
    hs_buffer_add_char(out, 'Z');
    return true;
}

static bool add_milliseconds(const struct hs_subject *subject, int64_t time, int64_t nanoseconds)
{
    const int64_t part = (time % 1000 + 1000) % 1000;
    return add_moment(subject->out, time / 1000 - (time % 1000 < 0), part * 1000000 + (int32_t)nanoseconds);
}

static bool add_date(const struct hs_subject *subject)
{
    int64_t time;
    int64_t nanoseconds; /* Only a Timestamp has them. */
    struct hs_java_value is_current;
    /* After a call such as setYear, the time is out of date until the program next reads it. */
    if (read_field(subject, "cdate.normalized", &is_current) && is_current.type == HS_JAVA_BOOLEAN &&
        !is_current.bits)
        return false;
    return read_number(subject, "fastTime|milliseconds", &time) &&
           add_milliseconds(subject, time, read_number(subject, "nanos", &nanoseconds) ? nanoseconds : 0);
}

static bool add_instant(const struct hs_subject *subject)
{
    int64_t seconds;
    int64_t nanoseconds;
    return read_number(subject, "seconds", &seconds) && read_number(subject, "nanos", &nanoseconds) &&
           add_moment(subject->out, seconds, nanoseconds);
}

static bool add_duration(const struct hs_subject *subject)
{
    int64_t seconds;
    int64_t nanoseconds;
    if (!read_number(subject, "seconds", &seconds) || !read_number(subject, "nanos", &nanoseconds) ||
        nanoseconds < 0 || nanoseconds >= BILLION)
        return false;
    const bool borrows = seconds < 0 && nanoseconds;
    hs_buffer_format(subject->out, "%s%" PRId64, borrows && seconds == -1 ? "-" : "", seconds + borrows);
    add_fraction(subject->out, borrows ? BILLION - nanoseconds : nanoseconds);
    hs_buffer_add_text(subject->out, " s");
    return true;
}

static bool add_local_date(const struct hs_subject *subject)
{
    int64_t parts[3];
    if (!read_number(subject, "year", &parts[0]) || !read_number(subject, "month", &parts[1]) ||
        !read_number(subject, "day", &parts[2]))
        return false;
    add_day(subject->out, parts[0], parts[1], parts[2]);
    return true;
}

static bool add_local_time(const struct hs_subject *subject)
{
    int64_t parts[4];
    if (!read_number(subject, "hour", &parts[0]) || !read_number(subject, "minute", &parts[1]) ||
        !read_number(subject, "second", &parts[2]) || !read_number(subject, "nano", &parts[3]))
        return false;
    hs_buffer_format(subject->out, "%02" PRId64 ":%02" PRId64, parts[0], parts[1]);
    if (parts[2] || parts[3])
        hs_buffer_format(subject->out, ":%02" PRId64, parts[2]);
    add_fraction(subject->out, parts[3]);
    return true;
}

static bool add_zoned_time(const struct hs_subject *subject)
{
    struct hs_java_value offset;
    struct hs_java_value zone;
    return read_field(subject, "offset", &offset) && read_field(subject, "zone", &zone) &&
           add_pattern(subject,
                       offset.bits == zone.bits ? "{dateTime}{offset}" : "{dateTime}{offset}[{zone}]");
}

static bool add_uuid(const struct hs_subject *subject)
{
    int64_t halves[2];
    if (!read_number(subject, "mostSigBits", &halves[0]) || !read_number(subject, "leastSigBits", &halves[1]))
        return false;
    const uint64_t high = (uint64_t)halves[0];
    const uint64_t low = (uint64_t)halves[1];
    hs_buffer_format(subject->out, "%08" PRIx64 "-%04" PRIx64 "-%04" PRIx64 "-%04" PRIx64 "-%012" PRIx64,
                     high >> 32, high >> 16 & 0xffff, high & 0xffff, low >> 48, low & 0xffffffffffff);
    return true;
}

static bool add_url(const struct hs_subject *subject)
{
    struct hs_java_value authority;
    if (!read_field(subject, "authority", &authority) || !add_pattern(subject, "{protocol}:"))
        return false;
    const uint32_t text = hs_object_in(authority);
    const bool has_authority = text != HS_NONE && hs_string_text(&subject->store->graph, text).elements.count;
    return add_pattern(subject, has_authority ? "//{authority}" : "") &&
           add_if_set(subject, "file", "{file}") && add_if_set(subject, "ref", "#{ref}");
}

static bool add_uri(const struct hs_subject *subject)
{
    if (is_set(subject, "string"))
        return add_pattern(subject, "{string}");
    const bool is_opaque = !is_set(subject, "path");
    return add_if_set(subject, "scheme", "{scheme}:") && add_if_set(subject, "authority", "//{authority}") &&
           add_pattern(subject, is_opaque ? "{schemeSpecificPart}" : "{path}") &&
           add_if_set(subject, "query", "?{query}") && add_if_set(subject, "fragment", "#{fragment}");
}

static void add_class_name(const struct hs_subject *subject)
{
    hs_buffer_add(subject->out, hs_class_name_of(subject->store, subject->object));
}

static bool add_thread(const struct hs_subject *subject)
{
    add_class_name(subject);
    return add_pattern(subject, " \"{name}\"");
}

static bool add_throwable(const struct hs_subject *subject)
{
    add_class_name(subject);
    return add_if_set(subject, "detailMessage", ": {detailMessage}");
}

static bool add_reference(const struct hs_subject *subject)
{
    add_class_name(subject);
    return add_pattern(subject, " to {referent}");
}

static bool add_optional(const struct hs_subject *subject)
{
    return add_pattern(subject, is_set(subject, "value") ? "Optional[{value}]" : "Optional.empty");
}

static bool add_atomic_boolean(const struct hs_subject *subject)
{
    int64_t value;
    if (!read_number(subject, "value", &value))
        return false;
    hs_add_primitive(subject->out, (struct hs_java_value){HS_JAVA_BOOLEAN, value});
    return true;
}

const struct hs_look hs_looks[] = {
    {"java.lang.String", .add = add_string},
    {"java.lang.AbstractStringBuilder", .add = add_builder},
    {"java.lang.Boolean", "{value}", .is_box = true},
    {"java.lang.Character", "{value}", .is_box = true},
    {"java.lang.Byte", "{value}", .is_box = true},
    {"java.lang.Short", "{value}", .is_box = true},
    {"java.lang.Integer", "{value}", .is_box = true},
    {"java.lang.Long", "{value}", .is_box = true},
    {"java.lang.Float", "{value}", .is_box = true},
    {"java.lang.Double", "{value}", .is_box = true},
    {"java.lang.Enum", "{name}"},
    {"java.lang.Thread", .add = add_thread},
    {"java.lang.Throwable", .add = add_throwable},
    {"java.lang.ref.Reference", .add = add_reference},
    {"java.math.BigInteger", .add = add_big_integer},
    {"java.math.BigDecimal", .add = add_big_decimal},
    {"java.util.Date", .add = add_date},
    {"java.sql.Timestamp", .add = add_date},
    {"java.time.Instant", .add = add_instant},
    {"java.time.Duration", .add = add_duration},
    {"java.time.LocalDate", .add = add_local_date},
    {"java.time.LocalTime", .add = add_local_time},
    {"java.time.LocalDateTime", "{date}T{time}"},
    {"java.time.OffsetDateTime", "{dateTime}{offset}"},
    {"java.time.ZonedDateTime", .add = add_zoned_time},
    {"java.time.ZoneOffset", "{id}"},
    {"java.time.ZoneRegion", "{id}"},
    {"java.util.UUID", .add = add_uuid},
    {"java.util.Optional", .add = add_optional},
    {"java.util.regex.Pattern", "{pattern}"},
    {"java.util.concurrent.atomic.AtomicBoolean", .add = add_atomic_boolean},
    {"java.util.concurrent.atomic.AtomicInteger", "{value}"},
    {"java.util.concurrent.atomic.AtomicLong", "{value}"},
    {"java.util.concurrent.atomic.AtomicReference", "AtomicReference[{value}]"},
    {"java.io.File", "{path}"},
    {"sun.nio.fs.UnixPath", .add = add_unix_path},
    {"sun.nio.fs.WindowsPath", "{path}"},
    {"java.net.URL", .add = add_url},
    {"java.net.URI", .add = add_uri},
};

const size_t hs_look_count = HS_COUNT(hs_looks);

bool hs_add_look(const struct hs_subject *subject, const struct hs_look *look)
{
    return look->add ? look->add(subject) : add_pattern(subject, look->pattern);
}
