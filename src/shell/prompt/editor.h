/* Line editing on a terminal, with completion and a history that outlasts the program. */
#ifndef SHELL_PROMPT_EDITOR_H
#define SHELL_PROMPT_EDITOR_H

#include "host/memory.h"

#include <heapsql.h>

#include <stdio.h>

enum line_status { LINE_READ, LINE_DROPPED /* By Ctrl-C. */, LINE_END, LINE_FAILED };

struct editor *editor_open(heapsql *handle, FILE *terminal);

/* NULL is allowed. */
void editor_close(struct editor *editor);

/* Appends a line, with its newline, to `line`. It continues `earlier_lines`, which may be "". */
enum line_status editor_read(struct editor *editor, const char *earlier_lines, struct hs_buffer *line);

void editor_remember(struct editor *editor, const char *entry);

#endif
