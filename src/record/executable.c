#include "record/executable.h"

#include "base/bytes.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* As the kernel has them. */
enum { HEAD_SIZE = 256, MOST_INTERPRETERS = 5 };

/* The linker defines it. */
extern const Elf64_Ehdr own_header __asm__("__ehdr_start") __attribute__((visibility("hidden")));

int executable_find(const char *name, char path[PATH_MAX])
{
    bool is_path = strchr(name, '/');
    const char *folders = is_path ? "" : getenv("PATH");
    int error = ENOENT;
    for (folders = folders ? folders : "/bin:/usr/bin"; *name; folders++) {
        int size = (int)strcspn(folders, ":");
        struct stat status;
        if (snprintf(path, PATH_MAX, "%.*s%s%s", size, folders,
                     size      ? "/"
                     : is_path ? ""
                               : "./",
                     name) < PATH_MAX &&
            stat(path, &status) == 0) {
            if (S_ISREG(status.st_mode) && access(path, X_OK) == 0)
                return 0;
            error = EACCES;
        }
        folders += size;
        if (!*folders)
            break;
    }
    return error;
}

static enum gap_cause obstacle_in_elf(int fd, const Elf64_Ehdr *header)
{
    if (header->e_ident[EI_CLASS] != ELFCLASS64)
        return GAP_32_BIT;
    if (header->e_machine != own_header.e_machine)
        return GAP_OTHER_MACHINE;
    for (uint64_t i = 0; i < header->e_phnum; i++) {
        Elf64_Phdr segment;
        if (pread(fd, &segment, sizeof segment, (off_t)(header->e_phoff + i * sizeof segment)) !=
            sizeof segment)
            return GAP_NONE;
        if (segment.p_type == PT_INTERP) {
            char loader[HEAD_SIZE] = "";
            bool is_read = pread(fd, loader, sizeof loader - 1, (off_t)segment.p_offset) > 0;
            return is_read && strstr(loader, "/ld-musl") ? GAP_OTHER_LIBC : GAP_NONE;
        }
    }
    return GAP_STATIC;
}

/* The loader names no loader of its own, and still preloads. ldd runs it. */
static bool is_loader(const char *path)
{
    struct hs_bytes name = hs_after_last(hs_text(path), '/');
    return hs_starts_with(name, "ld-linux") || hs_starts_with(name, "ld.so") ||
           hs_starts_with(name, "ld64.so");
}

static enum gap_cause obstacle_in_rights(const char *path, const struct stat *status)
{
    if (((status->st_mode & S_ISUID) && status->st_uid != getuid()) ||
        ((status->st_mode & S_ISGID) && status->st_gid != getgid()))
        return GAP_SETUID;
    return getuid() != 0 && getxattr(path, "security.capability", NULL, 0) > 0 ? GAP_CAPABILITIES : GAP_NONE;
}

enum gap_cause executable_obstacle(const char *path)
{
    char interpreter[HEAD_SIZE];
    for (int depth = 0; depth <= MOST_INTERPRETERS; depth++) {
        struct stat status;
        if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || is_loader(path))
            break;
        union {
            Elf64_Ehdr elf;
            char text[HEAD_SIZE];
        } head = {.text = ""};
        int fd = open(path, O_RDONLY | O_CLOEXEC);
        bool is_elf = fd >= 0 && read(fd, &head, sizeof head - 1) > 0 && memcmp(&head, ELFMAG, SELFMAG) == 0;
        enum gap_cause cause = is_elf ? obstacle_in_elf(fd, &head.elf) : GAP_NONE;
        if (fd >= 0)
            close(fd);
        if (!hs_starts_with(hs_text(head.text), "#!"))
            return cause ? cause : obstacle_in_rights(path, &status);
        const char *start = head.text + 2 + strspn(head.text + 2, " \t");
        snprintf(interpreter, sizeof interpreter, "%.*s", (int)strcspn(start, " \t\n"), start);
        path = interpreter;
    }
    return GAP_NONE;
}
