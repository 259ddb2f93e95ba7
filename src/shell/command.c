#include "shell/command.h"

#include "host/console.h"

enum exit_code run_mode(const char *command, const struct mode *modes, const struct arguments *arguments)
{
    const char *word = arguments->operands[0];
    for (const struct mode *mode = modes; word && mode->name; mode++) {
        if (strcmp(mode->name, word) == 0)
            return mode->run(arguments);
    }
    struct buffer choices = {0};
    for (const struct mode *mode = modes; mode->name; mode++)
        buffer_printf(&choices, "%s%s", mode == modes ? "" : mode[1].name ? ", " : " or ", mode->name);
    if (word)
        buffer_printf(&choices, ", not '%s'", word);
    console_report("%s needs %s; see 'heapsql help %s'", command, buffer_string(&choices), command);
    buffer_free(&choices);
    return EXIT_FAILED;
}

bool refuse_flags(const struct arguments *arguments, flag_list flags, const char *mode)
{
    const struct flag *given = flag_given_among(arguments, flags);
    if (given)
        console_report("--%s does not apply to %s", given->name, mode);
    return !given;
}
