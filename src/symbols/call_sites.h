/* Tells whether the code at an address of a stack is a call, as it must be in the build that ran. */
#ifndef HS_SYMBOLS_CALL_SITES_H
#define HS_SYMBOLS_CALL_SITES_H

#include "base/common.h"

/* The ELF file's machine, or EM_NONE if it is no such file. */
uint16_t hs_elf_machine(int fd);

/* Whether a call ends just before this offset. On other machines than x86 and ARM64, any code passes. */
bool hs_follows_call(int fd, uint16_t machine, uint64_t offset);

#endif
