/* The catalog (host/catalog.h) as .tables, .schema and completion show it. */
#ifndef SHELL_PROMPT_LISTINGS_H
#define SHELL_PROMPT_LISTINGS_H

#include "shell/prompt/words.h"

#include <heapsql.h>

void print_tables(heapsql *handle, const char *pattern);
void print_schema(heapsql *handle, const char *pattern);

void offer_tables(heapsql *handle, struct words *words);

/* Offers the columns of the tables that `statement` names, or of all tables if it names none. */
void offer_columns(heapsql *handle, const char *statement, struct words *words);

#endif
