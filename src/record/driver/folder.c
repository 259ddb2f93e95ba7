#include "record/driver/folder.h"

#include "host/console.h"
#include "host/temporary.h"
#include "record/identity.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { REMOVAL_TRIES = 10, DEEPEST_FOLDER = 2 };

/* It is written whole, so that a full disk cannot fault a process that maps it. */
static bool make_board(struct recording_folder *folder)
{
    struct board board = {.pid_namespace = process_namespace("/proc/self")};
    folder->board_fd =
        openat(folder->fd, BOARD_NAME, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    FILE *file = folder->board_fd < 0 ? NULL : fdopen(dup(folder->board_fd), "w");
    if (!file)
        return false;
    bool is_written = fwrite(&board, sizeof board, 1, file) == 1;
    return fclose(file) == 0 && is_written;
}

bool folder_make(struct recording_folder *folder)
{
    *folder = (struct recording_folder){.fd = -1, .board_fd = -1};
    struct hs_buffer path = formatted("%s/heapsql-record-XXXXXX", temporary_folder());
    if (mkdtemp((char *)hs_buffer_string(&path)) && (folder->path = realpath(hs_buffer_string(&path), NULL)))
        folder->fd = open(folder->path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    free_buffer(&path);
    if (folder->fd >= 0 && make_board(folder))
        return true;
    console_report("%s: cannot make a folder there: %s", temporary_folder(), strerror(errno));
    folder_remove(folder);
    return false;
}

bool folder_read_board(const struct recording_folder *folder, struct board *board)
{
    struct stat status;
    return pread(folder->board_fd, board, sizeof *board, 0) == sizeof *board &&
           fstat(folder->board_fd, &status) == 0 && status.st_nlink > 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    (void)remove(path);
    return 0;
}

/* A process that outlives the recording may add a ledger at any moment. */
void folder_remove(struct recording_folder *folder)
{
    for (int tries = 0; folder->path && tries < REMOVAL_TRIES && access(folder->path, F_OK) == 0; tries++)
        nftw(folder->path, remove_entry, DEEPEST_FOLDER, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    if (folder->board_fd >= 0)
        close(folder->board_fd);
    if (folder->fd >= 0)
        close(folder->fd);
    free(folder->path);
}
