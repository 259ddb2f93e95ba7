/* A preloaded function is missed in two ways. A library that is loaded with RTLD_DEEPBIND, or dlsym on a
 * handle, looks in libc first. And an allocator has more functions than the recorder may export
 * (extensions.h).
 *
 * Both are met by changing the symbols of libc and the allocator, in memory, to name the recorder's
 * functions. That holds for all that is bound later, even by a constructor. What is bound already is bound
 * again. */
#include "record/preload/bindings.h"

#include "base/bytes.h"
#include "record/preload/extensions.h"
#include "record/preload/gaps.h"
#include "record/preload/image.h"
#include "record/preload/modules.h"
#include "record/preload/next.h"
#include "record/preload/recorder.h"

static const char *const malloc_family[] = {
    "malloc",         "calloc", "realloc", "reallocarray",       "free", "memalign", "aligned_alloc",
    "posix_memalign", "valloc", "pvalloc", "malloc_usable_size", NULL};
static const char *const system_calls[] = {
    "mmap",         "mmap64", "mremap", "munmap", "execve",  "execv",    "execvp",
    "execvpe",      "execl",  "execle", "execlp", "fexecve", "execveat", "posix_spawn",
    "posix_spawnp", "system", "popen",  "daemon", "_exit",   "_Exit",    NULL};

static struct image recorder, libc, allocator;
static bool has_malloc_family; /* No library can reach libc's without the recorder. */
static atomic_uint samples_since_load;

/* Not a mere wrapper of malloc. */
static bool is_allocator(const struct image *image)
{
    return image_function(image, "mallocx") || image_function(image, "tc_malloc") ||
           (image_function(image, "malloc") && image_function(image, "_Znwm"));
}

static int find_images(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)size, (void)unused;
    struct image image = image_of(info);
    if (module_holds(MODULE_RECORDER, (uintptr_t)image.symbols))
        recorder = image;
    else if (module_holds(MODULE_LIBC, (uintptr_t)image.symbols))
        libc = image;
    else if (!*image.path || !is_allocator(&image))
        return 0;
    else if (!allocator.symbols)
        allocator = image;
    else
        gap_note(GAP_UNSEEN_ALLOCATOR, image.path);
    return 0;
}

/* A wrapper that comes between would ask libc for the function that it wraps, and be led back here.
 * Returns whether there is none. */
static bool redirect_unless_wrapped(const char *const *names, const struct image *other)
{
    bool are_all_redirected = true;
    for (; *names; names++) {
        uintptr_t following = image_function(&libc, *names) ? (uintptr_t)dlsym(RTLD_NEXT, *names) : 0;
        if (image_holds(&libc, following) || image_holds(other, following)) {
            image_redirect(&libc, *names, image_function(&recorder, *names));
            image_redirect(other, *names, image_function(&recorder, *names));
        } else if (following) {
            are_all_redirected = false;
        }
    }
    return are_all_redirected;
}

static void redirect_extensions(const struct image *image)
{
    for (const struct extension *extension = extensions; extension->name; extension++) {
        uintptr_t function = image_function(image, extension->name);
        if (function && extension->original)
            memcpy(extension->original, &function, sizeof function);
        image_redirect(image, extension->name, (uintptr_t)extension->stand_in);
    }
}

/* mimalloc's own calls have no stand-ins. */
static bool is_unseen_call(const char *name)
{
    struct hs_bytes text = hs_text(name);
    return hs_starts_with(text, "mi_") && (hs_contains(text, "alloc") || hs_contains(text, "new"));
}

static void *slot_of(const struct image *image, const Elf64_Rela *relocation)
{
    return (void *)(image->base + relocation->r_offset); /* NOLINT(performance-no-int-to-ptr) */
}

/* Returns false if the image calls the allocator in a way that stays unseen. */
static bool bind_again(const struct image *image, const Elf64_Rela *relocation)
{
    const Elf64_Sym *symbol = &image->symbols[ELF64_R_SYM(relocation->r_info)];
    const char *name = image->names + symbol->st_name;
    if (symbol->st_shndx == SHN_UNDEF && is_unseen_call(name))
        return !image_function(&allocator, name);
    void *slot = slot_of(image, relocation);
    uintptr_t bound;
    memcpy(&bound, slot, sizeof bound);
    const struct image *owner = image_holds(&allocator, bound) ? &allocator
                                : image_holds(&libc, bound)    ? &libc
                                                               : NULL;
    uintptr_t redirected = owner && owner != image ? image_function(owner, name) : 0;
    if (!image_holds(&recorder, redirected))
        return true;
    if (!image_set_writable(image, slot, true))
        return false;
    memcpy(slot, &redirected, sizeof redirected);
    return image_set_writable(image, slot, false);
}

