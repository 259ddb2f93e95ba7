/* The record command. */
#include "base/units.h"
#include "host/clock.h"
#include "host/console.h"
#include "record/driver/record.h"
#include "shell/command.h"
#include "shell/output_flags.h"

#include <limits.h>
#include <strings.h>
#include <sys/wait.h>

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

static enum exit_code run_record(const struct arguments *arguments)
{
    if (arguments->operand_count == 0) {
        console_report("no program is named; see 'heapsql help record'");
        return EXIT_FAILED;
    }
    struct record_options options = {.words = arguments->operands,
                                     .place = place_named(flag_value(arguments, &output_flag), arguments),
                                     .code_for_heap_errors = EXIT_PROBLEM_FOUND};
    if (!read_settings(&options.settings, arguments) || !read_schedule(&options.schedule, arguments))
        return EXIT_FAILED;
    int status = record_program(&options);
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
