#include "shell/server_commands.h"

#include "base/units.h"
#include "host/clock.h"
#include "host/console.h"
#include "host/script.h"
#include "server/clients.h"
#include "server/http.h"
#include "server/listeners.h"
#include "server/socket.h"
#include "server/unix.h"
#include "shell/names.h"
#include "shell/package_flags.h"
#include "shell/perfetto/flags.h"
#include "shell/trace.h"

#define MINUTE (60000 * NANOSECONDS_PER_MILLISECOND)

/* The flags have one set of names under `server http`, and another beside -D. */
enum { HTTP_PORT, HTTP_ADDRESS, HTTP_ORIGINS, HTTP_HOSTS, HTTP_TOKEN };

#define HTTP_FLAGS(prefix, when)                                                                             \
    {                                                                                                        \
        [HTTP_PORT] =                                                                                        \
            &(const struct flag){prefix "port", "", "PORT", when ": 9001 by default; 0 is any free one"},    \
        [HTTP_ADDRESS] =                                                                                     \
            &(const struct flag){prefix "ip-address", "", "IP", when ": listen there, not on loopback"},     \
        [HTTP_ORIGINS] = &(const struct flag){prefix "additional-cors-origins", "", "A,B",                   \
                                              when ": also serve pages of these origins", FLAG_REPEATABLE},  \
        [HTTP_HOSTS] = &(const struct flag){prefix "additional-hosts", "", "A,B",                            \
                                            when ": also answer to these host names", FLAG_REPEATABLE},      \
        [HTTP_TOKEN] = &(const struct flag){prefix "token-file", "", "FILE",                                 \
                                            when ": serve all who send the token in FILE, and no others"},   \
        NULL                                                                                                 \
    }

static const struct flag *const http_flags[] = HTTP_FLAGS("", "http");
const struct flag *const classic_http_flags[] = HTTP_FLAGS("http-", "With -D");
const struct flag httpd_flag = {"httpd", "D", NULL, "The same as server http"};
const struct flag stdiod_flag = {"stdiod", "", NULL, "The same as server stdio"};
static const struct flag name_flag = {"name", "", "NAME", "unix: what query --remote calls the server"};
static const struct flag path_flag = {"path", "", "PATH", "unix: the socket's path, in place of a name"};
static const struct flag daemonize_flag = {"daemonize", "", NULL, "unix: detach once the trace is loaded"};
static const struct flag *const unix_flags[] = {&name_flag, &path_flag, &daemonize_flag, NULL};
static const struct flag idle_flag = {"idle-timeout", "", "TIME",
                                      "Stop when unused for 90s, 5m, 2h or never"};
static const flag_list idle_flags = FLAG_LIST(&idle_flag);

/* Leaves *limit alone unless the flag sets one. 0 is none. */
static bool read_idle_limit(const struct arguments *arguments, int64_t *limit)
{
    const char *text = flag_value(arguments, &idle_flag);
    bool is_never = text && (strcmp(text, "never") == 0 || strcmp(text, "off") == 0);
    if (!text || strcmp(text, "auto") == 0 || hs_parse_duration(is_never ? "0" : text, limit))
        return true;
    console_report("--idle-timeout needs a time such as 90s, 5m, 2h or never, not '%s'", text);
    return false;
}

static enum exit_code exit_code_of(bool succeeded)
{
    return succeeded ? EXIT_OK : EXIT_FAILED;
}

/* What the service's callbacks work with. */
struct loader {
    const struct arguments *arguments;
    struct trace_paths paths;
    struct names names;
};

static bool load_first_trace(void *context, struct heapsql_options options, heapsql **handle)
{
    struct loader *loader = context;
    struct trace trace = {0};
    bool is_loaded = trace_read_names(&loader->names, loader->arguments) &&
                     trace_load_with(&trace, loader->paths, loader->arguments, options, &loader->names);
    *handle = trace.handle;
    return is_loaded;
}

static bool give_names(void *context, heapsql *handle, const char *trace_name)
{
    return names_apply(&((struct loader *)context)->names, handle, trace_name);
}

static bool read_names_for_uploads(struct loader *loader)
{
    const struct arguments *arguments = loader->arguments;
    return refuse_flags(arguments, FLAG_LIST(&attach_flag), "a server without a trace") &&
           (!flag_value(arguments, &symbols_flag) || names_read_places(&loader->names, arguments, false)) &&
           names_read_mappings(&loader->names, arguments, &mapping_flag);
}

typedef bool transport(const struct arguments *arguments, const struct service_options *service);

static enum exit_code serve(transport *serve_by, const struct arguments *arguments, int mode_operands,
                            int64_t idle_limit)
{
    struct loader loader = {arguments, trace_operands(arguments, mode_operands, 0)};
    const char *trace_path = loader.paths.count ? loader.paths.at[0] : NULL;
    names_open(&loader.names);
    struct service_options service = {.trace_path = trace_path,
                                      .idle_limit = idle_limit,
                                      .context = &loader,
                                      .load = load_first_trace,
                                      .give_names = give_names};
    bool succeeded = read_idle_limit(arguments, &service.idle_limit) &&
                     trace_read_options(&service.handles, arguments) &&
                     packages_read_flags(&service.packages, arguments) &&
                     (trace_path || read_names_for_uploads(&loader)) && serve_by(arguments, &service);
    packages_free(&service.packages);
    names_close(&loader.names);
    return exit_code_of(succeeded);
}

