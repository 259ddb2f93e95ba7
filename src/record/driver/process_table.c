#include "record/driver/process_table.h"

#include "host/console.h"
#include "record/identity.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct walk {
    DIR *table;
    int pid;
    char folder[sizeof "/proc/-2147483648"];
};

/* It starts from all zeros, and must be taken to its end. */
static bool next_process(struct walk *walk)
{
    walk->table = walk->table ? walk->table : opendir("/proc");
    if (!walk->table)
        return false;
    for (const struct dirent *entry; (entry = readdir(walk->table));) {
        walk->pid = (int)strtol(entry->d_name, NULL, 10);
        snprintf(walk->folder, sizeof walk->folder, "/proc/%d", walk->pid);
        if (walk->pid > 0)
            return true;
    }
    closedir(walk->table);
    return false;
}

int find_outer_pid(struct process_name name, uint64_t birth)
{
    int found = 0;
    for (struct walk walk = {0}; next_process(&walk);) {
        if (!found && process_namespace(walk.folder) == name.pid_namespace &&
            process_birth(walk.folder) == birth && process_inner_pid(walk.folder) == name.pid)
            found = walk.pid;
    }
    return found;
}

void list_children(struct hs_pool *pool, hs_u32_array *children)
{
    for (struct walk walk = {0}; next_process(&walk);) {
        if (process_parent(walk.folder) == getpid())
            must(HS_PUSH(pool, children, (uint32_t)walk.pid));
    }
}
