#include "host/inputs.h"

#include "host/memory.h"

#include <dirent.h>
#include <stdlib.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACL_ATTRIBUTE "system.posix_acl_access"

/* Who can reach something, besides this user. */
struct audience {
    enum { EVERYONE, ONE_GROUP, NO_ONE } reach;
    gid_t group;
};

struct input {
    struct input *next;
    struct stat status;
};

static struct input *inputs;
static struct audience files_audience, folders_audience;

static struct audience common_audience(struct audience a, struct audience b)
{
    if (a.reach == ONE_GROUP && b.reach == ONE_GROUP && a.group != b.group)
        return (struct audience){NO_ONE};
    return a.reach > b.reach ? a : b;
}

/* `right` is S_IROTH or S_IXOTH. With an access list, the group's bits only bound what the list gives. */
static struct audience audience_of(const char *path, const struct stat *status, mode_t right)
{
    enum { GROUP_SHIFT = 3 };
    if (!(status->st_mode & right << GROUP_SHIFT))
        return (struct audience){NO_ONE};
    if (status->st_mode & right)
        return (struct audience){EVERYONE};
    return (struct audience){getxattr(path, ACL_ATTRIBUTE, NULL, 0) > 0 ? NO_ONE : ONE_GROUP, status->st_gid};
}

/* Who can pass through all the folders on the way to `path`, and `path` itself if it is one. */
static struct audience audience_of_way(const char *path)
{
    struct audience audience = {EVERYONE};
    char *way = realpath(path, NULL);
    for (char *slash; way && (slash = strrchr(way, '/')); *slash = '\0') {
        struct stat status;
        if (stat(way, &status) == 0 && S_ISDIR(status.st_mode))
            audience = common_audience(audience, audience_of(way, &status, S_IXOTH));
    }
    free(way);
    return audience;
}

bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

bool inputs_include(const struct stat *file)
{
    for (const struct input *input = inputs; input; input = input->next) {
        if (is_same_file(&input->status, file))
            return true;
    }
    return false;
}

void inputs_note_private(void)
{
    files_audience = (struct audience){NO_ONE};
}

void inputs_note(const char *path)
{
    bool is_stdin = strcmp(path, "-") == 0;
    path = is_stdin ? "/dev/stdin" : path;
    struct stat status;
    if ((is_stdin ? fstat(STDIN_FILENO, &status) : stat(path, &status)) != 0 || S_ISDIR(status.st_mode))
        return;
    bool is_pipe = S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode);
    files_audience = common_audience(files_audience, is_pipe ? (struct audience){NO_ONE}
                                                             : audience_of(path, &status, S_IROTH));
    folders_audience = common_audience(folders_audience, audience_of_way(path));
    if (!S_ISREG(status.st_mode))
        return;
    struct input *input = allocated(malloc(sizeof *input));
    *input = (struct input){inputs, status};
    inputs = input;
}

void inputs_note_trace(const char *path)
{
    DIR *folder = strcmp(path, "-") == 0 ? NULL : opendir(path);
    if (!folder) {
        inputs_note(path);
        return;
    }
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct hs_buffer file = formatted("%s/%s", path, entry->d_name);
        if (entry->d_name[0] != '.')
            inputs_note(hs_buffer_string(&file));
        free_buffer(&file);
    }
    closedir(folder);
}

/* An input is also kept private by its folders. That asks nothing of an output whose own are as tight. */
static struct audience audience_in(const char *folder)
{
    struct audience there = audience_of_way(folder);
    bool is_as_tight = common_audience(there, folders_audience).reach == there.reach;
    return is_as_tight ? files_audience : common_audience(files_audience, folders_audience);
}

mode_t inputs_limit_mode(mode_t mode, int fd, const char *folder)
{
    struct audience audience = audience_in(folder);
    if (audience.reach == EVERYONE)
        return mode;
    struct stat status;
    bool keeps_group = audience.reach == ONE_GROUP && fstat(fd, &status) == 0 &&
                       status.st_gid == audience.group && fgetxattr(fd, ACL_ATTRIBUTE, NULL, 0) <= 0;
    return mode & ~(mode_t)(keeps_group ? S_IRWXO : S_IRWXG | S_IRWXO);
}

void inputs_limit_umask(void)
{
    if (audience_in(".").reach != EVERYONE)
        umask(S_IRWXG | S_IRWXO);
}
