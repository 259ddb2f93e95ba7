/* Run under the name traceconv or traceconv-SOMETHING, the program takes that tool's command line. */
#ifndef SHELL_PERFETTO_TRACECONV_H
#define SHELL_PERFETTO_TRACECONV_H

/* Gives heapsql's own form of such a command line, to be freed, and updates *argc. NULL for any other. */
char **traceconv_translate(int *argc, char **argv);

#endif
