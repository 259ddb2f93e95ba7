/* Sets up libedit, and adds the two keys that it lacks: Tab and Ctrl-C. */
#include "shell/prompt/editor.h"

#include "host/console.h"
#include "shell/prompt/completion.h"

#include <ctype.h>
#include <errno.h>
#include <histedit.h>
#include <locale.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HISTORY_ENTRIES = 1000 };

struct editor {
    heapsql *handle;
    FILE *input;
    FILE *screen;
    EditLine *line_editor;
    History *history;
    struct hs_buffer history_path; /* Empty if the history is not saved. */
    const char *earlier_lines;
    bool is_dropped;
};

static struct editor *editor_of(EditLine *line_editor)
{
    void *editor = NULL;
    el_get(line_editor, EL_CLIENTDATA, &editor);
    return editor;
}

static const char *prompt_text(EditLine *line_editor)
{
    return *editor_of(line_editor)->earlier_lines ? "    ...> " : "heapsql> ";
}

/* Takes two turns: libedit must first draw the cursor at the end, or the next prompt overwrites the text. */
static unsigned char drop_line(EditLine *line_editor, wint_t key)
{
    (void)key;
    struct editor *editor = editor_of(line_editor);
    if (editor->is_dropped)
        return CC_EOF;
    editor->is_dropped = true;
    const LineInfoW *line = el_wline(line_editor);
    el_cursor(line_editor, (int)(line->lastchar - line->cursor));
    el_push(line_editor, "\003");
    return CC_REFRESH;
}

/* Pasted text arrives all at once, while nothing follows a Tab that was typed. */
static bool is_pasting(const struct editor *editor)
{
    int waiting = 0;
    return ioctl(fileno(editor->input), FIONREAD, &waiting) == 0 && waiting > 0;
}

static void replace_typed(EditLine *line_editor, const struct completion *completion)
{
    char *shared = allocated(strndup(completion->matches.items[0], completion->shared_size));
    el_deletestr(line_editor, (int)mbstowcs(NULL, completion->typed, 0));
    el_insertstr(line_editor, shared);
    free(shared);
}

static void list_matches(const struct editor *editor, const struct words *matches)
{
    struct hs_buffer list = new_buffer();
    words_append_columns(&list, matches, console_width(fileno(editor->screen)));
    (void)fprintf(editor->screen, "\n%s", hs_buffer_string(&list));
    free_buffer(&list);
}

static unsigned char complete(EditLine *line_editor, wint_t key)
{
    (void)key;
    const struct editor *editor = editor_of(line_editor);
    const LineInfo *line = el_line(line_editor);
    size_t column = (size_t)(line->cursor - line->buffer);
    if (strspn(line->buffer, " ") >= column) {
        el_insertstr(line_editor, "  ");
        return CC_REFRESH;
    }
    struct hs_buffer text =
        formatted("%s%.*s", editor->earlier_lines, (int)(line->lastchar - line->buffer), line->buffer);
    struct completion completion =
        completion_find(editor->handle, hs_buffer_string(&text), strlen(editor->earlier_lines) + column);
    unsigned char outcome = CC_REFRESH;
    if (completion.shared_size > strlen(completion.typed)) {
        replace_typed(line_editor, &completion);
    } else if (completion.matches.count == 1 || is_pasting(editor)) {
        el_insertstr(line_editor, " ");
    } else if (completion.matches.count > 1) {
        list_matches(editor, &completion.matches);
        outcome = CC_REDISPLAY;
    } else {
        outcome = CC_REFRESH_BEEP;
    }
    completion_free(&completion);
    free_buffer(&text);
    return outcome;
}

static void bind_keys(EditLine *line_editor)
{
    static const char *const bindings[][2] = {
        {"^I", "heapsql-complete"},    {"^C", "heapsql-drop-line"},       {"^R", "em-inc-search-prev"},
        {"^W", "ed-delete-prev-word"}, {"\\e[3~", "ed-delete-next-char"}, {"\\e[1;5C", "em-next-word"},
        {"\\e[1;5D", "ed-prev-word"},
    };
    el_set(line_editor, EL_EDITOR, "emacs");
    /* el_set would leak its wide copies of these names. */
    el_wset(line_editor, EL_ADDFN, L"heapsql-complete", L"Complete a name", complete);
    el_wset(line_editor, EL_ADDFN, L"heapsql-drop-line", L"Drop the statement", drop_line);
    /* While editing, Ctrl-C is a key. As a signal it would be missed whenever it fell between two reads. */
    el_set(line_editor, EL_SETTY, "-d", "-intr", NULL);
    for (size_t i = 0; i < HS_COUNT(bindings); i++)
        el_set(line_editor, EL_BIND, bindings[i][0], bindings[i][1], NULL);
    el_source(line_editor, NULL);
}

