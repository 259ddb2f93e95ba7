/* Keeps the ledger's list of loaded ELF files in step with the dynamic loader's. */
#ifndef RECORD_MODULES_H
#define RECORD_MODULES_H

#include "base/common.h"

enum module_role { MODULE_RECORDER, MODULE_LOADER, MODULE_LIBC, MODULE_ROLES };

bool module_holds(enum module_role role, uintptr_t address);

/* Cheap when nothing was loaded or unloaded. The caller is inside the recorder and holds no lock. */
void modules_update(void);

/* Changes when an address comes to mean other code. The caller holds the recorder's lock. */
uint64_t modules_layout(void);

/* In a new child: finds out whether a thread that did not come along held the loader's lock. glibc does not
 * release it, so that to ask for the list of modules would then hang. */
void modules_check_loader(void);
bool modules_can_be_listed(void);

#endif
