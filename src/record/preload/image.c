#include "record/preload/image.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void *at(uintptr_t address)
{
    return (void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

static void take_entry(struct image *image, const Elf64_Dyn *entry)
{
    /* The loader adds the base in place, unless the section is read-only. */
    void *table = at(entry->d_un.d_ptr + (entry->d_un.d_ptr < image->base ? image->base : 0));
    switch (entry->d_tag) {
    case DT_SYMTAB:
        image->symbols = table;
        break;
    case DT_STRTAB:
        image->names = table;
        break;
    case DT_GNU_HASH:
        image->gnu_hash = table;
        break;
    case DT_HASH:
        image->hash = table;
        break;
    case DT_RELA:
    case DT_JMPREL:
        image->relocations[entry->d_tag == DT_JMPREL].at = table;
        break;
    case DT_RELASZ:
    case DT_PLTRELSZ:
        image->relocations[entry->d_tag == DT_PLTRELSZ].count = entry->d_un.d_val / sizeof(Elf64_Rela);
        break;
    default:
        break;
    }
}

struct image image_of(const struct dl_phdr_info *info)
{
    struct image image = {info->dlpi_addr, info->dlpi_name, info->dlpi_phdr, info->dlpi_phnum};
    for (size_t i = 0; i < image.segment_count; i++) {
        if (image.segments[i].p_type != PT_DYNAMIC)
            continue;
        for (const Elf64_Dyn *entry = at(image.base + image.segments[i].p_vaddr); entry->d_tag; entry++)
            take_entry(&image, entry);
    }
    return image;
}

static const Elf64_Phdr *segment_holding(const struct image *image, uint32_t type, uintptr_t address)
{
    for (size_t i = 0; i < image->segment_count; i++) {
        const Elf64_Phdr *segment = &image->segments[i];
        if (segment->p_type == type && address - image->base - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return NULL;
}

bool image_holds(const struct image *image, uintptr_t address)
{
    return segment_holding(image, PT_LOAD, address) != NULL;
}

struct symbol_range {
    uint32_t first, end;
};

/* The symbols that may have this name. A GNU hash table has them side by side, and marks the last. */
static struct symbol_range candidates(const struct image *image, const char *name)
{
    const uint32_t *table = image->gnu_hash;
    if (!table)
        return (struct symbol_range){0, image->hash ? image->hash[1] : 0};
    uint32_t bucket_count = table[0];
    uint32_t first_hashed = table[1];
    const uint32_t *buckets =
        table + 4 + 2 * (size_t)table[2]; /* Past the header and a filter of 64-bit words. */
    uint32_t hash = 5381;
    for (; *name; name++)
        hash = hash * 33 + (unsigned char)*name;
    uint32_t first = bucket_count ? buckets[hash % bucket_count] : 0;
    if (!first)
        return (struct symbol_range){0};
    uint32_t last = first;
    while (!(buckets[bucket_count + last - first_hashed] & 1))
        last++;
    return (struct symbol_range){first, last + 1};
}

/* Takes the next definition out of `range`. There is one for each version of a function. */
static Elf64_Sym *next_definition(const struct image *image, const char *name, struct symbol_range *range)
{
    while (range->first < range->end) {
        Elf64_Sym *symbol = &image->symbols[range->first++];
        if (symbol->st_shndx != SHN_UNDEF && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
            strcmp(image->names + symbol->st_name, name) == 0)
            return symbol;
    }
    return NULL;
}

uintptr_t image_function(const struct image *image, const char *name)
{
    struct symbol_range range = candidates(image, name);
    const Elf64_Sym *symbol = next_definition(image, name, &range);
    return symbol ? image->base + symbol->st_value : 0;
}

void image_redirect(const struct image *image, const char *name, uintptr_t target)
{
    struct symbol_range range = candidates(image, name);
    for (Elf64_Sym *symbol; (symbol = next_definition(image, name, &range));)
        symbol->st_value = target - image->base;
}

bool image_set_writable(const struct image *image, const void *address, bool is_writable)
{
    const Elf64_Phdr *sealed = segment_holding(image, PT_GNU_RELRO, (uintptr_t)address);
    const Elf64_Phdr *segment = sealed ? sealed : segment_holding(image, PT_LOAD, (uintptr_t)address);
    if (!segment || (!sealed && (segment->p_flags & PF_W)))
        return segment != NULL;
    uintptr_t page_mask = (uintptr_t)getpagesize() - 1;
    uintptr_t start = (image->base + segment->p_vaddr) & ~page_mask;
    /* The loader seals only whole pages. */
    uintptr_t end =
        (image->base + segment->p_vaddr + segment->p_memsz + (sealed ? 0 : page_mask)) & ~page_mask;
    int protection = PROT_READ | (segment->p_flags & PF_X ? PROT_EXEC : 0) | (is_writable ? PROT_WRITE : 0);
    return mprotect(at(start), end - start, protection) == 0;
}
