#include "base/units.h"

#include "base/common.h"

#include <ctype.h>
#include <errno.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Returns the unit that follows a plain decimal number, or NULL. A host program's locale plays no part. */
static const char *read_number(const char *text, double *number)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain)
        return NULL;
    char *unit;
    *number = strtod_l(text, &unit, plain);
    freelocale(plain);
    return unit == text || unit != text + strspn(text, "0123456789.") ? NULL : unit + (*unit == ' ');
}

bool hs_parse_size(const char *text, uint64_t *bytes)
{
    static const char prefixes[] = "KMGT";
    double size;
    const char *unit = read_number(text, &size);
    if (!unit)
        return false;
    const char *prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
    if (prefix) {
        size = ldexp(size, 10 * (int)(prefix - prefixes + 1));
        unit += strcasecmp(unit + 1, "iB") == 0 ? 2 : 1;
    }
    if ((*unit && strcasecmp(unit, "B") != 0) || size >= (double)UINT64_MAX)
        return false;
    *bytes = (uint64_t)size;
    return true;
}

bool hs_parse_duration(const char *text, int64_t *nanoseconds)
{
    static const struct {
        const char *name;
        double nanoseconds;
    } units[] = {{"ms", 1e6}, {"", 1e9}, {"s", 1e9}, {"m", 60e9}, {"min", 60e9}, {"h", 3600e9}};
    double number;
    const char *unit = read_number(text, &number);
    for (size_t i = 0; unit && i < HS_COUNT(units); i++) {
        if (strcasecmp(unit, units[i].name) == 0 && number * units[i].nanoseconds < 0x1p62) {
            *nanoseconds = (int64_t)(number * units[i].nanoseconds);
            return true;
        }
    }
    return false;
}

bool hs_parse_percent(const char *text, double *percent)
{
    const char *unit = read_number(text, percent);
    return unit && strcmp(unit, "%") == 0 && isfinite(*percent);
}

bool hs_parse_integer(const char *text, int64_t *number)
{
    char *end;
    errno = 0;
    *number = strncasecmp(text, "0x", 2) == 0 ? (int64_t)strtoull(text, &end, 16) : strtoll(text, &end, 10);
    return end != text && !*end && !errno;
}
