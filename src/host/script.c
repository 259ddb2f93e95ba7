/* Reads SQL so that a file gives the same result whichever editor saved it, or a message that says why it
 * cannot. */
#include "host/script.h"

#include "base/encoding.h"
#include "base/text.h"
#include "host/console.h"
#include "host/inputs.h"

#include <errno.h>
#include <stdio.h>

enum { READ_SIZE = 1 << 16 };

struct script script_of_argument(const char *sql)
{
    return (struct script){"command line", formatted("%s", sql)};
}

bool path_is_stdin(const char *path)
{
    return strcmp(path, "-") == 0 || strcmp(path, "/dev/stdin") == 0;
}

const char *path_name(const char *path)
{
    return strcmp(path, "-") == 0 ? "standard input" : path;
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Only a warning: the bytes may be in a comment, or be meant to match a name that is not UTF-8 either. */
static void warn_unless_utf8(struct hs_bytes sql, const char *name)
{
    size_t valid_size = hs_text_valid_size(sql);
    if (valid_size == sql.size)
        return;
    size_t line = 1;
    for (size_t at = 0; at < valid_size; at++)
        line += sql.data[at] == '\n';
    console_report("%s: warning: line %zu is not UTF-8; save the file as UTF-8", name, line);
}

bool script_tidy(struct hs_buffer *sql, const char *name)
{
    struct hs_env env;
    hs_env_init(&env, 0);
    struct hs_pool pool = hs_pool_new(&env);
    struct hs_bytes text = hs_buffer_bytes(sql);
    hs_status status = hs_decode_file(&pool, &text);
    if (status != HS_OK)
        console_report("%s: %s", name, hs_env_explain(&env, status));
    struct hs_buffer tidied = new_buffer();
    for (; status == HS_OK && text.size; text = hs_skip(text, hs_starts_with(text, "\r\n") ? 2 : 1)) {
        struct hs_bytes line = hs_before(text, "\r");
        hs_buffer_add(&tidied, line);
        hs_buffer_add_text(&tidied, line.size < text.size ? "\n" : "");
        text = hs_skip(text, line.size);
    }
    hs_pool_clear(&pool);
    free_buffer(sql);
    *sql = tidied;
    return status == HS_OK;
}

/* Stops early at what is not text, so that a huge trace given as the SQL is refused at once. */
static bool read_text(FILE *file, struct hs_buffer *text)
{
    size_t size;
    do {
        size = fread(room_in(text, READ_SIZE), 1, READ_SIZE, file);
        text->bytes.count += (uint32_t)size;
    } while (size == READ_SIZE && !hs_is_binary(hs_buffer_bytes(text)));
    return !ferror(file);
}

bool script_read(struct script *script, const char *path)
{
    *script = (struct script){path_name(path), new_buffer()};
    inputs_note(path);
    FILE *file = path_is_stdin(path) ? stdin : fopen(path, "re");
    bool is_read = file && read_text(file, &script->sql);
    if (!is_read)
        console_report("%s: %s", script->name, strerror(errno));
    if (file && file != stdin)
        (void)fclose(file);
    if (!is_read || !script_tidy(&script->sql, script->name))
        return false;
    warn_unless_utf8(hs_buffer_bytes(&script->sql), script->name);
    return true;
}

bool script_is_blank(const char *sql)
{
    for (;;) {
        sql += strspn(sql, " \t\n\f\r;");
        const char *comment_end = starts_with(sql, "/*") ? strstr(sql + 2, "*/") : NULL;
        if (comment_end)
            sql = comment_end + 2;
        else if (starts_with(sql, "--"))
            sql = strchrnul(sql, '\n');
        else
            return *sql == '\0';
    }
}
