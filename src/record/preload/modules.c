#include "record/preload/modules.h"

#include "record/preload/binaries.h"
#include "record/preload/bindings.h"
#include "record/preload/gaps.h"
#include "record/preload/ledger.h"
#include "record/preload/next.h"
#include "record/preload/recorder.h"
#include "record/preload/table.h"

#include <gnu/libc-version.h>
#include <limits.h>
#include <sys/auxv.h>

struct module {
    struct extent pages;
    uint64_t identity;  /* Tells it from another file loaded in the same place. */
    uint64_t last_seen; /* The loader's count of changes at the time. */
};

struct extent module_roles[MODULE_ROLES];

static struct module *modules;
static size_t module_count, module_capacity;
static _Atomic uint64_t known_changes;
static uint64_t layout;
static atomic_int listing_threads;
static bool loader_is_stuck;
static const char *recorder_path = "";

const char *modules_recorder_path(void)
{
    return recorder_path;
}

const char *modules_program_name(void)
{
    const char *name = (const char *)getauxval(AT_EXECFN); /* NOLINT(performance-no-int-to-ptr) */
    return name && *name ? name : "a program";
}

uint64_t modules_layout(void)
{
    return layout;
}

static void read_build_id(const char *notes, const ElfW(Phdr) * segment, struct module_record *record)
{
    size_t padding = segment->p_align == 8 ? 7 : 3;
    for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment->p_filesz;) {
        const ElfW(Nhdr) *note = (const ElfW(Nhdr) *)(notes + at);
        size_t value = (at + sizeof *note + note->n_namesz + padding) & ~padding;
        if (value + note->n_descsz > segment->p_filesz)
            return;
        if (note->n_type == NT_GNU_BUILD_ID && note->n_descsz <= LONGEST_BUILD_ID &&
            hs_equal(hs_bytes_at(note + 1, note->n_namesz), hs_bytes_at("GNU", sizeof "GNU"))) {
            record->build_id_size = note->n_descsz;
            memcpy(record->build_id, notes + value, note->n_descsz);
        }
        at = (value + note->n_descsz + padding) & ~padding;
    }
}

/* Returns all the pages that the file takes. */
static struct extent describe(const struct dl_phdr_info *info, struct module_record *record)
{
    uintptr_t page_mask = (uintptr_t)getpagesize() - 1;
    struct extent pages = {UINTPTR_MAX, 0};
    *record = (struct module_record){.base = info->dlpi_addr, .is_program = !*info->dlpi_name};
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
         segment++) {
        uintptr_t address = info->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_NOTE)
            read_build_id((const char *)address, segment, record); /* NOLINT(performance-no-int-to-ptr) */
        if (segment->p_type != PT_LOAD)
            continue;
        pages.start = HS_MIN(pages.start, address & ~page_mask);
        pages.end = (address + segment->p_memsz + page_mask) & ~page_mask;
        if (segment->p_flags & PF_X) {
            if (!record->end) {
                record->start = address & ~page_mask;
                record->file_offset = segment->p_offset & ~page_mask;
            }
            record->end = pages.end;
        }
    }
    return pages;
}

static void note_role(const struct dl_phdr_info *info, struct extent pages)
{
    if (extent_holds(pages, (uintptr_t)&modules))
        module_roles[MODULE_RECORDER] = pages;
    else if (extent_holds(pages, (uintptr_t)gnu_get_libc_version()))
        module_roles[MODULE_LIBC] = pages;
    else if (info->dlpi_addr == _r_debug.r_ldbase)
        module_roles[MODULE_LOADER] = pages;
    else if (extent_holds(pages, (uintptr_t)next.malloc))
        module_roles[MODULE_ALLOCATOR] = pages;
}

/* The loader's lock protects the result. */
static const char *absolute_path(const char *name)
{
    static char path[PATH_MAX];
    return *name != '/' && realpath(*name ? name : "/proc/self/exe", path) ? path : name;
}

