/* heapsql cache: lists and clears the saved indexes. */
#include "host/console.h"
#include "host/memory.h"
#include "shell/command.h"
#include "shell/results.h"

#include <errno.h>
#include <limits.h>
#include <time.h>

static struct heapsql_value text_value(const char *text)
{
    return (struct heapsql_value){HEAPSQL_TEXT, .text = text, .size = strlen(text)};
}

static void add_row(void *printer, const struct heapsql_saved_index *index)
{
    enum { SECOND = 1000000000 };
    char used[sizeof "2000-01-01 00:00:00"] = "";
    struct tm local;
    if (localtime_r(&(time_t){index->last_used / SECOND}, &local))
        (void)strftime(used, sizeof used, "%F %T", &local);
    const struct heapsql_value row[] = {
        {HEAPSQL_INTEGER, (int64_t)index->size}, text_value(used), text_value(index->trace)};
    heapsql_printer_add_row(printer, row);
}

static enum exit_code run_cache(const struct arguments *arguments)
{
    static const char *const columns[] = {"size", "last_used", "trace"};
    const char *action = arguments->operand_count ? arguments->operands[0] : "list";
    const bool clears = strcmp(action, "clear") == 0;
    struct display display;
    if (!clears && strcmp(action, "list") != 0) {
        console_report("cache takes list or clear, not '%s'", action);
        return EXIT_FAILED;
    }
    if (!display_read(&display, arguments, &table_format))
        return EXIT_FAILED;
    char folder[PATH_MAX];
    heapsql_cache_folder("", folder, sizeof folder);
    struct heapsql_printer_options options = {sizeof options, display_width(), display.wide};
    heapsql_printer *printer;
    must((hs_status)heapsql_printer_new(display.format->form, &options, &printer));
    heapsql_printer_begin_result(printer, columns, HS_COUNT(columns));
    bool succeeded = (clears ? heapsql_cache_clear : heapsql_cache_list)("", add_row, printer) == HEAPSQL_OK;
    if (succeeded) {
        heapsql_printer_end_result(printer);
        must((hs_status)heapsql_printer_finish(printer));
        size_t size;
        const char *text = heapsql_printer_take(printer, 0, &size);
        if (*folder)
            console_note("%s %s:", clears ? "Removed from" : "Saved in", folder);
        else
            console_note("The cache is off.");
        succeeded = console_print(hs_bytes_at(text, size));
    } else {
        console_report("%s: %s", folder, strerror(errno));
    }
    heapsql_printer_free(printer);
    return succeeded ? EXIT_OK : EXIT_FAILED;
}

static const struct command cache_command = {
    .name = "cache",
    .operands = "[list|clear]",
    .summary = "List or remove the saved indexes of large traces",
    .details =
        "The first command on a large trace saves an index, and later ones answer from it at once.\n"
        "Indexes hold heap contents, and only you can read them. They are in $XDG_CACHE_HOME/heapsql.\n"
        "HEAPSQL_CACHE=DIR moves them, HEAPSQL_CACHE=off turns them off, and HEAPSQL_CACHE_SIZE=20G\n"
        "caps them, in place of a quarter of the free disk.\n",
    .flags = {display_flags},
    .most_operands = 1,
    .run = run_cache,
};

const struct command *const cache_commands[] = {&cache_command, NULL};
