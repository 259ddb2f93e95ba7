#include "shell/command.h"

#include "host/console.h"

enum exit_code run_mode(const char *command, const struct mode *modes, const struct arguments *arguments)
{
    const char *word = arguments->operands[0];
    for (const struct mode *mode = modes; word && mode->name; mode++) {
        if (strcmp(mode->name, word) == 0)
            return mode->run(arguments);
    }
    struct hs_buffer choices = new_buffer();
    for (const struct mode *mode = modes; mode->name; mode++)
        hs_buffer_format(&choices, "%s%s", mode == modes ? "" : mode[1].name ? ", " : " or ", mode->name);
    if (word)
        hs_buffer_format(&choices, ", not '%s'", word);
    console_report("%s needs %s; see 'heapsql help %s'", command, hs_buffer_string(&choices), command);
    free_buffer(&choices);
    return EXIT_FAILED;
}

bool refuse_flags(const struct arguments *arguments, flag_list flags, const char *mode)
{
    const struct flag *given = flag_given_among(arguments, flags);
    if (given)
        console_report("--%s does not apply to %s", given->name, mode);
    return !given;
}
