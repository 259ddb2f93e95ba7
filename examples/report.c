/* Loads a trace, names its frames and classes, makes a report and walks its sections.
 *
 *   cc report.c $(pkg-config --cflags --libs heapsql) -o report
 *   ./report top TRACE symbols=out/lib mapping=mapping.txt by=package limit=5
 *
 * Any option of heapsql_request_set can be given. "baseline" is the path of an earlier trace, and a last word
 * "json" prints that form. */
#include <heapsql.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

struct job {
    heapsql_request *request;
    heapsql_names *names;
    const char *baseline;
    heapsql *trace, *before;
    heapsql_report *report;
};

/* Text comes from the trace, so it must not reach a terminal as control characters. */
static void print_text(FILE *file, const char *text)
{
    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        fprintf(file, *at < ' ' || *at > '~' ? "\\x%02x" : "%c", *at);
}

static bool complain(const char *subject, const char *message)
{
    fprintf(stderr, "report: %s: ", subject);
    print_text(stderr, message);
    fputc('\n', stderr);
    return false;
}

static bool set_option(struct job *job, char *name)
{
    char *value = strchr(name, '=');
    if (!value)
        return complain(name, "an option is NAME=VALUE");
    *value++ = '\0';
    if (strcmp(name, "symbols") == 0)
        return heapsql_names_add_place(job->names, HEAPSQL_PLACE_TREE, value) == HEAPSQL_OK ||
               complain(value, heapsql_names_message(job->names));
    if (strcmp(name, "mapping") == 0)
        return heapsql_names_add_mapping(job->names, NULL, value) == HEAPSQL_OK ||
               complain(value, heapsql_names_message(job->names));
    if (strcmp(name, "baseline") == 0)
        job->baseline = value;
    return heapsql_request_set(job->request, name, value) == HEAPSQL_OK ||
           complain(name, heapsql_request_message(job->request));
}

/* The caller closes *trace, even after a failure. */
static bool load(const char *path, heapsql_names *names, heapsql **trace)
{
    if (heapsql_open(NULL, trace) != HEAPSQL_OK)
        return complain(path, "out of memory");
    if (heapsql_load_path(*trace, path) != HEAPSQL_OK || heapsql_finish(*trace) != HEAPSQL_OK ||
        heapsql_apply_names(*trace, names, HEAPSQL_TELL_DOUBTS) != HEAPSQL_OK)
        return complain(path, heapsql_message(*trace));
    const struct heapsql_remark *remark;
    for (size_t i = 0; (remark = heapsql_names_remark(names, i)); i++)
        complain(path, remark->text);
    return true;
}

static void print_value(const char *name, const struct heapsql_value *value)
{
    if (value->type == HEAPSQL_NULL)
        return;
    printf("  %s:", name);
    if (value->type == HEAPSQL_INTEGER) {
        printf(" %" PRId64, value->integer);
    } else if (value->type == HEAPSQL_REAL) {
        printf(" %g", value->real);
    } else if (!value->step_count) {
        putchar(' ');
        print_text(stdout, value->text);
    }
    for (size_t i = 0; i < value->step_count; i++) { /* Of a root path or a stack. */
        fputs("\n    ", stdout);
        print_text(stdout, value->steps[i].text);
    }
    putchar('\n');
}

static void print_sections(const heapsql_report *report)
{
    const struct heapsql_section *section;
    for (size_t i = 0; (section = heapsql_report_section(report, i)); i++) {
        const struct heapsql_value *value = section->values;
        for (size_t row = 0; row < section->row_count; row++) {
            printf("%s\n", section->key ? section->key : "facts");
            for (size_t column = 0; column < section->column_count; column++)
                print_value(section->column_names[column], value++);
        }
        if (section->rows_not_shown)
            printf("%s: %" PRId64 " more\n", section->key, section->rows_not_shown);
    }
}

static bool print_report(heapsql_report *report, bool wants_json)
{
    const char *json;
    if (!wants_json)
        print_sections(report);
    else if (heapsql_render(report, HEAPSQL_FORM_JSON, NULL, &json, NULL) == HEAPSQL_OK)
        fputs(json, stdout);
    else
        return complain("json", "out of memory");
    return (fflush(stdout) == 0 && !ferror(stdout)) || complain("standard output", "cannot write");
}

static bool run(struct job *job, int argc, char **argv)
{
    heapsql_status status = heapsql_request_new(argv[1], &job->request);
    if (status != HEAPSQL_OK || heapsql_names_new(&job->names) != HEAPSQL_OK)
        return complain(argv[1], status == HEAPSQL_MISUSE ? "there is no such report" : "out of memory");
    bool wants_json = argc > 3 && strcmp(argv[argc - 1], "json") == 0;
    for (int i = 3; i < argc - wants_json; i++)
        if (!set_option(job, argv[i]))
            return false;
    if (!load(argv[2], job->names, &job->trace) ||
        (job->baseline && !load(job->baseline, job->names, &job->before)))
        return false;
    if (heapsql_make_report(job->trace, job->before, job->request, &job->report) != HEAPSQL_OK)
        return complain(argv[2], heapsql_message(job->trace));
    return print_report(job->report, wants_json);
}

int main(int argc, char **argv)
{
    if (argc < 3) {
        fputs("usage: report report|top|why|diff|check TRACE [OPTION=VALUE...] [json]\n", stderr);
        return 1;
    }
    struct job job = {0};
    int exit_code = run(&job, argc, argv) ? heapsql_report_exit_code(job.report) : 1;
    heapsql_report_free(job.report);
    heapsql_close(job.before);
    heapsql_close(job.trace);
    heapsql_names_free(job.names);
    heapsql_request_free(job.request);
    return exit_code;
}
