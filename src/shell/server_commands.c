#include "shell/server_commands.h"

#include "base/units.h"
#include "host/clock.h"
#include "host/console.h"
#include "server/clients.h"
#include "server/http.h"
#include "server/signals.h"
#include "server/socket.h"
#include "server/unix.h"
#include "shell/perfetto_flags.h"
#include "shell/script.h"
#include "shell/trace.h"

#define MINUTE (60000 * NANOSECONDS_PER_MILLISECOND)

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

static bool serve_stdio(const struct arguments *arguments, const char *trace_path)
{
    if (trace_path && path_is_stdin(trace_path)) {
        console_report("the trace and the requests cannot both come from standard input");
        return false;
    }
    signals_start(NULL);
    struct service service;
    bool succeeded = service_open(&service, arguments, trace_path) && clients_serve_stdio(&service);
    service_close(&service);
    return succeeded;
}

enum exit_code server_run_classic(const struct arguments *arguments)
{
    if (!flag_value(arguments, &httpd_flag))
        return exit_code_of(serve_stdio(arguments, arguments->operands[0]));
    return exit_code_of(refuse_flags(arguments, FLAG_LIST(&stdiod_flag), "--httpd") &&
                        http_serve(arguments, classic_http_flags, arguments->operands[0], 0));
}

static enum exit_code run_http(const struct arguments *arguments)
{
    int64_t idle_limit = 0;
    return exit_code_of(refuse_flags(arguments, unix_flags, "server http") &&
                        read_idle_limit(arguments, &idle_limit) &&
                        http_serve(arguments, http_flags, arguments->operands[1], idle_limit));
}

static enum exit_code run_unix(const struct arguments *arguments)
{
    int64_t idle_limit = 30 * MINUTE;
    return exit_code_of(refuse_flags(arguments, http_flags, "server unix") &&
                        read_idle_limit(arguments, &idle_limit) &&
                        unix_serve(arguments, arguments->operands[1], idle_limit));
}

static enum exit_code run_stdio(const struct arguments *arguments)
{
    const char *mode = "server stdio";
    return exit_code_of(
        refuse_flags(arguments, http_flags, mode) && refuse_flags(arguments, unix_flags, mode) &&
        refuse_flags(arguments, idle_flags, mode) && serve_stdio(arguments, arguments->operands[1]));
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
    .operands = "unix|http|stdio|kill [TRACE]",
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
    .run = run_server,
};

const struct command *const server_commands[] = {&server_command, NULL};
