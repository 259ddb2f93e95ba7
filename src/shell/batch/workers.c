/* A worker claims its next trace before it sends a result, so the trace that the parent wants next always
 * has an owner, and the parent only ever waits on one pipe. A worker that runs ahead stops at a full pipe. */
#include "shell/batch/workers.h"

#include "base/machine.h"
#include "host/console.h"
#include "host/inputs.h"
#include "server/query.h"
#include "shell/trace.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static int trace_count(const struct workers *workers)
{
    return workers->job->arguments->operand_count;
}

/* Returns the first trace from `trace` on that is free or already this worker's, or the number of traces. */
static int claim(const struct workers *workers, int worker, int trace)
{
    for (; trace < trace_count(workers); trace++) {
        int owner = 0;
        if (atomic_compare_exchange_strong(&workers->owners[trace], &owner, worker + 1) ||
            owner == worker + 1)
            break;
    }
    return trace;
}

/* A worker's standard error is a file in memory, so that messages come out in the order of the traces. */
static void append_outcome(struct hs_buffer *out, enum outcome outcome)
{
    off_t end = lseek(STDERR_FILENO, 0, SEEK_CUR);
    size_t size = end > 0 ? (size_t)end : 0;
    frame_append_header(out, 1 + size);
    hs_buffer_add_char(out, (char)outcome);
    if (pread(STDERR_FILENO, room_in(out, size), size, 0) != (ssize_t)size)
        _exit(EXIT_FAILURE);
    out->bytes.count += (uint32_t)size;
    (void)lseek(STDERR_FILENO, 0, SEEK_SET);
}

static void append_result(struct hs_buffer *out, heapsql *handle, const struct script *script)
{
    struct query query;
    query_start(&query, handle,
                (struct query_request){
                    .name = script->name, .sql = hs_buffer_bytes(&script->sql), .keeps_nuls = true});
    uint32_t start = out->bytes.count;
    for (const Hs__QueryResult *result; (result = query_next(&query));) {
        if (result->error)
            out->bytes.count = start;
        frame_append(out, &result->base);
    }
    query_free(&query);
}

static void append_report(struct hs_buffer *out, const struct report_job *job, const struct trace *trace)
{
    Hs__ReportResult *result = reports_answer(trace->handle, job->before.handle, trace->name, job->request);
    frame_append(out, &result->base);
    hs__report_result__free_unpacked(result, NULL);
}

static void process_trace(struct hs_buffer *out, const struct workers *workers, const char *path)
{
    const struct batch_job *job = workers->job;
    struct heapsql_options options = job->options;
    options.threads = workers->threads_each;
    struct trace trace;
    if (trace_load_with(&trace, (struct trace_paths){&path, 1}, job->arguments, options, job->names) &&
        packages_add(&job->packages, trace.handle) &&
        (!job->report || report_job_load_baseline(job->report, &trace))) {
        bool is_damaged = trace.is_damaged || (job->report && job->report->before.is_damaged);
        append_outcome(out, is_damaged ? OUTCOME_DAMAGED : OUTCOME_LOADED);
        inputs_limit_umask();
        if (job->report)
            append_report(out, job->report, &trace);
        else
            append_result(out, trace.handle, &job->script);
    } else {
        append_outcome(out, OUTCOME_NOT_LOADED);
    }
    heapsql_close(trace.handle);
}

static bool work(const struct workers *workers, int worker, int trace, int output)
{
    if (dup2(memfd_create("messages", MFD_CLOEXEC), STDERR_FILENO) < 0)
        return false;
    bool is_sent = true;
    while (is_sent && trace < trace_count(workers)) {
        struct hs_buffer out = new_buffer();
        process_trace(&out, workers, workers->job->arguments->operands[trace]);
        trace = claim(workers, worker, trace + 1);
        is_sent = frames_send(output, hs_buffer_bytes(&out));
        free_buffer(&out);
    }
    return is_sent;
}

static bool start_worker(struct workers *workers, int worker, int earliest_trace)
{
    int trace = claim(workers, worker, earliest_trace);
    if (trace == trace_count(workers))
        return true;
    int ends[2] = {-1, -1};
    pid_t parent = getpid();
    pid_t pid = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (pid == 0) {
        bool dies_with_parent = prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 && getppid() == parent;
        _exit(dies_with_parent && work(workers, worker, trace, ends[1]) ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    if (pid > 0) {
        workers->at[worker] = (struct worker){.pid = pid, .output = ends[0]};
    } else {
        console_report("cannot start a worker: %s", strerror(errno));
        close(ends[0]);
    }
    close(ends[1]);
    return pid > 0;
}

/* Returns its wait status. */
static int stop_worker(struct worker *worker)
{
    int status = 0;
    if (worker->pid) {
        (void)kill(worker->pid, SIGKILL);
        (void)waitpid(worker->pid, &status, 0);
        close(worker->output);
    }
    frames_free(&worker->frames);
    *worker = (struct worker){0};
    return status;
}

bool workers_start(struct workers *workers, const struct batch_job *job, int count)
{
    *workers = (struct workers){.job = job};
    workers->count = HS_MIN(count, trace_count(workers));
    unsigned share_of_cores = hs_usable_cores() / (unsigned)HS_MAX(workers->count, 1);
    workers->threads_each = job->options.threads ? job->options.threads : HS_MAX(share_of_cores, 1);
    workers->at = allocated(calloc((size_t)workers->count, sizeof *workers->at));
    void *owners = mmap(NULL, (size_t)trace_count(workers) * sizeof *workers->owners, PROT_READ | PROT_WRITE,
                        MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    workers->owners = allocated(owners == MAP_FAILED ? NULL : owners);
    for (int worker = 0; worker < workers->count; worker++) {
        if (!start_worker(workers, worker, 0))
            return false;
    }
    return true;
}

void workers_stop(struct workers *workers)
{
    for (int worker = 0; worker < workers->count; worker++)
        stop_worker(&workers->at[worker]);
    free(workers->at);
    if (workers->owners)
        munmap(workers->owners, (size_t)trace_count(workers) * sizeof *workers->owners);
}

bool workers_receive(struct workers *workers, int trace, struct hs_bytes *message)
{
    int number = workers->owners[trace] - 1;
    struct worker *worker = &workers->at[number];
    if (worker->pid && frames_await(&worker->frames, worker->output, message))
        return true;
    int status = stop_worker(worker);
    console_report("%s: its worker %s%s", workers->job->arguments->operands[trace],
                   WIFSIGNALED(status) ? "was ended by a signal: " : "ran out of memory or could not start",
                   WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "");
    start_worker(workers, number, trace + 1);
    return false;
}

enum outcome workers_receive_outcome(struct workers *workers, int trace)
{
    struct hs_bytes message;
    if (!workers_receive(workers, trace, &message))
        return OUTCOME_NOT_LOADED;
    if (message.data[0] == OUTCOME_DAMAGED)
        console_report("%s: warning: the trace is damaged", workers->job->arguments->operands[trace]);
    if (message.size > 1)
        console_note("%.*s", (int)message.size - 1, message.data + 1);
    return (enum outcome)message.data[0];
}
