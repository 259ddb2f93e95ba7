/* What can be queried: the built-in tables and table functions, and the user's own tables and views.
 * A pattern is a name in which * or % stands for any text; "" matches all. */
#ifndef SHELL_PROMPT_CATALOG_H
#define SHELL_PROMPT_CATALOG_H

#include "shell/prompt/words.h"

#include <heapsql.h>

void catalog_print_tables(heapsql *handle, const char *pattern);
void catalog_print_schema(heapsql *handle, const char *pattern);

void catalog_offer_tables(heapsql *handle, struct words *words);

/* Offers the columns of the tables that `statement` names, or of all tables if it names none. */
void catalog_offer_columns(heapsql *handle, const char *statement, struct words *words);

#endif
