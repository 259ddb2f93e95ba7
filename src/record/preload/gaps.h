/* Tells heapsql what this process cannot record, on the board (protocol.h). No call takes a lock or
 * allocates, so the child of a vfork may make them. */
#ifndef RECORD_PRELOAD_GAPS_H
#define RECORD_PRELOAD_GAPS_H

#include "record/protocol.h"

extern struct board *board;

/* False if the recording has ended, or is out of this process's reach. */
bool gaps_open(const char *folder);

/* `subject` is the program or library concerned. The result is for gap_withdraw, and is never 0. */
uint32_t gap_note(enum gap_cause cause, const char *subject);

/* 0 withdraws nothing. */
void gap_withdraw(uint32_t noted);

#endif
