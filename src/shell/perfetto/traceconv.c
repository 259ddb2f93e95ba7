#include "shell/perfetto/traceconv.h"

#include "base/bytes.h"
#include "shell/export.h"

#include <stdlib.h>

enum { MOST_WORDS = 3 };

/* Any other mode is a format of convert. */
static const struct {
    const char *mode;
    char *words[MOST_WORDS];
} translations[] = {
    {"symbolize", {"util", "symbolize"}},
    {"deobfuscate", {"util", "deobfuscate"}},
    {"decompress_packets", {"util", "decompress_packets"}},
    {"binary", {"util", "text_to_binary"}},
    {"java_heap_profile", {"convert", "profile", "--java-heap"}},
    {"bundle", {"bundle"}},
    {"help", {"help"}},
};

/* Flags may come before the mode. Only their values must not be taken for it. */
static char *find_mode(int argc, char **argv)
{
    flag_list lists[MOST_FLAG_LISTS + 2] = {bundle_command.flags[0]};
    memcpy(lists + 1, convert_command.flags, sizeof convert_command.flags);
    struct arguments start = arguments_parse(argc, argv, lists, 0);
    char *mode = start.operands[0];
    arguments_free(&start);
    return mode;
}

char **traceconv_translate(int *argc, char **argv)
{
    struct hs_bytes name = hs_after_last(hs_text(argv[0]), '/');
    char *mode = hs_equal(hs_before(name, "-"), hs_text("traceconv")) ? find_mode(*argc, argv) : NULL;
    if (!mode)
        return NULL;
    char *const *words = (char *const[MOST_WORDS]){"convert", mode};
    for (size_t i = 0; i < HS_COUNT(translations); i++) {
        if (strcmp(translations[i].mode, mode) == 0)
            words = translations[i].words;
    }
    char **translated = allocated(calloc((size_t)*argc + MOST_WORDS, sizeof *translated));
    int count = 0;
    translated[count++] = argv[0];
    for (size_t i = 0; i < MOST_WORDS && words[i]; i++)
        translated[count++] = words[i];
    for (int i = 1; i < *argc; i++) {
        if (argv[i] != mode)
            translated[count++] = argv[i];
    }
    *argc = count;
    return translated;
}
