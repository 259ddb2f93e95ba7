#include "record/preload/gaps.h"

#include "record/preload/next.h"

#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

struct board *board;

bool gaps_open(const char *folder)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" BOARD_NAME, folder);
    int fd = open(path, O_RDWR | O_CLOEXEC);
    if (fd < 0)
        return false;
    void *pages = next.mmap(NULL, sizeof *board, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    close(fd);
    board = pages == MAP_FAILED ? NULL : pages;
    return board != NULL;
}

uint32_t gap_note(enum gap_cause cause, const char *subject)
{
    board->gap_count++;
    for (uint32_t i = 0; i < LISTED_GAPS; i++) {
        struct listed_gap *gap = &board->gaps[i];
        unsigned unclaimed = GAP_NONE;
        if (atomic_compare_exchange_strong(&gap->cause, &unclaimed, cause)) {
            size_t size = strlen(subject);
            size_t kept = HS_MIN(size, sizeof gap->subject - 1);
            memcpy(gap->subject, subject + size - kept, kept + 1);
            return i + 1;
        }
    }
    return LISTED_GAPS + 1;
}

void gap_withdraw(uint32_t noted)
{
    if (!noted)
        return;
    if (noted <= LISTED_GAPS)
        board->gaps[noted - 1].cause = GAP_NONE;
    board->gap_count--;
}
