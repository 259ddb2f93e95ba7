/* The record command. */
#include "base/units.h"
#include "host/clock.h"
#include "host/console.h"
#include "host/inputs.h"
#include "record/driver/findings.h"
#include "record/driver/program.h"
#include "record/driver/supervisor.h"
#include "shell/command.h"
#include "shell/output_flags.h"

#include <limits.h>
#include <strings.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DEFAULT_INTERVAL = 4096, LARGEST_INTERVAL = 64 << 20, DEFAULT_QUARANTINE = 64 << 20 };

static const struct flag output_flag = {"output", "o", "FILE",
                                        "Where the trace goes; PROGRAM-PID.pftrace by default"};
static const struct flag interval_flag = {"interval", "", "BYTES",
                                          "Mean bytes between samples; 4096 by default, 1 for exact"};
static const struct flag every_flag = {"every", "", "DURATION",
                                       "Also dump this often, such as 500ms, 10s or 5m"};
static const struct flag signal_flag = {"signal", "", "NAME",
                                        "The signal to heapsql that asks for a dump; USR1 by default"};
static const struct flag mmap_flag = {"mmap", "", NULL,
                                      "Also record anonymous mappings, as the heap \"mmap\""};
static const struct flag guard_flag = {"guard", "", NULL, "Find overruns, writes after free and wrong frees"};
static const struct flag quarantine_flag = {"quarantine", "", "BYTES",
                                            "How much freed memory --guard watches; 64M by default"};

struct options {
    struct settings settings;
    struct dump_schedule schedule;
    const char *output;
    bool is_output_named, is_forced;
};

static bool refuse(const struct flag *flag, const char *value, const char *wanted)
{
    console_report("--%s takes %s, not '%s'", flag->name, wanted, value);
    return false;
}

static bool read_settings(struct settings *settings, const struct arguments *arguments)
{
    *settings = (struct settings){DEFAULT_INTERVAL, DEFAULT_QUARANTINE, flag_value(arguments, &mmap_flag),
                                  flag_value(arguments, &guard_flag)};
    const char *interval = flag_value(arguments, &interval_flag);
    if (interval && (!hs_parse_size(interval, &settings->interval) || settings->interval < 1 ||
                     settings->interval > LARGEST_INTERVAL))
        return refuse(&interval_flag, interval, "a size from 1 to 64M");
    const char *quarantine = flag_value(arguments, &quarantine_flag);
    if (quarantine && !settings->guards) {
        console_report("--quarantine needs --guard");
        return false;
    }
    return !quarantine || hs_parse_size(quarantine, &settings->quarantine) ||
           refuse(&quarantine_flag, quarantine, "a size such as 256M");
}

/* 0 unless it is a signal that heapsql can wait for. */
static int signal_named(const char *name)
{
    sigset_t possible = supervised_signals();
    name += strncasecmp(name, "SIG", 3) == 0 ? 3 : 0;
    for (int number = 1; number < NSIG; number++) {
        const char *abbreviation = sigabbrev_np(number);
        if (abbreviation && strcasecmp(abbreviation, name) == 0)
            return sigismember(&possible, number) && number != SIGCHLD ? number : 0;
    }
    return 0;
}

static bool read_schedule(struct dump_schedule *schedule, const struct arguments *arguments)
{
    const char *period = flag_value(arguments, &every_flag);
    const char *signal_name = flag_value(arguments, &signal_flag);
    *schedule = (struct dump_schedule){.signal = signal_name ? signal_named(signal_name) : SIGUSR1};
    if (period &&
        (!hs_parse_duration(period, &schedule->period) || schedule->period < NANOSECONDS_PER_MILLISECOND))
        return refuse(&every_flag, period, "a duration from 1ms up, such as 500ms, 10s or 5m");
    return schedule->signal || refuse(&signal_flag, signal_name, "a signal such as USR2 or HUP");
}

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
static int finish(const struct supervisor *supervisor)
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
    return supervisor->status == 0 && recording->error_count ? W_EXITCODE(EXIT_PROBLEM_FOUND, 0)
                                                             : supervisor->status;
}

/* Returns a wait status. */
static int record(struct program *program, const struct options *options, struct trace_file *file)
{
    struct recording recording;
    if (!recording_open(&recording, file))
        return W_EXITCODE(EXIT_FAILED, 0);
    struct supervisor supervisor = {&recording, options->schedule, program->words[0]};
    supervisor_adopt_orphans(&supervisor);
    sigset_t signals = supervised_signals();
    if (!program_start(program, &options->settings, recording.folder.path, &signals)) {
        recording_close(&recording);
        return W_EXITCODE(program->failure, 0);
    }
    recording.first_pid = program->pid;
    trace_file_flush(file);
    supervise(&supervisor);
    recording_advance(&recording, STEP_END);
    int status = finish(&supervisor);
    recording_close(&recording);
    return status;
}

/* Returns a wait status. */
static int record_to_file(struct program *program, const struct options *options)
{
    inputs_note(program->path);
    struct output_place place = {options->output, options->is_output_named, options->is_forced};
    struct trace_file file;
    int status = trace_file_open(&file, place) ? record(program, options, &file) : 0;
    if (!trace_file_close(&file))
        return status ? status : W_EXITCODE(EXIT_FAILED, 0);
    if (!options->is_output_named || isatty(STDERR_FILENO))
        console_report("wrote %s; see it with 'heapsql report'", options->output);
    return status;
}

static enum exit_code run_record(const struct arguments *arguments)
{
    if (arguments->operand_count == 0) {
        console_report("no program is named; see 'heapsql help record'");
        return EXIT_FAILED;
    }
    struct options options = {.output = flag_value(arguments, &output_flag)};
    if (!read_settings(&options.settings, arguments) || !read_schedule(&options.schedule, arguments))
        return EXIT_FAILED;
    struct buffer default_output = {0};
    buffer_printf(&default_output, "%s-%d.pftrace", basename(arguments->operands[0]), getpid());
    options.is_forced = flag_value(arguments, &force_flag);
    options.is_output_named = options.output != NULL;
    options.output = options.output ? options.output : buffer_string(&default_output);

    struct program program;
    int status = program_find(&program, arguments->operands) ? record_to_file(&program, &options)
                                                             : W_EXITCODE(program.failure, 0);
    program_free(&program);
    buffer_free(&default_output);
    if (WIFSIGNALED(status))
        end_by_signal(WTERMSIG(status));
    return (enum exit_code)(WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
}

static const struct command record_command = {
    .name = "record",
    .operands = "PROGRAM [ARG...]",
    .summary = "Run a Linux program and profile its heap",
    .details = "The program and its children are dumped when they end, however they end, and heapsql waits "
               "for all.\n"
               "Input, output, signals and the exit status pass through, but if --guard finds an error in a "
               "program\n"
               "that succeeds, it is 2.\n",
    .flags = {FLAG_LIST(&output_flag, &force_flag, &interval_flag, &every_flag, &signal_flag, &mmap_flag,
                        &guard_flag, &quarantine_flag)},
    .runs_program = true,
    .most_operands = INT_MAX,
    .run = run_record,
};

const struct command *const record_commands[] = {&record_command, NULL};
