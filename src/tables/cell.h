/* One value of any column. What `value` means depends on the column's type: the integer itself, the bits
 * of a double, or an hs_string. A zeroed cell is NULL. */
#ifndef HS_TABLES_CELL_H
#define HS_TABLES_CELL_H

#include "base/string_set.h"

struct hs_cell {
    int64_t value;
    bool present;
};

#define HS_NULL ((struct hs_cell){0, false})

static inline struct hs_cell hs_integer(int64_t value)
{
    return (struct hs_cell){value, true};
}

static inline struct hs_cell hs_integer_if(bool present, int64_t value)
{
    return (struct hs_cell){present ? value : 0, present};
}

static inline struct hs_cell hs_row_or_null(uint32_t row)
{
    return hs_integer_if(row != HS_NONE, row);
}

static inline struct hs_cell hs_string_cell(hs_string string)
{
    return (struct hs_cell){string, string != 0};
}

static inline struct hs_cell hs_real(double value)
{
    struct hs_cell cell = {.present = true};
    memcpy(&cell.value, &value, sizeof value);
    return cell;
}

static inline double hs_cell_real(struct hs_cell cell)
{
    double value;
    memcpy(&value, &cell.value, sizeof value);
    return value;
}

#endif
