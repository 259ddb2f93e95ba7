/* What the questions share: their flags, the load, and the printing of what they found. */
#include "shell/reports/question.h"

#include "base/units.h"
#include "host/console.h"
#include "host/inputs.h"
#include "host/interrupt.h"
#include "shell/reports/heaps.h"
#include "shell/reports/output/output.h"
#include "shell/results.h"

#define BLANKS " \t\n"

const struct flag html_flag = {"html", "", "FILE", "Write a page with a flame graph instead"};
static const struct flag limit_flag = {"limit", "n", "N|all", "Show this many rows in each list"};
static const struct flag show_sql_flag = {"show-sql", "", NULL, "Print the SQL instead of its results"};
const struct flag *const question_flags[] = {&limit_flag, &show_sql_flag, NULL};

static void read_flags(const struct question *question, struct inquiry *inquiry)
{
    const char *limit = flag_value(inquiry->arguments, &limit_flag);
    if (limit && strcmp(limit, "all") == 0)
        inquiry->limit = -1;
    else if (limit && (!hs_parse_integer(limit, &inquiry->limit) || inquiry->limit < 1))
        inquiry_fail(inquiry, "--limit needs a number above 0, or all, not '%s'", limit);
    heaps_read_flags(inquiry);
    if (question->read_flags && !inquiry->has_failed)
        question->read_flags(inquiry);
    const char *page = flag_value(inquiry->arguments, &html_flag);
    inquiry->wants_page = page != NULL;
    inquiry_open_file(inquiry, page);
}

static bool write_file(const struct question *question, struct inquiry *inquiry)
{
    struct buffer text = {0};
    if (inquiry->wants_page)
        append_page(&text, inquiry->sections, question->command.name, basename(inquiry->trace->name));
    else
        append_junit(&text, inquiry->sections, inquiry->trace->name);
    bool is_written = output_write(&inquiry->file, text.data, text.size);
    buffer_free(&text);
    return is_written;
}

static bool print(struct inquiry *inquiry, const struct display *display)
{
    if (flag_value(inquiry->arguments, &show_sql_flag))
        return console_write(&inquiry->sql);
    if (inquiry->file_is_printed || (inquiry->wants_page && !flag_value(inquiry->arguments, &format_flag)))
        return true;
    return print_sections(inquiry->sections, display);
}

/* Frees the inquiry. */
static enum exit_code answer(const struct question *question, struct inquiry *inquiry,
                             const struct display *display)
{
    enum exit_code code = EXIT_FAILED;
    if (!inquiry->has_failed) {
        heaps_list(inquiry);
        code = question->ask(inquiry);
    }
    bool succeeded = !inquiry->has_failed && print(inquiry, display);
    if (inquiry->file.name)
        succeeded = output_finish(&inquiry->file, succeeded && write_file(question, inquiry));
    inquiry_free(inquiry);
    return succeeded ? code : EXIT_FAILED;
}

enum exit_code question_run(const struct question *question, const struct arguments *arguments)
{
    struct trace trace = {0};
    struct inquiry inquiry = {.trace = &trace, .arguments = arguments};
    bool trace_is_second = question->operand == OPERAND_BEFORE_TRACE && arguments->operand_count > 1;
    const char *path = arguments->operands[trace_is_second];
    inquiry.operand = arguments->operands[!trace_is_second];
    inputs_note(path);
    struct display display = {0};
    inquiry.has_failed = !display_read(&display, arguments, &table_format);
    read_flags(question, &inquiry);
    inquiry.has_failed = inquiry.has_failed || !trace_load(&trace, path, arguments);
    if (!inquiry.has_failed)
        interrupt_watch(trace.handle);
    enum exit_code code = answer(question, &inquiry, &display);
    interrupt_watch(NULL);
    trace.is_damaged |= inquiry.baseline_is_damaged;
    enum exit_code strict_code = trace_finish(&trace, true, arguments);
    return code ? code : strict_code;
}

/* Splits at blanks outside quotes, and drops the quotes. Appends a pointer to each word. */
static void split_words(char *line, struct buffer *words)
{
    for (char *from = line + strspn(line, BLANKS); *from; from += strspn(from, BLANKS)) {
        char *to = from;
        buffer_append(words, &to, sizeof to);
        for (char quote = '\0'; *from && (quote || !strchr(BLANKS, *from)); from++) {
            if (*from == quote)
                quote = '\0';
            else if (!quote && strchr("'\"", *from))
                quote = *from;
            else
                *to++ = *from;
        }
        from += *from != '\0';
        *to = '\0';
    }
}

bool question_run_at_prompt(const struct question *question, const struct trace *trace,
                            struct display display, char *line)
{
    struct buffer words = {0};
    split_words(line, &words);
    int count = (int)(words.size / sizeof line);
    struct arguments arguments = arguments_parse(count, (char **)words.data, question->command.flags, count);
    bool has_its_operands = arguments.operand_count <= (question->operand != OPERAND_NONE) &&
                            arguments.operand_count >= (question->operand == OPERAND_AFTER_TRACE);
    bool was_wide = display.wide;
    if (arguments.mistake.bytes.count) {
        console_report("%s; see 'heapsql help %s'", hs_buffer_string(&arguments.mistake),
                       question->command.name);
    } else if (has_its_operands && display_read(&display, &arguments, display.format)) {
        display.wide |= was_wide;
        struct inquiry inquiry = {.trace = trace, .arguments = &arguments, .operand = arguments.operands[0]};
        read_flags(question, &inquiry);
        answer(question, &inquiry, &display);
    }
    has_its_operands |= arguments.mistake.bytes.count > 0;
    arguments_free(&arguments);
    buffer_free(&words);
    return has_its_operands;
}
