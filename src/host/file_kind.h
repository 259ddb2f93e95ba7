/* Tells what a file holds, as far as an output that is about to replace it needs to know. */
#ifndef HOST_FILE_KIND_H
#define HOST_FILE_KIND_H

enum file_kind {
    FILE_TEXT, /* That heapsql does not read, such as a page. An empty file too. */
    FILE_DATABASE,
    /* heapsql reads the rest, or may. */
    FILE_TRACE,
    FILE_NAME_PACKETS, /* Symbols or mappings, as util writes them. */
    FILE_BUNDLE,
    FILE_PPROF,
    FILE_COLLAPSED,
    FILE_TEXT_PROFILE,
    FILE_BREAKPAD,
    FILE_MAPPING,
    FILE_QUERY,
    FILE_REDACTED_DUMP, /* Only of an output. No dump is replaced unless that is forced. */
    FILE_UNKNOWN, /* Any other binary file, compressed data and archives included, or one that is unreadable.
                   */
};

/* `path` is a regular file. Only its start is read. */
enum file_kind file_kind_of(const char *path);

/* Words that follow the file's name, such as "is a trace". */
const char *file_kind_words(enum file_kind kind);

#endif
