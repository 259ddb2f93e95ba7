/* Takes the compression off an archive. libarchive could do that on its way to the members, but it would stop
 * before the checksum at the end, and it never checks that of gzip. */
#ifndef SHELL_UNPACKER_H
#define SHELL_UNPACKER_H

#include "shell/libarchive.h"

struct unpacker;

struct unpacker *unpacker_open(struct source *source, const struct libarchive *call);
void unpacker_close(struct unpacker *unpacker);

/* Points *data at the next bytes and returns their number. It is 0 at the end, and after damage. */
size_t unpacker_read(struct unpacker *unpacker, const void **data);

/* Once all is read: NULL, or what is wrong with the compressed data. */
const char *unpacker_trouble(struct unpacker *unpacker);

#endif
