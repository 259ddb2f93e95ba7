#include "record/preload/environment.h"

#include "base/bytes.h"
#include "record/preload/modules.h"
#include "record/protocol.h"

#include <limits.h>
#include <paths.h>
#include <stdio.h>
#include <unistd.h>

#define PRELOAD_PREFIX "LD_PRELOAD="
#define SETTINGS_PREFIX SETTINGS_VARIABLE "="

enum { QUOTED_QUOTE_SIZE = 4, COMMAND_SYNTAX_SIZE = 128 };

/* A copy, because a program that sets its title overwrites the original. */
static char settings_entry[PATH_MAX + 128] = SETTINGS_PREFIX;

static bool has_prefix(const char *entry, const char *prefix)
{
    return strncmp(entry, prefix, strlen(prefix)) == 0;
}

/* The last, as the loader takes it. Not getenv, which some programs replace with one that works only after
 * main has begun. */
static const char *value_in(char *const *environment, const char *prefix)
{
    const char *value = "";
    for (; environment && *environment; environment++)
        if (has_prefix(*environment, prefix))
            value = *environment + strlen(prefix);
    return value;
}

static const char *own_settings(void)
{
    return settings_entry + strlen(SETTINGS_PREFIX);
}

const char *environment_keep_settings(void)
{
    snprintf(settings_entry, sizeof settings_entry, SETTINGS_PREFIX "%s", value_in(environ, SETTINGS_PREFIX));
    return own_settings();
}

bool environment_has_other_recording(char *const *environment)
{
    const char *value = value_in(environment, SETTINGS_PREFIX);
    return *value && strcmp(value, own_settings()) != 0;
}

static size_t count_of(char *const *environment)
{
    size_t count = 0;
    while (environment && environment[count])
        count++;
    return count;
}

/* An allocator that comes before the recorder would hide malloc from it. AddressSanitizer insists on that. */
static bool preloads_recorder(const char *preloads)
{
    struct hs_bytes first = hs_bytes_at(preloads, strcspn(preloads, " :"));
    return hs_equal(first, hs_text(modules_recorder_path())) ||
           (hs_contains(first, "asan") && strstr(preloads, modules_recorder_path()));
}

static size_t preload_entry_size(const char *preloads)
{
    return sizeof PRELOAD_PREFIX + strlen(modules_recorder_path()) + 1 + strlen(preloads);
}

/* Returns its end. `append` copies a text as stpcpy does. */
static char *write_preload_entry(char *out, const char *preloads, char *(*append)(char *, const char *))
{
    out = append(out, PRELOAD_PREFIX);
    if (!preloads_recorder(preloads))
        out = append(append(out, modules_recorder_path()), *preloads ? ":" : "");
    return append(out, preloads);
}

size_t environment_room(char *const *environment)
{
    const char *preloads = value_in(environment, PRELOAD_PREFIX);
    if (preloads_recorder(preloads) && *value_in(environment, SETTINGS_PREFIX))
        return 0;
    return (count_of(environment) + 3) * sizeof *environment + preload_entry_size(preloads);
}

char *const *environment_mend(char *const *environment, void *room)
{
    size_t count = count_of(environment);
    char **entry = room;
    char *preload_entry = (char *)(entry + count + 3);
    write_preload_entry(preload_entry, value_in(environment, PRELOAD_PREFIX), stpcpy);
    for (size_t i = 0; i < count; i++)
        if (!has_prefix(environment[i], PRELOAD_PREFIX) && !has_prefix(environment[i], SETTINGS_PREFIX))
            *entry++ = environment[i];
    *entry++ = preload_entry;
    *entry++ = settings_entry;
    *entry = NULL;
    return room;
}

/* For the inside of single quotes. */
static char *append_quoted(char *out, const char *text)
{
    for (; *text; text++) {
        if (*text == '\'')
            out = stpcpy(out, "'\\'");
        *out++ = *text;
    }
    return out;
}

size_t environment_command_room(const char *command)
{
    if (!environment_room(environ))
        return 0;
    size_t size =
        preload_entry_size(value_in(environ, PRELOAD_PREFIX)) + strlen(settings_entry) + strlen(command);
    return size * QUOTED_QUOTE_SIZE + COMMAND_SYNTAX_SIZE;
}

const char *environment_mend_command(const char *command, char *room)
{
    char *out =
        write_preload_entry(stpcpy(room, "export '"), value_in(environ, PRELOAD_PREFIX), append_quoted);
    out = append_quoted(stpcpy(out, "' '"), settings_entry);
    out = append_quoted(stpcpy(out, "'; exec " _PATH_BSHELL " -c -- '"), command);
    stpcpy(out, "' sh");
    return room;
}