static bool by_stdio(const struct arguments *arguments, const struct service_options *service)
{
    (void)arguments;
    if (!service->trace_path || !path_is_stdin(service->trace_path))
        return clients_serve_stdio(service);
    console_report("the trace and the requests cannot both come from standard input");
    return false;
}

static bool by_unix_socket(const struct arguments *arguments, const struct service_options *service)
{
    struct unix_options options = {flag_value(arguments, &name_flag), flag_value(arguments, &path_flag),
                                   flag_value(arguments, &daemonize_flag)};
    if (!options.name || !options.path)
        return unix_serve(&options, service);
    console_report("give either --name or --path, not both");
    return false;
}

static struct hs_buffer joined_values(const struct arguments *arguments, const struct flag *flag)
{
    struct hs_buffer list = new_buffer();
    for (size_t i = 0; i < arguments->given_count; i++) {
        if (arguments->given[i].flag == flag)
            hs_buffer_format(&list, "%s,", arguments->given[i].value);
    }
    return list;
}

static bool by_http(const struct arguments *arguments, const struct service_options *service)
{
    flag_list flags = flag_value(arguments, &httpd_flag) ? classic_http_flags : http_flags;
    long port = DEFAULT_HTTP_PORT;
    if (!flag_number(arguments, flags[HTTP_PORT], 0, UINT16_MAX, &port))
        return false;
    struct hs_buffer origins = joined_values(arguments, flags[HTTP_ORIGINS]);
    struct hs_buffer hosts = joined_values(arguments, flags[HTTP_HOSTS]);
    struct http_options options = {flag_value(arguments, flags[HTTP_ADDRESS]), (uint16_t)port,
                                   flag_value(arguments, flags[HTTP_TOKEN]), hs_buffer_string(&origins),
                                   hs_buffer_string(&hosts)};
    bool succeeded = http_serve(&options, service);
    free_buffer(&origins);
    free_buffer(&hosts);
    return succeeded;
}

enum exit_code server_run_classic(const struct arguments *arguments)
{
    bool is_http = flag_value(arguments, &httpd_flag);
    if (is_http && !refuse_flags(arguments, FLAG_LIST(&stdiod_flag), "--httpd"))
        return EXIT_FAILED;
    return serve(is_http ? by_http : by_stdio, arguments, 0, 0);
}

static enum exit_code run_http(const struct arguments *arguments)
{
    if (!refuse_flags(arguments, unix_flags, "server http"))
        return EXIT_FAILED;
    return serve(by_http, arguments, 1, 0);
}

static enum exit_code run_unix(const struct arguments *arguments)
{
    if (!refuse_flags(arguments, http_flags, "server unix"))
        return EXIT_FAILED;
    return serve(by_unix_socket, arguments, 1, 30 * MINUTE);
}

static enum exit_code run_stdio(const struct arguments *arguments)
{
    const char *mode = "server stdio";
    if (!refuse_flags(arguments, http_flags, mode) || !refuse_flags(arguments, unix_flags, mode) ||
        !refuse_flags(arguments, idle_flags, mode))
        return EXIT_FAILED;
    return serve(by_stdio, arguments, 1, 0);
}

static enum exit_code run_kill(const struct arguments *arguments)
{
    if (arguments->operand_count == 2 && arguments->given_count == 0)
        return exit_code_of(socket_kill(arguments->operands[1]));
    console_report("server kill needs a server's name or socket path, and no flags");
    return EXIT_FAILED;
}

static enum exit_code run_server(const struct arguments *arguments)
{
    static const struct mode modes[] = {
        {"unix", run_unix}, {"http", run_http}, {"stdio", run_stdio}, {"kill", run_kill}, {NULL}};
    return run_mode("server", modes, arguments);
}

static const struct command server_command = {
    .name = "server",
    .operands = "unix|http|stdio|kill [TRACE...]",
    .summary = "Keep a trace loaded for many queries",
    .details = "\n"
               "  server unix [TRACE]   For query --remote, on a socket that only you can use.\n"
               "                        By default it stops when unused for 30 minutes.\n"
               "  server kill NAME      Stop such a server.\n"
               "  server http [TRACE]   For Perfetto's Python client, which can also send a trace.\n"
               "  server stdio [TRACE]  Perfetto's RPC stream on standard input and output.\n"
               "\n"
               "Clients share the tables that they create. Their SQL cannot touch files. Only your\n"
               "own user is served, unless there is a --token-file, which an address beyond\n"
               "loopback needs.\n"
               "\n"
               "  heapsql server unix --name big --daemonize big.hprof\n"
               "  heapsql query --remote big 'SELECT count(*) FROM heap_graph_object'\n"
               "  heapsql server kill big\n",
    .flags = {unix_flags, http_flags, idle_flags, load_flags, package_flags, ignored_perfetto_flags},
    .most_operands = 2,
    .takes_series = true,
    .run = run_server,
};

const struct command *const server_commands[] = {&server_command, NULL};
