/* The forms in which sections are given out. */
#ifndef SHELL_REPORTS_OUTPUT_OUTPUT_H
#define SHELL_REPORTS_OUTPUT_OUTPUT_H

#include "shell/formats/format.h"
#include "shell/reports/document.h"

/* Prints them in the display's format. Returns false after reporting a failure. */
bool print_sections(const struct section *sections, const struct display *display);

/* `width` is the terminal's, or SIZE_MAX. With `wide` nothing is left out. */
void append_text(struct buffer *out, const struct section *sections, size_t width, bool wide);
void append_markdown(struct buffer *out, const struct section *sections, bool wide);
void append_json(struct buffer *out, const struct section *sections);
void append_page(struct buffer *out, const struct section *sections, const char *command, const char *trace);
void append_junit(struct buffer *out, const struct section *sections, const char *trace);

/* Appends the rows as an array of objects. */
void append_json_rows(struct buffer *out, const struct result *rows, const char *indent);

/* Appends text that stays text in HTML or XML, also between the single quotes of an attribute. */
void append_markup_text(struct buffer *out, const char *text);

#endif
