/* Writes this process's ledger (protocol.h). The caller holds the recorder's lock. */
#ifndef RECORD_PRELOAD_LEDGER_H
#define RECORD_PRELOAD_LEDGER_H

#include "base/bytes.h"
#include "record/protocol.h"

/* `folder` must last. If there can be no ledger, here or in a child, that is noted as a gap. */
bool ledger_open(const char *folder);

/* In a new child: leaves the parent's ledger for one with the same records, no totals and no errors. */
void ledger_fork(void);

/* False if there is no ledger. In a child, it makes the records of the parent valid for ledger_body. */
bool ledger_is_writable(void);

/* These need no lock. */
const char *ledger_folder(void);
bool ledger_is_of(int pid);

/* Adds a record whose body is `head`, then `tail`, which is zeros if it has no data. 0 if there is no room.
 */
uint32_t ledger_add(enum record_type type, struct hs_bytes head, struct hs_bytes tail);

/* The record that ledger_intern made for `key`, or 0. */
uint32_t ledger_find(enum record_type type, struct hs_bytes key);

/* Finds the record, or adds one whose body is `key` and then zeros, `size` bytes in all. */
uint32_t ledger_intern(enum record_type type, struct hs_bytes key, size_t size);

/* The body of a record that was found or added since the last fork. It moves when another is added. */
void *ledger_body(uint32_t record);

void ledger_add_error(struct error_record error);
void ledger_note_trouble(enum trouble trouble);
void ledger_note_exit(void);
void ledger_withdraw_exit(void);

#endif
