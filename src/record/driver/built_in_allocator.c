#include "record/driver/built_in_allocator.h"

#include "base/bytes.h"
#include "host/memory.h"

#include <elf.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_section_header(int fd, const Elf64_Ehdr *header, uint64_t index, Elf64_Shdr *section)
{
    return pread(fd, section, sizeof *section, (off_t)(header->e_shoff + index * sizeof *section)) ==
           sizeof *section;
}

static bool find_symbol_names(int fd, Elf64_Shdr *names)
{
    Elf64_Ehdr header;
    struct stat status;
    if (fstat(fd, &status) != 0 || pread(fd, &header, sizeof header, 0) != sizeof header)
        return false;
    Elf64_Shdr section;
    for (uint64_t i = header.e_shnum; i-- && read_section_header(fd, &header, i, &section);) {
        if (section.sh_type == SHT_SYMTAB)
            return read_section_header(fd, &header, section.sh_link, names) &&
                   names->sh_size <= (uint64_t)status.st_size;
    }
    return false;
}

static bool has_name(struct hs_bytes names, const char *name)
{
    char ended[64] = "";
    size_t size = (size_t)(stpcpy(ended + 1, name) - ended) + 1;
    return memmem(names.data, names.size, ended, size) != NULL;
}

/* Rust's and Redis's jemalloc, Go's runtime, and Rust's mimalloc. Python holds a mimalloc too, and leaves it
 * idle.
 */
static bool names_allocator(struct hs_bytes names)
{
    return has_name(names, "_rjem_malloc") || has_name(names, "_rjem_mallocx") ||
           has_name(names, "je_malloc") || has_name(names, "runtime.mallocgc") ||
           (has_name(names, "mi_malloc_aligned") && has_name(names, "rust_eh_personality"));
}

bool has_built_in_allocator(const char *program)
{
    int fd = open(program, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    Elf64_Shdr section;
    bool is_found = false;
    if (find_symbol_names(fd, &section)) {
        char *names = allocated(malloc(section.sh_size + 1));
        ssize_t size = pread(fd, names, section.sh_size, (off_t)section.sh_offset);
        is_found = size > 0 && names_allocator(hs_bytes_at(names, (size_t)size));
        free(names);
    }
    close(fd);
    return is_found;
}
