/* The server behind `heapsql ui`: it hands out the page, and runs the page's SQL. */
#ifndef EXPLORER_EXPLORER_H
#define EXPLORER_EXPLORER_H

#include <heapsql.h>

#include <stdbool.h>

struct explorer_options {
    uint16_t port;          /* 0 for any that is free. */
    const char *token_path; /* NULL for a random token. */
    bool opens_browser;
    const char *trace_name, *before_name; /* The second is NULL unless `load` attaches a trace as `before`. */
    struct heapsql_options handles;       /* Files are forbidden, whatever this says. */
    void *context;
    /* Returns false after reporting why it could not. Either way the explorer closes *handle. */
    bool (*load)(void *context, struct heapsql_options options, heapsql **handle);
};

/* Serves until a signal ends the program. It returns only after reporting why it could not. */
void explorer_serve(const struct explorer_options *options);

#endif
