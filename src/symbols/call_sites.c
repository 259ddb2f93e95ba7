#include "symbols/call_sites.h"

#include <elf.h>
#include <string.h>

#include "base/file.h"

enum { LONGEST_CALL = 7 }; /* Without its prefixes. */

uint16_t hs_elf_machine(int fd)
{
    uint8_t start[offsetof(Elf64_Ehdr, e_machine) + 2];
    if (hs_read_at(fd, 0, start, sizeof start) != 0 || memcmp(start, ELFMAG, SELFMAG) != 0)
        return EM_NONE;
    const uint8_t *machine = start + offsetof(Elf64_Ehdr, e_machine);
    bool is_big_endian = start[EI_DATA] == ELFDATA2MSB;
    return (uint16_t)(machine[is_big_endian] | machine[!is_big_endian] << 8);
}

/* The size of FF /2, by its ModRM byte and the SIB byte that may follow. */
static size_t indirect_call_size(uint8_t modrm, uint8_t sib)
{
    unsigned mode = modrm >> 6;
    bool has_sib = mode != 3 && (modrm & 7) == 4;
    bool has_no_base = mode == 0 && ((has_sib ? sib : modrm) & 7) == 5;
    return 2U + has_sib + (mode == 1 ? 1U : mode == 2 || has_no_base ? 4U : 0U);
}

static bool ends_in_x86_call(const uint8_t *end)
{
    for (size_t size = 2; size <= LONGEST_CALL; size++) {
        const uint8_t *code = end - size;
        if (code[0] == 0xff && (code[1] >> 3 & 7) == 2 &&
            indirect_call_size(code[1], size > 2 ? code[2] : 0) == size)
            return true;
    }
    return end[-5] == 0xe8;
}

/* BL, or BLR with or without pointer authentication. */
static bool ends_in_arm64_call(const uint8_t *end)
{
    return (end[-1] & 0xfc) == 0x94 || ((end[-1] & 0xfe) == 0xd6 && end[-2] == 0x3f);
}

bool hs_follows_call(int fd, uint16_t machine, uint64_t offset)
{
    uint8_t code[LONGEST_CALL];
    if (offset < sizeof code || offset > INT64_MAX ||
        hs_read_at(fd, offset - sizeof code, code, sizeof code) != 0)
        return false;
    if (machine == EM_X86_64 || machine == EM_386)
        return ends_in_x86_call(code + sizeof code);
    return machine != EM_AARCH64 || ends_in_arm64_call(code + sizeof code);
}
