/* What the fuzz targets share. docs/development/testing.md says how to run them. */
#ifndef FUZZ_HARNESS_H
#define FUZZ_HARNESS_H

#include "base/bytes.h"

#include <heapsql.h>

/* The harness defines the first, and each target the second. */
int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum { FUZZ_MEMORY_LIMIT = 128 << 20 };

/* Ends the program, which makes the input a finding, unless `holds`. */
void require(bool holds, const char *what);

/* A handle that can touch no file. */
heapsql *open_handle(void);

/* test/data/gallery_app.textproto, followed by the packets in `more`, in a sealed handle. */
heapsql *load_sample(struct hs_bytes more);

/* SQL may rightly run for ever, so every connection is interrupted once the steps that this allows are spent.
 */
void renew_sql_budget(void);

/* Runs a script and reads every value. Gives HEAPSQL_DONE or the failure. */
heapsql_status run_script(heapsql *handle, const char *sql);

#endif
