#include "explorer/browser.h"

#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value;
}

/* The browser outlives heapsql, so it gets neither its terminal, its Ctrl-C nor its memory limit. */
static _Noreturn void become(const char *program, const char *url)
{
    const int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        (void)dup2(nothing, fd);
    (void)setsid();
    (void)signal(SIGPIPE, SIG_DFL);
    struct rlimit data;
    if (getrlimit(RLIMIT_DATA, &data) == 0)
        (void)setrlimit(RLIMIT_DATA, &(struct rlimit){data.rlim_max, data.rlim_max});
    execlp(program, program, url, (char *)NULL);
    _exit(EXIT_FAILURE);
}

void browser_open(const char *url)
{
    const char *program = is_set("BROWSER") ? getenv("BROWSER") : NULL;
    if (!program && (is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")))
        program = "xdg-open";
    if (program && fork() == 0)
        become(program, url);
}
