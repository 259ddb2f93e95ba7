/* Standard output, which takes results only, and standard error, which takes everything else. Messages
 * may quote a trace, so their control characters are always spelled out. */
#ifndef HOST_CONSOLE_H
#define HOST_CONSOLE_H

#include "host/memory.h"

#include <stdbool.h>

/* Writes to standard output, unchanged. Returns false if not all was written: after an error, which it
 * reports, or because a pipe was closed or Ctrl-C was pressed. */
bool console_print(struct hs_bytes bytes);

/* The same, and frees the buffer. */
bool console_print_and_free(struct hs_buffer *buffer);

/* Whether any write to standard output has met an error or a closed pipe. */
bool console_is_broken(void);

/* Prints "heapsql: " and the message, as one line. */
void console_report(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints text of any number of lines on standard error, and ends the last line. */
void console_note(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Draws a line on standard error over the last such, until any other output or console_erase_status. */
void console_show_status(const char *text);
void console_erase_status(void);

/* The columns of the terminal behind `fd`, or SIZE_MAX if it is not a terminal. */
size_t console_width(int fd);

#endif
