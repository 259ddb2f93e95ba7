/* heapsql ui: the explorer in the browser. */
#include "explorer/explorer.h"
#include "host/script.h"
#include "shell/names.h"
#include "shell/package_flags.h"
#include "shell/trace.h"

#include <strings.h>

static const struct flag port_flag = {"port", "", "PORT", "Listen there, not on any free port"};
static const struct flag token_flag = {"token-file", "", "FILE",
                                       "Use the token in FILE, so that bookmarks last"};
static const struct flag no_browser_flag = {"no-browser", "", NULL, "Only print the address"};
static const struct flag *const ui_flags[] = {&port_flag, &token_flag, &no_browser_flag, NULL};

struct loader {
    const struct arguments *arguments;
    struct names names;
    struct packages packages;
};

/* Three or more operands are one trace. */
static bool names_before(const struct arguments *arguments)
{
    return arguments->operand_count == 2;
}

static bool load(void *context, struct heapsql_options options, heapsql **handle)
{
    struct loader *loader = context;
    const struct arguments *arguments = loader->arguments;
    struct trace trace = {0};
    bool is_loaded = trace_load_with(&trace, trace_operands(arguments, 0, names_before(arguments)), arguments,
                                     options, &loader->names);
    if (is_loaded && names_before(arguments))
        is_loaded = trace_attach(&trace, "before", arguments->operands[1], &loader->names, options);
    *handle = trace.handle;
    return is_loaded && packages_add(&loader->packages, trace.handle);
}

/* The trace that the page compares with, however it is given; or NULL. */
static const char *earlier_path(const struct arguments *arguments)
{
    for (size_t i = 0; i < arguments->given_count; i++) {
        const struct given_flag *given = &arguments->given[i];
        if (given->flag == &attach_flag && strncasecmp(given->value, "before=", strlen("before=")) == 0)
            return given->value + strlen("before=");
    }
    return names_before(arguments) ? arguments->operands[1] : NULL;
}

static enum exit_code run_ui(const struct arguments *arguments)
{
    const char *before = earlier_path(arguments);
    struct loader loader = {arguments};
    struct explorer_options options = {.token_path = flag_value(arguments, &token_flag),
                                       .opens_browser = !flag_value(arguments, &no_browser_flag),
                                       .trace_name = path_name(arguments->operands[0]),
                                       .before_name = before ? path_name(before) : NULL,
                                       .context = &loader,
                                       .load = load};
    long port = 0;
    names_open(&loader.names);
    if (flag_number(arguments, &port_flag, 0, UINT16_MAX, &port) &&
        trace_read_options(&options.handles, arguments) && packages_read_flags(&loader.packages, arguments) &&
        trace_read_names(&loader.names, arguments)) {
        options.port = (uint16_t)port;
        explorer_serve(&options);
    }
    packages_free(&loader.packages);
    names_close(&loader.names);
    return EXIT_FAILED;
}

static const struct command ui_command = {
    .name = "ui",
    .operands = "TRACE [BEFORE]",
    .summary = "Explore a trace in the browser",
    .details = "\n"
               "Prints an address on this machine, opens it, and serves until Ctrl-C. With BEFORE, every\n"
               "view also shows what grew since that trace. Three or more files are one trace, as a\n"
               "folder is. From another machine:\n"
               "\n"
               "  ssh -tL 9002:localhost:9002 box heapsql ui --port 9002 big.hprof\n",
    .flags = {ui_flags, load_flags, package_flags},
    .needs_trace = true,
    .most_operands = 2,
    .takes_series = true,
    .run = run_ui,
};

const struct command *const ui_commands[] = {&ui_command, NULL};
