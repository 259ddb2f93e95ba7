/* Draws the bar over itself on one line. A load that ends quickly draws nothing. */
#include "host/progress.h"

#include "host/clock.h"
#include "host/console.h"
#include "host/memory.h"

#include <stdio.h>
#include <unistd.h>

enum { FIRST_DRAW_MS = 250, REDRAW_MS = 100, BAR_WIDTH = 30, LINE_WIDTH = 60 };

/* Spaces, not an escape sequence, cover the old line, so that a dumb terminal can show it too. */
static void draw_line(const char *text)
{
    size_t room = console_width(STDERR_FILENO) - 1;
    int width = room < LINE_WIDTH ? (int)room : LINE_WIDTH;
    (void)fprintf(stderr, "\r%-*.*s\r", width, width, text);
}

static void draw(void *context, heapsql_stage stage, uint64_t done, uint64_t total)
{
    struct progress *progress = context;
    int64_t now = clock_now();
    if (now < progress->next_draw)
        return;
    progress->next_draw = now + REDRAW_MS * NANOSECONDS_PER_MILLISECOND;
    progress->is_drawn = true;

    struct hs_buffer line = new_buffer();
    hs_buffer_add_text(&line, stage == HEAPSQL_STAGE_READ ? "Reading " : "Building");
    if (total) {
        double fraction = done < total ? (double)done / (double)total : 1;
        size_t filled = (size_t)(fraction * BAR_WIDTH);
        hs_buffer_add_text(&line, " [");
        hs_buffer_add_repeated(&line, '#', filled);
        hs_buffer_add_repeated(&line, '.', BAR_WIDTH - filled);
        hs_buffer_format(&line, "] %3d%%", (int)(fraction * 100));
    }
    if (stage == HEAPSQL_STAGE_READ)
        hs_buffer_format(&line, " %.1f MiB", (double)done / (1 << 20));
    draw_line(hs_buffer_string(&line));
    free_buffer(&line);
}

void progress_start(struct progress *progress, struct heapsql_options *options)
{
    *progress = (struct progress){.next_draw = clock_now() + FIRST_DRAW_MS * NANOSECONDS_PER_MILLISECOND};
    if (!options->progress && isatty(STDERR_FILENO)) {
        options->progress = draw;
        options->progress_context = progress;
    }
}

void progress_erase(struct progress *progress)
{
    if (progress->is_drawn)
        draw_line("");
    progress->is_drawn = false;
}