/* Creates the folders on the way. One that cannot be made shows up when the history is saved. */
static void find_history_path(struct hs_buffer *path)
{
    const char *state = getenv("XDG_STATE_HOME");
    const char *home = getenv("HOME");
    if (state && *state == '/')
        hs_buffer_format(path, "%s/heapsql/history", state);
    else if (home && *home)
        hs_buffer_format(path, "%s/.local/state/heapsql/history", home);
    else
        return;
    for (char *slash = (char *)hs_buffer_string(path); (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        (void)mkdir(hs_buffer_string(path), S_IRWXU);
        *slash = '/';
    }
}

struct editor *editor_open(heapsql *handle, FILE *terminal)
{
    (void)setlocale(LC_CTYPE, "C.UTF-8"); /* For libedit, whatever the user's locale. */
    struct editor *editor = allocated(malloc(sizeof *editor));
    /* The prompt stays on the terminal when results are redirected. */
    *editor = (struct editor){.handle = handle,
                              .input = terminal,
                              .screen = isatty(STDOUT_FILENO) ? stdout : stderr,
                              .history_path = new_buffer(),
                              .earlier_lines = ""};

    HistEvent event;
    editor->history = allocated(history_init());
    history(editor->history, &event, H_SETSIZE, HISTORY_ENTRIES);
    history(editor->history, &event, H_SETUNIQUE, 1);
    find_history_path(&editor->history_path);
    history(editor->history, &event, H_LOAD, hs_buffer_string(&editor->history_path));

    editor->line_editor = allocated(el_init("heapsql", terminal, editor->screen, stderr));
    el_set(editor->line_editor, EL_CLIENTDATA, editor);
    el_set(editor->line_editor, EL_PROMPT, prompt_text);
    el_set(editor->line_editor, EL_HIST, history, editor->history);
    el_set(editor->line_editor, EL_SIGNAL, 1);
    bind_keys(editor->line_editor);
    return editor;
}

void editor_close(struct editor *editor)
{
    if (!editor)
        return;
    el_end(editor->line_editor);
    history_end(editor->history);
    free_buffer(&editor->history_path);
    free(editor);
}

enum line_status editor_read(struct editor *editor, const char *earlier_lines, struct hs_buffer *line)
{
    editor->earlier_lines = earlier_lines;
    editor->is_dropped = false;
    /* Left to itself libedit shows the prompt first, so a quick key would still meet the cooked terminal. */
    el_set(editor->line_editor, EL_PREP_TERM, 1);
    int size = 0;
    const char *text = el_gets(editor->line_editor, &size);
    editor->is_dropped |= size < 0 && errno == EINTR;
    if (text)
        hs_buffer_add_text(line, text);
    else
        (void)fputs(editor->is_dropped ? "^C\n" : "\n", editor->screen);
    (void)fflush(editor->screen);
    if (text)
        return LINE_READ;
    return editor->is_dropped ? LINE_DROPPED : LINE_END;
}

void editor_remember(struct editor *editor, const char *entry)
{
    size_t size = strlen(entry);
    while (size && isspace((unsigned char)entry[size - 1]))
        size--;
    char *trimmed = allocated(strndup(entry, size));
    HistEvent event;
    history(editor->history, &event, H_ENTER, trimmed);
    free(trimmed);

    /* Saved at once, so that a query which gets the program killed is not lost. */
    const char *path = hs_buffer_string(&editor->history_path);
    if (*path && history(editor->history, &event, H_SAVE, path) < 0) {
        console_report("%s: warning: the history cannot be saved: %s", path, strerror(errno));
        hs_buffer_reset(&editor->history_path);
    }
}
