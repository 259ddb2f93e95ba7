/* Java's numbers as Java prints them. */
#ifndef HS_ANALYSIS_OBJECTS_NUMBER_TEXT_H
#define HS_ANALYSIS_OBJECTS_NUMBER_TEXT_H

#include "analysis/objects/members.h"

/* Of a float or a double. */
static inline double hs_real_in(struct hs_java_value value)
{
    return value.type == HS_JAVA_FLOAT ? hs_float_of_bits(value.bits) : hs_cell_real(hs_integer(value.bits));
}

void hs_add_primitive(struct hs_buffer *out, struct hs_java_value value);

enum { HS_MOST_MAGNITUDE_WORDS = 256 };

/* The decimal digits of an unsigned number, whose most significant word is first. It uses up `words`. */
void hs_add_magnitude(struct hs_buffer *out, uint32_t *words, size_t count);

/* digits * 10^-scale, as BigDecimal has it. */
void hs_add_decimal(struct hs_buffer *out, struct hs_bytes digits, int64_t scale);

#endif
