/* Output goes straight to the descriptors, so that results and messages keep their order on a terminal. */
#include "host/console.h"

#include "base/text.h"
#include "host/interrupt.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { DEFAULT_WIDTH = 80, STATUS_WIDTH = 72 };

static bool broken, has_status;

/* Spaces, not an escape sequence, cover the old line, so that a dumb terminal can show it too. */
void console_show_status(const char *text)
{
    int width = (int)HS_MIN(console_width(STDERR_FILENO) - 1, STATUS_WIDTH);
    (void)fprintf(stderr, "\r%-*.*s\r", width, width, text);
    has_status = *text;
}

void console_erase_status(void)
{
    if (has_status)
        console_show_status("");
}

bool console_print(struct hs_bytes bytes)
{
    console_erase_status();
    size_t size = bytes.size;
    size_t done = 0;
    while (done < size && !broken) {
        ssize_t written = write(STDOUT_FILENO, bytes.data + done, size - done);
        if (written >= 0) {
            done += (size_t)written;
        } else if (errno == EAGAIN) { /* Some CI runners hand us a non-blocking pipe. */
            (void)poll(&(struct pollfd){.fd = STDOUT_FILENO, .events = POLLOUT}, 1, -1);
        } else if (errno != EINTR) {
            broken = true;
            if (errno != EPIPE)
                console_report("cannot write the output: %s", strerror(errno));
        }
        if (interrupt_is_pending())
            break;
    }
    return done == size;
}

bool console_print_and_free(struct hs_buffer *buffer)
{
    bool is_written = console_print(hs_buffer_bytes(buffer));
    free_buffer(buffer);
    return is_written;
}

bool console_is_broken(void)
{
    return broken;
}

static void print_line(const char *prefix, struct hs_bytes text)
{
    struct hs_buffer line = new_buffer();
    hs_buffer_add_text(&line, prefix);
    hs_text_add_visible(&line, text);
    hs_buffer_add_char(&line, '\n');
    console_erase_status();
    (void)fwrite(line.bytes.at, 1, line.bytes.count, stderr);
    free_buffer(&line);
}

void console_report(const char *format, ...)
{
    struct hs_buffer message = new_buffer();
    va_list values;
    va_start(values, format);
    hs_buffer_vformat(&message, format, values);
    va_end(values);
    print_line("heapsql: ", hs_buffer_bytes(&message));
    free_buffer(&message);
}

void console_note(const char *format, ...)
{
    struct hs_buffer note = new_buffer();
    va_list values;
    va_start(values, format);
    hs_buffer_vformat(&note, format, values);
    va_end(values);
    char *line = (char *)hs_buffer_string(&note);
    /* One cell for a tab keeps the caret of an SQL error under its token. */
    for (char *tab = line; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    do {
        size_t size = strcspn(line, "\n");
        print_line("", hs_bytes_at(line, size));
        line += size + (line[size] == '\n');
    } while (*line);
    free_buffer(&note);
}

size_t console_width(int fd)
{
    struct winsize window;
    if (ioctl(fd, TIOCGWINSZ, &window) != 0)
        return SIZE_MAX;
    return window.ws_col ? window.ws_col : DEFAULT_WIDTH;
}
