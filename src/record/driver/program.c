#include "record/driver/program.h"

#include "host/console.h"
#include "record/driver/gaps.h"
#include "record/executable.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define LIBRARY_NAME "libheapsql_record.so"

static bool cannot_run(struct program *program, int error)
{
    console_report("%s: cannot run it: %s", program->words[0], strerror(error));
    program->failure = error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
    return false;
}

static bool find_library(struct hs_buffer *library)
{
    static const char *const places[] = {"", "/../lib/heapsql"};
    char *folder = realpath("/proc/self/exe", NULL);
    if (!folder) {
        console_report("cannot find " LIBRARY_NAME ": /proc/self/exe: %s", strerror(errno));
        return false;
    }
    *strrchr(folder, '/') = '\0';
    bool is_found = false;
    for (size_t i = 0; i < HS_COUNT(places) && !is_found; i++) {
        hs_buffer_reset(library);
        hs_buffer_format(library, "%s%s/" LIBRARY_NAME, folder, places[i]);
        is_found = access(hs_buffer_string(library), R_OK) == 0;
    }
    if (!is_found)
        console_report("cannot find " LIBRARY_NAME " in %s or %s%s; `make` builds it", folder, folder,
                       places[1]);
    free(folder);
    return is_found;
}

bool program_find(struct program *program, char *const *words)
{
    *program = (struct program){.words = words, .library = new_buffer(), .failure = EXIT_FAILURE};
    int error = executable_find(words[0], program->path);
    if (error)
        return cannot_run(program, error);
    enum gap_cause cause = executable_obstacle(program->path);
    if (cause)
        console_report("%s: nothing can be recorded: %s", words[0], gap_reason(cause));
    return !cause && find_library(&program->library);
}

void program_free(struct program *program)
{
    free_buffer(&program->library);
}

/* LD_PRELOAD is split at spaces and colons, so a library with one in its path is named through a link. */
static bool set_variables(const char *library, const struct settings *settings, const char *folder)
{
    struct hs_buffer text = new_buffer();
    bool needs_link = strpbrk(library, " :");
    hs_buffer_format(&text, needs_link ? "%s/." LIBRARY_NAME : "%s", needs_link ? folder : library);
    bool is_set = !needs_link || symlink(library, hs_buffer_string(&text)) == 0;
    const char *others = getenv("LD_PRELOAD");
    if (others && *others)
        hs_buffer_format(&text, ":%s", others);
    is_set = is_set && setenv("LD_PRELOAD", hs_buffer_string(&text), 1) == 0;
    hs_buffer_reset(&text);
    hs_buffer_format(&text, "%d,%" PRIu64 ",%d,%d,%" PRIu64 ",%s", PROTOCOL_VERSION, settings->interval,
                     settings->records_mmap, settings->guards, settings->quarantine, folder);
    is_set = is_set && setenv(SETTINGS_VARIABLE, hs_buffer_string(&text), 1) == 0;
    free_buffer(&text);
    return is_set;
}

/* posix_spawn could not pass on an ignored SIGCHLD, and this process must not ignore it. */
bool program_start(struct program *program, const struct settings *settings, const char *folder,
                   const sigset_t *awaited)
{
    int failures[2];
    if (!set_variables(hs_buffer_string(&program->library), settings, folder) ||
        pipe2(failures, O_CLOEXEC) != 0)
        return cannot_run(program, errno);
    sigset_t given_mask;
    struct sigaction given_action;
    sigprocmask(SIG_BLOCK, awaited, &given_mask);
    sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &given_action);
    program->pid = fork();
    if (program->pid == 0) {
        sigaction(SIGCHLD, &given_action, NULL);
        sigprocmask(SIG_SETMASK, &given_mask, NULL);
        execvp(program->path, program->words);
        _exit(write(failures[1], &errno, sizeof errno) > 0 ? EXIT_CANNOT_RUN : EXIT_FAILURE);
    }
    int error = program->pid < 0 ? errno : 0;
    close(failures[1]);
    if (read(failures[0], &error, sizeof error) > 0)
        waitpid(program->pid, NULL, 0);
    close(failures[0]);
    return !error || cannot_run(program, error);
}
