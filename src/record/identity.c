#include "record/identity.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATH_SIZE = 64, STAT_SIZE = 512, STATUS_HEAD_SIZE = 2048, PARENT_FIELD = 4, BIRTH_FIELD = 22 };

uint32_t process_read(const char *process, const char *file, char *text, size_t size)
{
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s/%s", process, file);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return 0;
    ssize_t count = read(fd, text, size);
    close(fd);
    return (uint32_t)HS_MAX(count, 0);
}

uint64_t process_namespace(const char *process)
{
    char path[PATH_SIZE];
    snprintf(path, sizeof path, "%s/ns/pid", process);
    struct stat status;
    return stat(path, &status) == 0 ? status.st_ino : 0;
}

/* Fields count from 1. The second is a name in brackets, which may hold anything. */
static uint64_t stat_field(const char *process, int number)
{
    char text[STAT_SIZE] = "";
    process_read(process, "stat", text, sizeof text - 1);
    const char *field = strrchr(text, ')');
    for (int i = 2; field && i < number; i++)
        field = strchr(field + 1, ' ');
    return field ? strtoull(field, NULL, 10) : 0;
}

uint64_t process_birth(const char *process)
{
    return stat_field(process, BIRTH_FIELD);
}

int process_parent(const char *process)
{
    return (int)stat_field(process, PARENT_FIELD);
}

int process_inner_pid(const char *process)
{
    char text[STATUS_HEAD_SIZE] = "";
    process_read(process, "status", text, sizeof text - 1);
    const char *line = strstr(text, "\nNSpid:");
    const char *last = line ? memrchr(line, '\t', 1 + strcspn(line + 1, "\n")) : NULL;
    return last ? (int)strtol(last, NULL, 10) : 0;
}
