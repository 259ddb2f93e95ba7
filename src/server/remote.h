/* --remote: the client of a server's Unix socket, or of its HTTP port. */
#ifndef SERVER_REMOTE_H
#define SERVER_REMOTE_H

#include "host/rows.h"
#include "protos/rpc.pb-c.h"

/* The results of a script on the server of this name, socket path or URL. The script is borrowed, and sent
 * when the first result is asked for. `token_path` may be NULL. Returns NULL after reporting why not. */
struct rows *remote_rows_open(const char *server, const char *token_path, struct script *script);

/* NULL is allowed. */
void remote_rows_close(struct rows *rows);

/* What reports_answer gives on that server. Returns NULL after reporting why there is no answer. */
Hs__ReportResult *remote_report(const char *server, const char *token_path, Hs__ReportRequest *report);

#endif
