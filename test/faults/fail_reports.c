/* Makes a report and renders it in every form, once for each allocation that this takes, and fails that one.
 * A failure has to be told, and a second try has to give the same text.
 *
 *   fail_reports STRIDE SKIPPED_TURNS TRACE COMMAND [OPTION VALUE]...
 *
 * The value of "baseline" is a trace, and that of "assert" or "suppressions" is the text. */
#include "base/bytes.h"
#include "injection.h"

static heapsql *load(const char *path)
{
    heapsql *h = NULL;
    require(!heapsql_open(NULL, &h) && !heapsql_load_path(h, path) && !heapsql_finish(h), "the load fails",
            h);
    return h;
}

static heapsql_status make_request(char **words, heapsql_request **request)
{
    heapsql_status status = heapsql_request_new(*words++, request);
    for (; status == HEAPSQL_OK && *words; words += 2) {
        bool is_file = strcmp(words[0], "assert") == 0 || strcmp(words[0], "suppressions") == 0;
        status = is_file ? heapsql_request_add(*request, words[0], "file", words[1])
                         : heapsql_request_set(*request, words[0], words[1]);
    }
    return status;
}

static heapsql_status hash_forms(heapsql_report *report, bool is_check, uint64_t *hash)
{
    heapsql_status status = HEAPSQL_OK;
    *hash = HS_FNV_START;
    for (heapsql_form form = HEAPSQL_FORM_TEXT; status == HEAPSQL_OK && form <= HEAPSQL_FORM_SQL; form++) {
        const char *text = "";
        if (form != HEAPSQL_FORM_JUNIT || is_check)
            status = heapsql_render(report, form, NULL, &text, NULL);
        *hash = status == HEAPSQL_OK ? hs_fnv(*hash, hs_text(text)) : 0;
    }
    return status;
}

/* False if memory ran out. */
static bool try_report(heapsql *h, heapsql *before, char **words, uint64_t *hash)
{
    heapsql_request *request;
    heapsql_report *report = NULL;
    heapsql_status status = make_request(words, &request);
    bool is_short = has_run_out(status, NULL);
    if (status == HEAPSQL_OK)
        is_short = has_run_out(status = heapsql_make_report(h, before, request, &report), h);
    heapsql_request_free(request);
    if (status == HEAPSQL_OK)
        is_short = has_run_out(status = hash_forms(report, strcmp(*words, "check") == 0, hash), NULL);
    heapsql_report_free(report);
    require(status == HEAPSQL_OK || is_short, "the report fails", h);
    return !is_short;
}

static uint64_t take_turn(char **arguments, uint64_t expected)
{
    heapsql *h = load(arguments[0]);
    heapsql *before = NULL;
    for (char **option = arguments + 2; *option; option += 2)
        if (strcmp(*option, "baseline") == 0)
            before = load(option[1]);
    uint64_t outcome = 0;
    fault.is_armed = true;
    if (!try_report(h, before, arguments + 1, &outcome))
        try_report(h, before, arguments + 1, &outcome);
    fault.is_armed = false;
    require(outcome && (!expected || outcome == expected), "the outcome changes", h);
    heapsql_close(before);
    heapsql_close(h);
    return outcome;
}

int main(int argc, char **argv)
{
    if (argc < 5 || argc % 2 == 0)
        return EXIT_FAILURE;
    fault.skipped = strtol(argv[2], NULL, 10);
    fail_each_allocation(argv[1], take_turn, argv + 3);
    return EXIT_SUCCESS;
}
