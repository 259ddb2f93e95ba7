/* Gathers lines into statements and runs them. On a terminal the lines come from the editor; from a file or
 * a pipe they are read plainly, with no greeting, prompt or history. */
#include "shell/prompt/prompt.h"

#include "base/lines.h"
#include "host/console.h"
#include "host/interrupt.h"
#include "shell/prompt/dot_commands.h"
#include "shell/prompt/editor.h"
#include "shell/prompt/greeting.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

struct prompt {
    struct prompt_state state;
    FILE *input;
    struct editor *editor;   /* NULL if the input is not a terminal. */
    struct script statement; /* The lines so far of one that is not finished. */
};

static enum line_status read_plain_line(FILE *input, struct hs_buffer *line)
{
    char *text = NULL;
    ssize_t size = interrupt_is_pending() ? -1 : getline(&text, &(size_t){0}, input);
    int error = errno;
    if (size > 0)
        hs_buffer_add(line, hs_bytes_at(text, (size_t)size));
    free(text);
    if (interrupt_is_pending())
        return LINE_FAILED; /* With nobody at the prompt, Ctrl-C stops the whole script. */
    if (size < 0 && feof(input))
        return LINE_END;
    if (size < 0) {
        console_report("%s: %s", path_name("-"), strerror(error));
        return LINE_FAILED;
    }
    return script_tidy(line, path_name("-")) ? LINE_READ : LINE_FAILED;
}

static enum line_status read_line(struct prompt *prompt, struct hs_buffer *line)
{
    hs_buffer_reset(line);
    console_erase_status();
    if (!prompt->editor)
        return read_plain_line(prompt->input, line);
    enum line_status status = editor_read(prompt->editor, hs_buffer_string(&prompt->statement.sql), line);
    interrupt_clear();
    return status;
}

static void remember(struct prompt *prompt, struct hs_buffer *entry)
{
    if (prompt->editor && entry->bytes.count)
        editor_remember(prompt->editor, hs_buffer_string(entry));
}

static void run_statement(struct prompt *prompt)
{
    remember(prompt, &prompt->statement.sql);
    run_at_prompt(&prompt->state, &prompt->statement);
    hs_buffer_reset(&prompt->statement.sql);
}

/* What newcomers type first. None of them can start a statement. */
static bool is_bare_command(const char *line)
{
    struct hs_bytes word = hs_trim(hs_before(hs_before(hs_text(line), "\n"), ";"));
    return hs_equal(word, hs_text("help")) || hs_equal(word, hs_text("quit")) ||
           hs_equal(word, hs_text("exit"));
}

static void take_line(struct prompt *prompt, struct hs_buffer *line)
{
    struct hs_buffer *sql = &prompt->statement.sql;
    char *text = (char *)hs_buffer_string(line);
    char *first = text + strspn(text, " \t");
    if (sql->bytes.count == 0 && *first == '.') {
        remember(prompt, line);
        dot_command_run(&prompt->state, first);
        return;
    }
    if (sql->bytes.count == 0 && is_bare_command(first)) {
        char command[sizeof ".help"];
        (void)snprintf(command, sizeof command, ".%s", first);
        dot_command_run(&prompt->state, command);
        return;
    }
    hs_buffer_add(sql, hs_bytes_at(text, line->bytes.count));
    /* Only a semicolon, or the end of a comment after one, can finish a statement. Checking for them first
     * keeps a statement of many lines from being scanned once for each. */
    if (script_is_blank(hs_buffer_string(sql)))
        hs_buffer_reset(sql);
    else if ((strchr(text, ';') || strstr(text, "*/")) && heapsql_is_complete(hs_buffer_string(sql)))
        run_statement(prompt);
}

enum exit_code prompt_run(const struct trace *trace, struct display display, FILE *input)
{
    struct prompt prompt = {
        .state = {.trace = trace, .display = display}, .input = input, .statement.sql = new_buffer()};
    if (isatty(fileno(input))) {
        greeting_print(trace);
        prompt.editor = editor_open(trace->handle, input);
    }
    struct hs_buffer line = new_buffer();
    enum line_status status = LINE_READ;
    while (status != LINE_END && status != LINE_FAILED && !prompt.state.has_quit && !console_is_broken()) {
        status = read_line(&prompt, &line);
        if (status == LINE_READ) {
            take_line(&prompt, &line);
        } else if (status == LINE_DROPPED) {
            remember(&prompt, &prompt.statement.sql);
            hs_buffer_reset(&prompt.statement.sql);
        } else if (status == LINE_END && prompt.statement.sql.bytes.count) {
            run_statement(&prompt); /* The last one needs no semicolon. */
        }
    }
    editor_close(prompt.editor);
    free_buffer(&line);
    free_buffer(&prompt.statement.sql);
    if (status == LINE_FAILED || console_is_broken() || interrupt_is_pending())
        return EXIT_FAILED;
    return isatty(fileno(input)) ? EXIT_OK : prompt.state.verdict;
}
