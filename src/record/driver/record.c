#include "record/driver/record.h"

#include "host/console.h"
#include "host/inputs.h"
#include "record/driver/findings.h"
#include "record/driver/program.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static void tell_gaps(const struct supervisor *supervisor)
{
    struct recording *recording = supervisor->recording;
    struct gaps *gaps = &recording->gaps;
    if (supervisor->has_left_processes && !recording->outliving_count)
        gaps_add(gaps, "the recording ended while processes that %s had started ran on", supervisor->program);
    /* The last resort, for what was done without libc. */
    if (!gaps->sentences.entries.count && recording->process_count && WIFEXITED(supervisor->status) &&
        !recording->has_seen_first_exit)
        gaps_add(gaps,
                 "%s: its exit was not seen, so it may have run another program in its place, unrecorded",
                 supervisor->program);
    gaps_tell(gaps);
    if (recording->lacks_unwinder)
        console_report("warning: stacks have one frame, because libunwind.so.8 could not be loaded");
}

/* Returns a wait status. */
static int finish(const struct supervisor *supervisor, int code_for_heap_errors)
{
    struct recording *recording = supervisor->recording;
    heapsql *handle = NULL;
    if (recording->file->has_nameless_frames || recording->error_count)
        handle = recording_name_frames(recording);
    print_heap_errors(handle, recording->error_count);
    heapsql_close(handle);
    tell_gaps(supervisor);
    if (!recording->process_count)
        console_report(
            "%s: nothing was recorded: the recorder did not start in it. It may lack a library or be "
            "built with a sanitizer, or there may be no room in $TMPDIR",
            supervisor->program);
    trace_file_end(recording->file);
    return supervisor->status == 0 && recording->error_count ? W_EXITCODE(code_for_heap_errors, 0)
                                                             : supervisor->status;
}

/* Returns a wait status. */
static int record(struct program *program, const struct record_options *options, struct trace_file *file)
{
    struct recording recording;
    if (!recording_open(&recording, file))
        return W_EXITCODE(EXIT_FAILURE, 0);
    struct supervisor supervisor = {&recording, options->schedule, program->words[0]};
    supervisor_adopt_orphans(&supervisor);
    sigset_t signals = supervised_signals();
    if (!program_start(program, &options->settings, recording.folder.path, &signals)) {
        recording_close(&recording);
        return W_EXITCODE(program->failure, 0);
    }
    recording.first_pid = program->pid;
    /* Guards take memory, which readers must not blame on the program. */
    trace_file_add_setting(file, "guard", options->settings.guards);
    trace_file_add_setting(file, "quarantine", options->settings.guards ? options->settings.quarantine : 0);
    trace_file_flush(file);
    supervise(&supervisor);
    recording_advance(&recording, STEP_END);
    int status = finish(&supervisor, options->code_for_heap_errors);
    recording_close(&recording);
    return status;
}

/* Returns a wait status. */
static int record_to_file(struct program *program, const struct record_options *options,
                          struct output_place place)
{
    inputs_note(program->path);
    struct trace_file file;
    int status = trace_file_open(&file, place) ? record(program, options, &file) : 0;
    if (!trace_file_close(&file))
        return status ? status : W_EXITCODE(EXIT_FAILURE, 0);
    if (!options->place.path || isatty(STDERR_FILENO))
        console_report("wrote %s; see it with 'heapsql report'", place.path);
    return status;
}

/* Pids repeat in containers, and several may start at once in one folder, so the name is claimed with an
 * empty file. Any failure but a name in use shows when the trace is opened. */
static struct hs_buffer claim_name(const char *program)
{
    struct hs_buffer name = formatted("%s-%d.pftrace", basename(program), getpid());
    for (unsigned number = 2;; number++) {
        int fd = open(hs_buffer_string(&name), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
        if (fd >= 0)
            close(fd);
        if (fd >= 0 || errno != EEXIST)
            return name;
        hs_buffer_format(hs_buffer_reset(&name), "%s-%d-%u.pftrace", basename(program), getpid(), number);
    }
}

static int record_to_free_name(struct program *program, const struct record_options *options)
{
    struct hs_buffer name = claim_name(program->words[0]);
    struct output_place place = {hs_buffer_string(&name)};
    int status = record_to_file(program, options, place);
    struct stat file;
    if (stat(place.path, &file) == 0 && file.st_size == 0)
        (void)unlink(place.path);
    free_buffer(&name);
    return status;
}

int record_program(const struct record_options *options)
{
    struct program program;
    int status;
    if (!program_find(&program, options->words))
        status = W_EXITCODE(program.failure, 0);
    else if (options->place.path)
        status = record_to_file(&program, options, options->place);
    else
        status = record_to_free_name(&program, options);
    program_free(&program);
    return status;
}
