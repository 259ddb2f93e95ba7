#include "base/machine.h"

#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { TEXT_SIZE = 8192 };

static const uint64_t UNLIMITED = UINT64_MAX;

/* The start of a file of the kernel's, or "" without one. */
static char *read_text(const char *folder, const char *name, char text[TEXT_SIZE])
{
    char path[PATH_MAX];
    bool fits = (size_t)snprintf(path, sizeof path, "%s/%s", folder, name) < sizeof path;
    int fd = fits ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    ssize_t size = fd < 0 ? 0 : read(fd, text, TEXT_SIZE - 1);
    if (fd >= 0)
        close(fd);
    text[HS_MAX(size, 0)] = '\0';
    return text;
}

/* The number after the first `key` in a file. A limit that is not set reads "max" or -1. */
static uint64_t read_number(const char *folder, const char *name, const char *key)
{
    char text[TEXT_SIZE];
    const char *found = strstr(read_text(folder, name, text), key);
    char *end = NULL;
    uint64_t number = found ? strtoull(found + strlen(key), &end, 10) : 0;
    return found && end != found + strlen(key) ? number : UNLIMITED;
}

typedef uint64_t group_reader(const char *folder);

/* The least that `read` gives for the process's group and those above it. `controller` is "" for version 2 of
 * control groups. In a container only the top of the path may exist. */
static uint64_t least_of_groups(const char *controller, group_reader *read)
{
    char text[TEXT_SIZE];
    uint64_t least = UNLIMITED;
    char *rest = read_text("/proc/self", "cgroup", text);
    for (char *line; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        char *controllers = strsep(&line, ":");
        for (const char *name; line && (name = strsep(&controllers, ","));) {
            if (strcmp(name, controller) != 0)
                continue;
            char folder[PATH_MAX];
            snprintf(folder, sizeof folder, "/sys/fs/cgroup/%s%s/", controller, line);
            for (char *slash; (slash = strrchr(folder + strlen("/sys/fs/cgroup/"), '/'));) {
                *slash = '\0';
                uint64_t value = read(folder);
                least = HS_MIN(least, value);
            }
        }
    }
    return least;
}

static uint64_t cores_of_quota(uint64_t quota, uint64_t period)
{
    return quota == UNLIMITED || period == UNLIMITED || !period ? UNLIMITED : (quota + period - 1) / period;
}

static uint64_t cores_of_group(const char *folder)
{
    return cores_of_quota(read_number(folder, "cpu.max", ""), read_number(folder, "cpu.max", " "));
}

static uint64_t cores_of_old_group(const char *folder)
{
    return cores_of_quota(read_number(folder, "cpu.cfs_quota_us", ""),
                          read_number(folder, "cpu.cfs_period_us", ""));
}

static uint64_t least_of(const uint64_t *values, size_t count)
{
    uint64_t least = UNLIMITED;
    for (size_t i = 0; i < count; i++)
        least = HS_MIN(least, values[i]);
    return least;
}

unsigned hs_usable_cores(void)
{
    cpu_set_t allowed;
    const uint64_t limits[] = {
        sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : CPU_SETSIZE,
        least_of_groups("", cores_of_group),
        least_of_groups("cpu", cores_of_old_group),
    };
    uint64_t cores = least_of(limits, HS_COUNT(limits));
    return (unsigned)HS_MAX(cores, 1);
}

static uint64_t room_under(uint64_t limit, uint64_t used)
{
    return limit == UNLIMITED || used == UNLIMITED ? limit : limit - HS_MIN(used, limit);
}

/* A group's cached files do not count: the kernel drops them to make room. */
static uint64_t memory_of_group(const char *folder)
{
    const uint64_t limits[] = {read_number(folder, "memory.max", ""), read_number(folder, "memory.high", "")};
    return room_under(least_of(limits, HS_COUNT(limits)), read_number(folder, "memory.stat", "anon "));
}

static uint64_t memory_of_old_group(const char *folder)
{
    return room_under(read_number(folder, "memory.limit_in_bytes", ""),
                      read_number(folder, "memory.stat", "total_rss "));
}

static uint64_t read_kibibytes(const char *folder, const char *name, const char *key)
{
    uint64_t number = read_number(folder, name, key);
    return number == UNLIMITED ? UNLIMITED : number << 10;
}

uint64_t hs_usable_memory(void)
{
    struct rlimit data;
    bool has_limit = getrlimit(RLIMIT_DATA, &data) == 0 && data.rlim_cur != RLIM_INFINITY;
    const uint64_t limits[] = {
        read_kibibytes("/proc", "meminfo", "MemAvailable:"),
        has_limit ? room_under(data.rlim_cur, read_kibibytes("/proc/self", "status", "VmData:")) : UNLIMITED,
        least_of_groups("", memory_of_group),
        least_of_groups("memory", memory_of_old_group),
    };
    return least_of(limits, HS_COUNT(limits));
}
