/* The program holds its own copy of ICU, which has to find this name. Telling a byte order mark reads none of
 * ICU's data, so its 30 MB are left out. */
#include <unicode/utypes.h>

extern const char U_ICUDATA_ENTRY_POINT[];
const char U_ICUDATA_ENTRY_POINT[64] = {0};
