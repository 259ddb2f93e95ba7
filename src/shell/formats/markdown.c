/* GitHub-flavoured Markdown tables, for pasting into reviews and job summaries. */
#include "host/text.h"
#include "shell/formats/format.h"

#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

/* Whether the character could start or end markup. The rest are left bare to keep the source readable. */
static bool is_markup(const char *text, size_t at)
{
    switch (text[at]) {
    case '\\':
    case '|':
    case '`':
    case '*':
    case '~':
    case '[':
    case ']':
    case '<':
    case '>':
    case '&':
    case '$':
        return true;
    case '_': /* Never emphasis inside a word. */
        return at == 0 || !isalnum((unsigned char)text[at - 1]) || !isalnum((unsigned char)text[at + 1]);
    case ':': /* These two would make a bare address a link. */
        return text[at + 1] == '/';
    case '.':
        return at >= 3 && strncasecmp(text + at - 3, "www", 3) == 0;
    default:
        return false;
    }
}

void markdown_append_escaped(struct buffer *out, const char *text)
{
    for (size_t at = 0; text[at]; at++) {
        if (is_markup(text, at))
            buffer_append_char(out, '\\');
        buffer_append_char(out, text[at]);
    }
}

/* Moves the text gathered in `cell` to the output. */
static void write_cell(struct buffer *out, struct buffer *cell)
{
    buffer_append_string(out, "| ");
    markdown_append_escaped(out, buffer_string(cell));
    buffer_append_char(out, ' ');
    cell->size = 0;
}

static void write_header(struct writer *writer)
{
    struct buffer *cell = allocated(calloc(1, sizeof *cell));
    writer->state = cell;
    writer_separate_results(writer);
    for (int column = 0; column < writer->column_count; column++) {
        const char *name = writer->rows->names[column];
        text_append_visible(cell, name, strlen(name));
        write_cell(&writer->out, cell);
    }
    buffer_append_string(&writer->out, "|\n");
    for (int column = 0; column < writer->column_count; column++) {
        heapsql_type type = writer->rows->values[column].type;
        buffer_append_string(&writer->out,
                             type == HEAPSQL_INTEGER || type == HEAPSQL_REAL ? "| ---: " : "| --- ");
    }
    buffer_append_string(&writer->out, "|\n");
}

static void write_row(struct writer *writer)
{
    for (int column = 0; column < writer->column_count; column++) {
        writer_append_readable(writer, column, writer->state);
        write_cell(&writer->out, writer->state);
    }
    buffer_append_string(&writer->out, "|\n");
}

static void free_cell(struct writer *writer)
{
    buffer_free(writer->state);
    free(writer->state);
}

const struct format markdown_format = {
    .name = "markdown", .begin_result = write_header, .write_row = write_row, .end_result = free_cell};
