/* One recording, from finding the program to telling what was found. */
#ifndef RECORD_DRIVER_RECORD_H
#define RECORD_DRIVER_RECORD_H

#include "record/driver/supervisor.h"

struct record_options {
    char *const *words; /* The program and its arguments, then NULL. */
    struct settings settings;
    struct dump_schedule schedule;
    struct output_place place; /* With no path, a free name in the current folder. */
    int code_for_heap_errors;  /* Takes the place of the program's exit code 0. */
};

/* Returns a wait status: the program's, unless the recording has failed, which is reported. */
int record_program(const struct record_options *options);

#endif
