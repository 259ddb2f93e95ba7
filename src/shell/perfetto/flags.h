/* Perfetto's flags that have no counterpart here. A script written for it either works or is told which
 * feature is missing. */
#ifndef SHELL_PERFETTO_FLAGS_H
#define SHELL_PERFETTO_FLAGS_H

#include "shell/arguments.h"

extern const struct flag *const ignored_perfetto_flags[], *const unsupported_perfetto_flags[];

#endif