/* Returns whether the module was known. */
static bool mark_seen(struct module seen)
{
    recorder_lock();
    size_t i = 0;
    while (i < module_count &&
           (modules[i].pages.start != seen.pages.start || modules[i].identity != seen.identity))
        i++;
    bool is_known = i < module_count;
    if (is_known || map_reserve(&modules, &module_capacity, module_count, sizeof *modules)) {
        modules[i] = seen;
        module_count += !is_known;
    }
    recorder_unlock();
    return is_known;
}

static int visit(struct dl_phdr_info *info, size_t size, void *changes)
{
    (void)size;
    struct module module = {.last_seen = info->dlpi_adds + info->dlpi_subs};
    if (module.last_seen == known_changes)
        return 1;
    *(uint64_t *)changes = module.last_seen;
    struct module_record record;
    module.pages = describe(info, &record);
    memcpy(&module.identity, record.build_id, sizeof module.identity);
    for (const char *letter = info->dlpi_name; *letter; letter++)
        module.identity = module.identity * 31 + (unsigned char)*letter;
    if (!record.end || mark_seen(module))
        return 0;
    note_role(info, module.pages);
    if (module_holds(MODULE_RECORDER, module.pages.start))
        recorder_path = info->dlpi_name;
    if (recorder_phase == PHASE_ON)
        bindings_check_late_library(info);
    const char *path = absolute_path(info->dlpi_name);
    record.identity = binary_keep(path);
    recorder_lock();
    ledger_add(RECORD_MODULE, hs_bytes_at(&record, sizeof record), hs_text(path));
    recorder_unlock();
    return 0;
}

/* libunwind remembers how to step out of each address, and has no call that makes it forget. So the addresses
 * of an unloaded module are kept from being used again, which costs no memory. */
static void retire(struct extent pages)
{
    void *start = (void *)pages.start; /* NOLINT(performance-no-int-to-ptr) */
    size_t size = pages.end - pages.start;
    void *held = next.mmap(start, size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0);
    if (held == start)
        return;
    if (held != MAP_FAILED)
        next.munmap(held, size);
    layout++;
}

/* The loader lists only the caller's namespace. It raises this version when it makes another. */
static void check_link_namespaces(void)
{
    static atomic_bool is_noted;
    if (_r_debug.r_version > 1 && !atomic_exchange(&is_noted, true))
        gap_note(GAP_LINK_NAMESPACE, modules_program_name());
}

void modules_update(void)
{
    if (loader_is_stuck)
        return;
    uint64_t changes = 0;
    recorder_delay_forks();
    next.dl_iterate_phdr(visit, &changes);
    recorder_allow_forks();
    check_link_namespaces();
    if (!changes)
        return;
    recorder_lock();
    for (size_t i = module_count; i--;) {
        if (modules[i].last_seen < changes) {
            retire(modules[i].pages);
            modules[i] = modules[--module_count];
        }
    }
    known_changes = HS_MAX(known_changes, changes);
    recorder_unlock();
}

void modules_catch_up(void)
{
    if (recorder_enter()) {
        modules_update();
        recorder_leave();
    }
}

EXPORTED int dlclose(void *handle)
{
    next_find();
    if (recorder_enter()) {
        modules_update();
        bindings_check_deep_libraries();
        recorder_leave();
    }
    int result = next.dlclose(handle);
    modules_catch_up();
    return result;
}

EXPORTED int dl_iterate_phdr(int (*callback)(struct dl_phdr_info *, size_t, void *), void *data)
{
    next_find();
    listing_threads++;
    int result = next.dl_iterate_phdr(callback, data);
    listing_threads--;
    return result;
}

void modules_check_loader(bool was_unwinding)
{
    loader_is_stuck |= was_unwinding || listing_threads > 0 || _r_debug.r_state != RT_CONSISTENT;
}

bool modules_can_be_listed(void)
{
    return !loader_is_stuck;
}
