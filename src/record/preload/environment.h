/* The two variables that carry a recording into another program. Nothing here allocates or takes a lock. An
 * environment may be NULL. */
#ifndef RECORD_PRELOAD_ENVIRONMENT_H
#define RECORD_PRELOAD_ENVIRONMENT_H

#include "base/common.h"

/* Returns a lasting copy of the value of SETTINGS_VARIABLE, or "". */
const char *environment_keep_settings(void);

bool environment_has_other_recording(char *const *environment);

/* The bytes that environment_mend needs; 0 if there is nothing to mend. */
size_t environment_room(char *const *environment);

/* Makes, in `room`, a copy that has the settings, and the recorder as its first preloaded library. */
char *const *environment_mend(char *const *environment, void *room);

/* The same for `environ` and a shell command: the result sets the variables, and runs `command` in a new
 * shell.
 */
size_t environment_command_room(const char *command);
const char *environment_mend_command(const char *command, char *room);

#endif
