/* The traces of a batch. Each is loaded alone, so a folder stands for its files and is no series. */
#ifndef SHELL_BATCH_TRACES_H
#define SHELL_BATCH_TRACES_H

#include "shell/arguments.h"

typedef HS_ARRAY(char *) path_list;

/* Those of the operands from `first` on. Returns false after reporting a mistake. Either way, free them. */
bool batch_list_traces(path_list *paths, const struct arguments *arguments, int first);
void batch_free_traces(path_list *paths);

#endif
