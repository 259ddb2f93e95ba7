/* Keeps the ledger's list of loaded ELF files in step with the dynamic loader's. */
#ifndef RECORD_PRELOAD_MODULES_H
#define RECORD_PRELOAD_MODULES_H

#include "base/common.h"

/* The allocator is a library, such as jemalloc, that takes the place of libc's malloc. */
enum module_role { MODULE_RECORDER, MODULE_LOADER, MODULE_LIBC, MODULE_ALLOCATOR, MODULE_ROLES };

struct extent {
    uintptr_t start, end;
};

extern struct extent module_roles[MODULE_ROLES];

static inline bool extent_holds(struct extent extent, uintptr_t address)
{
    return address - extent.start < extent.end - extent.start;
}

static inline bool module_holds(enum module_role role, uintptr_t address)
{
    return extent_holds(module_roles[role], address);
}

/* The recorder's library, as LD_PRELOAD named it. */
const char *modules_recorder_path(void);

/* The program, as exec named it. */
const char *modules_program_name(void);

/* Cheap when nothing was loaded or unloaded. The caller is inside the recorder and holds no lock. */
void modules_update(void);

/* The same, from outside the recorder. */
void modules_catch_up(void);

/* Changes when an address comes to mean other code. The caller holds the recorder's lock. */
uint64_t modules_layout(void);

/* In a new child: finds out whether a thread that did not come along held the loader's lock. glibc does not
 * release it, so that to ask for the list of modules would then hang. */
void modules_check_loader(bool was_unwinding);
bool modules_can_be_listed(void);

#endif
