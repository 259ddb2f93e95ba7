/* The temporary folder in which a recording's processes keep their ledgers, and its board
 * (record/protocol.h). */
#ifndef RECORD_DRIVER_FOLDER_H
#define RECORD_DRIVER_FOLDER_H

#include "record/protocol.h"

struct recording_folder {
    char *path; /* Absolute. */
    int fd;
    int board_fd;
};

/* Returns false after reporting why it could not. */
bool folder_make(struct recording_folder *folder);
bool folder_read_board(const struct recording_folder *folder, struct board *board);
void folder_remove(struct recording_folder *folder);

#endif
