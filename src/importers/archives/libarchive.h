/* The calls of libarchive that reading needs. It is loaded only when an archive is met: with the libraries
 * that it needs, linking it would add two milliseconds to every run. */
#ifndef HS_IMPORTERS_ARCHIVES_LIBARCHIVE_H
#define HS_IMPORTERS_ARCHIVES_LIBARCHIVE_H

#include "base/shared_library.h"

#include <archive.h>
#include <archive_entry.h>

#define LIBARCHIVE_FUNCTIONS(X)                                                                              \
    X(archive_entry_filetype)                                                                                \
    X(archive_entry_hardlink)                                                                                \
    X(archive_entry_pathname)                                                                                \
    X(archive_entry_size)                                                                                    \
    X(archive_errno)                                                                                         \
    X(archive_error_string)                                                                                  \
    X(archive_filter_code)                                                                                   \
    X(archive_format)                                                                                        \
    X(archive_read_data_block)                                                                               \
    X(archive_read_free)                                                                                     \
    X(archive_read_header_position)                                                                          \
    X(archive_read_new)                                                                                      \
    X(archive_read_next_header)                                                                              \
    X(archive_read_open)                                                                                     \
    X(archive_read_support_filter_bzip2)                                                                     \
    X(archive_read_support_filter_lz4)                                                                       \
    X(archive_read_support_filter_xz)                                                                        \
    X(archive_read_support_format_raw)                                                                       \
    X(archive_read_support_format_tar)                                                                       \
    X(archive_read_support_format_zip_streamable)

HS_SHARED_LIBRARY(libarchive, HS_LIBARCHIVE_FILE, LIBARCHIVE_FUNCTIONS)

#endif
