/* The parts of elfutils that are used. None of them asks a debuginfod server or runs a program. */
#ifndef HS_SYMBOLS_LIBDW_H
#define HS_SYMBOLS_LIBDW_H

#include "base/shared_library.h"

#include <elfutils/libdw.h>
#include <elfutils/libdwelf.h>
#include <gelf.h>

/* libdw brings libelf with it. */
#define LIBDW_FUNCTIONS(X)                                                                                   \
    X(dwarf_attr)                                                                                            \
    X(dwarf_attr_integrate)                                                                                  \
    X(dwarf_begin_elf)                                                                                       \
    X(dwarf_child)                                                                                           \
    X(dwarf_cu_getdwarf)                                                                                     \
    X(dwarf_cu_info)                                                                                         \
    X(dwarf_end)                                                                                             \
    X(dwarf_filesrc)                                                                                         \
    X(dwarf_formstring)                                                                                      \
    X(dwarf_formudata)                                                                                       \
    X(dwarf_get_units)                                                                                       \
    X(dwarf_getalt)                                                                                          \
    X(dwarf_getsrc_die)                                                                                      \
    X(dwarf_getsrcfiles)                                                                                     \
    X(dwarf_lineno)                                                                                          \
    X(dwarf_linesrc)                                                                                         \
    X(dwarf_new_oom_handler)                                                                                 \
    X(dwarf_ranges)                                                                                          \
    X(dwarf_setalt)                                                                                          \
    X(dwarf_siblingof)                                                                                       \
    X(dwarf_tag)                                                                                             \
    X(dwelf_dwarf_gnu_debugaltlink)                                                                          \
    X(dwelf_elf_gnu_build_id)                                                                                \
    X(dwelf_elf_gnu_debuglink)                                                                               \
    X(elf_begin)                                                                                             \
    X(elf_end)                                                                                               \
    X(elf_getdata)                                                                                           \
    X(elf_getshdrstrndx)                                                                                     \
    X(elf_nextscn)                                                                                           \
    X(elf_strptr)                                                                                            \
    X(elf_version)                                                                                           \
    X(gelf_getehdr)                                                                                          \
    X(gelf_getphdr)                                                                                          \
    X(gelf_getshdr)                                                                                          \
    X(gelf_getsym)

HS_SHARED_LIBRARY(libdw, "libdw.so.1", LIBDW_FUNCTIONS)

#endif
