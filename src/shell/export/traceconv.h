/* Run under the name traceconv or traceconv-SOMETHING, the program takes that tool's command line. */
#ifndef SHELL_EXPORT_TRACECONV_H
#define SHELL_EXPORT_TRACECONV_H

/* Replaces such a command line with heapsql's own, and leaves any other as it is. Call it only once. */
void traceconv_translate(int *argc, char ***argv);

#endif
