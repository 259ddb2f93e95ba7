#include "symbols/elf_file.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

struct elf_file hs_elf_file_open(const struct hs_resolver *resolver, const char *path)
{
    /* The path may come from a trace, and opening a device or a pipe has effects. */
    struct stat status;
    bool is_regular = stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > EI_NIDENT;
    struct elf_file file = {.fd = is_regular ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1};
    if (file.fd >= 0)
        file.elf = resolver->call.elf_begin(file.fd, ELF_C_READ_MMAP, NULL);
    return file;
}

void hs_elf_file_close(const struct hs_resolver *resolver, struct elf_file file)
{
    resolver->call.elf_end(file.elf);
    if (file.fd >= 0)
        close(file.fd);
}

static enum symbol_table symbols_in(const GElf_Shdr *section)
{
    if (section->sh_type == SHT_SYMTAB)
        return ALL_SYMBOLS;
    return section->sh_type == SHT_DYNSYM ? EXPORTED_SYMBOLS : NO_SYMBOLS;
}

static void describe_sections(const struct libdw *call, Elf *elf, struct elf_facts *facts)
{
    size_t names = 0;
    call->elf_getshdrstrndx(elf, &names);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = call->elf_nextscn(elf, section));) {
        if (!call->gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS)
            continue;
        struct hs_bytes name = hs_text(call->elf_strptr(elf, names, header.sh_name));
        facts->has_dwarf |= hs_equal(name, hs_text(".debug_info")) || hs_equal(name, hs_text(".zdebug_info"));
        facts->has_code |= (header.sh_flags & SHF_EXECINSTR) != 0;
        facts->symbols = HS_MAX(facts->symbols, symbols_in(&header));
    }
}

/* Gives NULL for no bytes. */
static hs_status keep(struct hs_pool *pool, struct hs_strings *strings, struct hs_bytes bytes,
                      const char **text)
{
    hs_string id = 0;
    if (bytes.size)
        HS_TRY(hs_strings_add(pool, strings, bytes, &id));
    *text = (const char *)hs_strings_get(strings, id).data;
    return HS_OK;
}

static hs_status describe(struct hs_resolver *resolver, Elf *elf, const char *path, struct hs_pool *pool,
                          struct hs_strings *strings, struct elf_facts *facts)
{
    const struct libdw *call = &resolver->call;
    GElf_Ehdr header;
    if (!call->gelf_getehdr(elf, &header) || header.e_type == ET_CORE)
        return HS_OK;
    const void *id = NULL;
    ssize_t id_size = call->dwelf_elf_gnu_build_id(elf, &id);
    if (id_size <= 0 && header.e_type == ET_REL) /* An object file. */
        return HS_OK;
    hs_buffer_add_hex(hs_buffer_reset(&resolver->text), hs_bytes_at(id, (size_t)HS_MAX(id_size, 0)));
    HS_TRY(resolver->text.status);
    HS_TRY(keep(pool, strings, hs_buffer_bytes(&resolver->text), &facts->build_id));

    GElf_Word checksum;
    HS_TRY(keep(pool, strings, hs_text(call->dwelf_elf_gnu_debuglink(elf, &checksum)), &facts->debug_link));
    describe_sections(call, elf, facts);
    GElf_Phdr segment;
    for (int i = 0; facts->code.p_type != PT_LOAD && call->gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
            facts->code = segment;
    }
    return keep(pool, strings, hs_text(path), &facts->path);
}

hs_status hs_elf_file_describe(struct hs_resolver *resolver, const char *path, struct hs_pool *pool,
                               struct hs_strings *strings, struct elf_facts *facts)
{
    *facts = (struct elf_facts){0};
    struct elf_file file = hs_elf_file_open(resolver, path);
    hs_status status = file.elf ? describe(resolver, file.elf, path, pool, strings, facts) : HS_OK;
    hs_elf_file_close(resolver, file);
    return status;
}

/* Of several names for one function, such as __libc_malloc and malloc, people know the plainest. */
static bool is_plainer(const char *name, const char *other)
{
    return !other || strspn(name, "_") < strspn(other, "_");
}

static hs_status read_symbols(struct hs_resolver *resolver, Elf *elf, Elf_Scn *section, size_t names)
{
    const struct libdw *call = &resolver->call;
    GElf_Ehdr header;
    bool marks_thumb_code = call->gelf_getehdr(elf, &header) && header.e_machine == EM_ARM;
    Elf_Data *table = call->elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; call->gelf_getsym(table, i, &symbol); i++) {
        int type = GELF_ST_TYPE(symbol.st_info);
        if ((type != STT_FUNC && type != STT_GNU_IFUNC) || symbol.st_shndx == SHN_UNDEF)
            continue;
        uint64_t start = marks_thumb_code ? symbol.st_value & ~(uint64_t)1 : symbol.st_value;
        struct hs_range inside = hs_resolver_within(resolver, start, start + symbol.st_size);
        for (uint32_t at = inside.begin; at < inside.end; at++) {
            hs_string *current = &resolver->addresses.at[at].symbol;
            const char *name = call->elf_strptr(elf, names, symbol.st_name);
            if (name && *name && is_plainer(name, hs_resolver_text(resolver, *current)))
                HS_TRY(hs_resolver_intern(resolver, hs_before(hs_text(name), "@"),
                                          current)); /* A version follows. */
        }
    }
    return HS_OK;
}

hs_status hs_elf_file_name_addresses(struct hs_resolver *resolver, const struct elf_facts *facts)
{
    const struct libdw *call = &resolver->call;
    struct elf_file file = hs_elf_file_open(resolver, facts->path);
    hs_status status = HS_OK;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; status == HS_OK && (section = call->elf_nextscn(file.elf, section));) {
        if (call->gelf_getshdr(section, &header) && facts->symbols && symbols_in(&header) == facts->symbols)
            status = read_symbols(resolver, file.elf, section, header.sh_link);
    }
    hs_elf_file_close(resolver, file);
    return status;
}