/* Visits each relocation that names a symbol, and returns whether `visit` was true for all. */
static bool visit_bindings(const struct image *image, bool (*visit)(const struct image *, const Elf64_Rela *))
{
    bool are_all_true = true;
    for (size_t i = 0; i < HS_COUNT(image->relocations); i++) {
        struct relocations table = image->relocations[i];
        for (size_t j = 0; table.at && j < table.count; j++)
            if (ELF64_R_SYM(table.at[j].r_info))
                are_all_true &= visit(image, &table.at[j]);
    }
    return are_all_true;
}

static int bind_image_again(struct dl_phdr_info *info, size_t size, void *is_whole)
{
    (void)size;
    struct image image = image_of(info);
    *(bool *)is_whole &= visit_bindings(&image, bind_again);
    return 0;
}

bool bindings_take_over(void)
{
    next.dl_iterate_phdr(find_images, NULL);
    /* A library in front of the allocator may implement malloc by one of its extensions. */
    bool is_malloc_wrapped =
        !image_holds(&libc, (uintptr_t)next.malloc) && !image_holds(&allocator, (uintptr_t)next.malloc);
    if (allocator.symbols &&
        (is_malloc_wrapped || !image_set_writable(&allocator, allocator.symbols, true))) {
        gap_note(GAP_UNSEEN_ALLOCATOR, allocator.path);
        allocator = (struct image){0};
    }
    if (image_set_writable(&libc, libc.symbols, true)) {
        has_malloc_family = redirect_unless_wrapped(malloc_family, &allocator);
        redirect_unless_wrapped(system_calls, &(struct image){0});
        image_redirect(&libc, "free_sized", (uintptr_t)free);
        image_redirect(&libc, "free_aligned_sized", (uintptr_t)free);
        image_set_writable(&libc, libc.symbols, false);
    }
    if (allocator.symbols) {
        redirect_extensions(&allocator);
        image_set_writable(&allocator, allocator.symbols, false);
    }
    bool is_whole = true;
    if (allocator.symbols)
        next.dl_iterate_phdr(bind_image_again, &is_whole);
    if (!is_whole)
        gap_note(GAP_UNSEEN_ALLOCATOR, allocator.path);
    return has_malloc_family;
}

void bindings_check_late_library(const struct dl_phdr_info *info)
{
    struct image image = image_of(info);
    samples_since_load = 0;
    if (is_allocator(&image) || image_function(&image, "malloc"))
        gap_note(GAP_UNSEEN_ALLOCATOR, image.path);
}

/* A call that is bound lazily, and not yet, has never been made. */
static bool is_seen(const struct image *image, const Elf64_Rela *relocation)
{
    const Elf64_Sym *symbol = &image->symbols[ELF64_R_SYM(relocation->r_info)];
    uintptr_t bound;
    memcpy(&bound, slot_of(image, relocation), sizeof bound);
    if (symbol->st_shndx != SHN_UNDEF || image_holds(image, bound) ||
        (!module_holds(MODULE_LIBC, bound) && !module_holds(MODULE_ALLOCATOR, bound)))
        return true;
    const char *const *name = malloc_family;
    while (*name && strcmp(*name, image->names + symbol->st_name) != 0)
        name++;
    return !*name;
}

static int check_deep_binding(struct dl_phdr_info *info, size_t size, void *unused)
{
    (void)size, (void)unused;
    struct image image = image_of(info);
    if (visit_bindings(&image, is_seen))
        return 0;
    gap_note(GAP_DEEP_BINDING, image.path);
    return 1;
}

void bindings_check_deep_libraries(void)
{
    static atomic_bool is_noted;
    if (has_malloc_family || is_noted || !modules_can_be_listed())
        return;
    recorder_delay_forks();
    if (next.dl_iterate_phdr(check_deep_binding, NULL))
        is_noted = true;
    recorder_allow_forks();
}

void bindings_watch_deep_libraries(void)
{
    if (has_malloc_family)
        return;
    unsigned samples = ++samples_since_load;
    if ((samples & (samples - 1)) == 0)
        bindings_check_deep_libraries();
}
