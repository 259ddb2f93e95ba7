/* heapsql_redact. */
#include "export/export.h"
#include "importers/hprof/redaction.h"

struct task {
    int fd;
    const struct heapsql_output *output;
};

static hs_status write_bytes(void *export, struct hs_bytes bytes)
{
    return hs_export_write(export, bytes);
}

static hs_status redact(struct hs_export *export, const void *given)
{
    const struct task *task = given;
    HS_TRY(hs_export_read_struct(export, &export->output, sizeof export->output, task->output));
    if (!export->output.write)
        return hs_export_fail(export, HS_MISUSE, "the output has no write function");
    return hs_redact_hprof(export->pool.env, task->fd, (struct hs_redaction_sink){write_bytes, export});
}

heapsql_status heapsql_redact(heapsql *h, int fd, const struct heapsql_output *output)
{
    return hs_export_run_without_output(h, redact, &(struct task){fd, output});
}
