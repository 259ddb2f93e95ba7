/* The words that can stand at a place in an unfinished statement. */
#ifndef HOST_SQL_WORDS_H
#define HOST_SQL_WORDS_H

#include "host/words.h"

#include <heapsql.h>

/* Where the name or keyword starts that reaches up to the offset `end`. */
size_t start_of_name(const char *text, size_t end);

/* Offers what could take the place of the word before the offset `cursor`. */
void offer_sql_words(heapsql *handle, const char *text, size_t cursor, struct words *words);

void offer_table_names(heapsql *handle, struct words *words);

#endif
