/* The tables by which the dynamic loader binds a loaded ELF file to others, and the means to change them. */
#ifndef RECORD_PRELOAD_IMAGE_H
#define RECORD_PRELOAD_IMAGE_H

#include "base/common.h"

#include <link.h>

struct relocations {
    const Elf64_Rela *at;
    size_t count;
};

/* All zeros is an image without symbols. */
struct image {
    uintptr_t base;
    const char *path;
    const Elf64_Phdr *segments;
    size_t segment_count;
    Elf64_Sym *symbols;
    const char *names;
    const uint32_t *gnu_hash, *hash;
    struct relocations relocations[2]; /* Of data, and of calls. */
};

struct image image_of(const struct dl_phdr_info *info);
bool image_holds(const struct image *image, uintptr_t address);

/* The address of a function that the image exports, or 0. */
uintptr_t image_function(const struct image *image, const char *name);

/* Makes the part of the image that holds `address` writable, or as it was again. No other thread may be doing
 * the same. */
bool image_set_writable(const struct image *image, const void *address, bool is_writable);

/* From now on the loader finds `target` where it would have found this function. The symbols must be
 * writable. */
void image_redirect(const struct image *image, const char *name, uintptr_t target);

#endif
