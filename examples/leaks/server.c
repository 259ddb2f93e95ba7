/* A server that forgets a session whenever it rejects a request, unless it is run with --fixed.
 * docs/guides/leaks.md finds the leak. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { REQUESTS = 10000, BATCH = 500, PAGES = 64 };

static bool is_fixed;
static char *pages[PAGES]; /* A cache: large, but it does not grow. */

static char *new_buffer(size_t size)
{
    char *buffer = calloc(1, size);
    if (!buffer)
        abort();
    return buffer;
}

static char *open_session(int request)
{
    char *session = new_buffer(4000);
    snprintf(session, 4000, "session %d", request);
    return session;
}

static void render_page(int request)
{
    free(pages[request % PAGES]);
    pages[request % PAGES] = new_buffer(32768);
}

static void handle_request(int request)
{
    char *session = open_session(request);
    if (request % 5 == 0 && !is_fixed)
        return; /* NOLINT(clang-analyzer-unix.Malloc): this is the leak. */
    render_page(request);
    free(session);
}

int main(int argc, char **argv)
{
    is_fixed = argc > 1 && strcmp(argv[1], "--fixed") == 0;
    for (int request = 0; request < REQUESTS; request++) {
        handle_request(request);
        if (request % BATCH == 0)
            usleep(25000);
    }
    return 0;
}
