/* Comes before every source of the extension that calls SQLite, and routes those calls to the host's copy. */
#ifndef HS_EXTENSION_HOST_SQLITE_H
#define HS_EXTENSION_HOST_SQLITE_H

#include <sqlite3ext.h>

SQLITE_EXTENSION_INIT3

#endif
