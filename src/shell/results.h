/* Runs SQL and prints its results. */
#ifndef SHELL_RESULTS_H
#define SHELL_RESULTS_H

#include "shell/formats/format.h"
#include "shell/script.h"

/* Runs the scripts in turn, as one output, and stops at the first failure. Returns false after reporting
 * it. */
bool results_print(heapsql *handle, const struct display *display, struct script *scripts, size_t count);

#endif
