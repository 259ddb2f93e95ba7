/* The metrics command, with Perfetto's flags. */
#include "shell/output_flags.h"
#include "shell/sql_steps.h"

static const struct flag run_flag = {"run", "", "A,B", "The metrics to compute"};
static const struct flag output_flag = {"output", "", "FORMAT", "text, json or binary; text by default"};
static const struct flag pre_flag = {"pre", "", "FILE", "Run the SQL in FILE first; it must give no rows"};
static const struct flag post_flag = {"post-query", "", "FILE",
                                      "Run the SQL in FILE last, and print its rows"};

static enum exit_code run_metrics(const struct arguments *arguments)
{
    const char *names = flag_value(arguments, &run_flag);
    return run_sql_steps(arguments, (struct sql_steps){.preparation_path = flag_value(arguments, &pre_flag),
                                                       .metric_names = names ? names : "",
                                                       .metric_encoding = flag_value(arguments, &output_flag),
                                                       .sql_path = flag_value(arguments, &post_flag)});
}

const struct command metrics_command = {
    .name = "metrics",
    .operands = "--run A,B TRACE...",
    .summary = "Print Perfetto's memory metrics",
    .details = "\n"
               "  java_heap_stats        The size of each heap dump, and its process's memory\n"
               "  java_heap_histogram    Objects and KiB by class\n"
               "  java_heap_class_stats  Objects and bytes by class, with what they dominate\n"
               "  unsymbolized_frames    The addresses that have no symbols yet\n",
    .flags = {FLAG_LIST(&run_flag, &output_flag, &pre_flag, &post_flag), step_flags, FLAG_LIST(&force_flag),
              PROMPT_FLAGS},
    .needs_trace = true,
    .most_operands = 1,
    .takes_series = true,
    .run = run_metrics,
};
