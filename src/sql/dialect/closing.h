/* sqlite3_close refuses a connection that has prepared statements, and routines keep theirs for the next
 * call. A host gives no notice before it closes, but SQLite first disconnects the virtual tables. So on a
 * host's connection one table exists only to hear that, and statements are kept only while it is connected.
 */
#ifndef HS_SQL_DIALECT_CLOSING_H
#define HS_SQL_DIALECT_CLOSING_H

#include "sql/dialect/dialect.h"

hs_status hs_register_closing(struct hs_dialect *dialect);

/* Tries to make dialect->hears_closing true. */
void hs_listen_for_closing(struct hs_dialect *dialect);

#endif
