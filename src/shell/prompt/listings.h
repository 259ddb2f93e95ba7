/* The catalog (host/catalog.h) as .tables and .schema show it. */
#ifndef SHELL_PROMPT_LISTINGS_H
#define SHELL_PROMPT_LISTINGS_H

#include <heapsql.h>

void print_tables(heapsql *handle, const char *pattern);
void print_schema(heapsql *handle, const char *pattern);

#endif
