#include "record/driver/ledger_view.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

bool ledger_view_open(struct ledger_view *view, int folder, const char *name)
{
    int fd = openat(folder, name, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    struct stat status;
    uint32_t used = 0;
    void *pages = MAP_FAILED;
    if (pread(fd, &used, sizeof used, offsetof(struct ledger_header, used)) == sizeof used &&
        used >= sizeof *view->header && fstat(fd, &status) == 0 && used <= status.st_size)
        pages = mmap(NULL, used, PROT_READ, MAP_SHARED, fd, 0);
    close(fd);
    *view = (struct ledger_view){pages, used};
    return pages != MAP_FAILED;
}

void ledger_view_close(struct ledger_view *view)
{
    munmap((void *)view->header, view->size);
}

static struct hs_bytes read_record(const struct ledger_view *view, uint32_t offset, enum record_type *type)
{
    if (offset < sizeof *view->header || offset % 8 || offset > view->size - sizeof(struct record))
        return HS_ABSENT;
    const struct record *place = (const struct record *)((const char *)view->header + offset);
    struct record record = *place;
    *type = record.type;
    return record_span(record.size) <= view->size - offset ? hs_bytes_at(place + 1, record.size) : HS_ABSENT;
}

bool ledger_view_step(const struct ledger_view *view, uint32_t *offset, enum record_type *type)
{
    struct hs_bytes body = read_record(view, *offset, type);
    if (body.data)
        *offset += record_span(body.size);
    return body.data != NULL;
}

struct hs_bytes ledger_view_body(const struct ledger_view *view, uint32_t offset, enum record_type type,
                                 size_t least_size)
{
    enum record_type found = RECORD_VOID;
    struct hs_bytes body = read_record(view, offset, &found);
    return found == type && body.size >= least_size ? body : HS_ABSENT;
}
