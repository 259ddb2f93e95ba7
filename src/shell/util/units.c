/* Parses sizes and reads the monotonic clock. */
#include "shell/util/units.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

bool units_parse_size(const char *text, uint64_t *bytes)
{
    static const char prefixes[] = "KMGT";
    char *unit;
    double size = strtod(text, &unit);
    if (unit == text || unit != text + strspn(text, "0123456789."))
        return false;
    unit += *unit == ' ';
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

int64_t units_now(void)
{
    struct timespec now;
    (void)clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000 * NANOSECONDS_PER_MILLISECOND + now.tv_nsec;
}
