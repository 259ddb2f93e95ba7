/* Copies a trace's built-in tables to a plain SQLite database. docs/export.md describes the file. */
#ifndef SHELL_EXPORT_SQLITE_H
#define SHELL_EXPORT_SQLITE_H

#include "host/output_file.h"

#include <heapsql.h>

/* The file appears whole or not at all. Returns false after reporting why it could not be written. */
bool export_sqlite(heapsql *handle, struct output_place place);

/* The same into a file that has just been opened, and that the caller finishes. */
bool export_sqlite_into(heapsql *handle, struct output_file *file);

#endif
