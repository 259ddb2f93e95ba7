#include "server/token.h"

#include "host/console.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { SHORTEST_TOKEN = 16, LONGEST_TOKEN = 512, RANDOM_BYTES = 16 };

#define SCHEME "Bearer "

/* Returns what is wrong, or NULL. The token goes into a header, so it has no blanks or controls. */
static const char *take_token(struct hs_buffer *token, FILE *file)
{
    struct stat status;
    if (fstat(fileno(file), &status) != 0 || status.st_mode & S_IROTH)
        return "every user can read this token; chmod 600 it";
    int c;
    while ((c = getc(file)) != EOF && isascii(c) && isgraph(c) && token->bytes.count <= LONGEST_TOKEN)
        hs_buffer_add_char(token, (char)c);
    bool has_ended = c == EOF || c == '\n' || c == '\r';
    return has_ended && token->bytes.count >= SHORTEST_TOKEN && token->bytes.count <= LONGEST_TOKEN
               ? NULL
               : "a token is a line of 16 to 512 ASCII characters, without blanks";
}

bool token_read(struct hs_buffer *token, const char *path)
{
    if (!path)
        return true;
    FILE *file = fopen(path, "re");
    const char *cause = file ? take_token(token, file) : strerror(errno);
    if (file)
        (void)fclose(file);
    if (cause)
        console_report("%s: %s", path, cause);
    return !cause;
}

bool token_make(struct hs_buffer *token)
{
    uint8_t bytes[RANDOM_BYTES];
    if (getentropy(bytes, sizeof bytes) != 0) {
        console_report("cannot make a token: %s", strerror(errno));
        return false;
    }
    hs_buffer_add_hex(token, hs_bytes_at(bytes, sizeof bytes));
    return true;
}

bool token_equals(const struct hs_buffer *token, struct hs_bytes given)
{
    if (given.size != token->bytes.count)
        return false;
    volatile unsigned char difference = 0;
    for (size_t i = 0; i < token->bytes.count; i++)
        difference |= (unsigned char)(given.data[i] ^ token->bytes.at[i]);
    return difference == 0;
}

bool token_is_in(const struct hs_buffer *token, const char *authorization)
{
    return authorization && strncasecmp(authorization, SCHEME, strlen(SCHEME)) == 0 &&
           token_equals(token, hs_text(authorization + strlen(SCHEME)));
}
