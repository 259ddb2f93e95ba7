/* A load that ends quickly draws nothing. The time left is that of the phase. */
#include "host/progress.h"

#include "host/clock.h"
#include "host/console.h"
#include "host/memory.h"

#include <unistd.h>

enum { FIRST_DRAW_MS = 250, REDRAW_MS = 100, FIRST_ESTIMATE_MS = 1000, BAR_WIDTH = 24 };

static const char *const phases[] = {
    [HEAPSQL_STAGE_READ] = "Reading",          [HEAPSQL_STAGE_BUILD] = "Building",
    [HEAPSQL_STAGE_DOMINATORS] = "Dominators", [HEAPSQL_STAGE_PATHS] = "Root paths",
    [HEAPSQL_STAGE_VALUES] = "Values",
};

/* Times are of clock_now. */
static struct {
    int64_t next_draw, phase_start;
    heapsql_stage stage;
    uint64_t done;
} bar;

static void add_time_left(struct hs_buffer *line, int64_t elapsed, double fraction)
{
    enum { MINUTE = 60 };
    if (elapsed < FIRST_ESTIMATE_MS * NANOSECONDS_PER_MILLISECOND || fraction <= 0)
        return;
    const double seconds = (double)elapsed / 1e9 * (1 - fraction) / fraction + 1;
    if (seconds < 2 * MINUTE)
        hs_buffer_format(line, ", %d s left", (int)seconds);
    else
        hs_buffer_format(line, ", %.0f min left", seconds / MINUTE);
}

static void draw(void *context, heapsql_stage stage, uint64_t done, uint64_t total)
{
    (void)context;
    const int64_t now = clock_now();
    if (stage != bar.stage || done < bar.done)
        bar.phase_start = now;
    bar.stage = stage;
    bar.done = done;
    /* An analysis that ends quickly draws nothing either, however long ago the load was. */
    const bool is_early =
        stage > HEAPSQL_STAGE_BUILD && now - bar.phase_start < FIRST_DRAW_MS * NANOSECONDS_PER_MILLISECOND;
    if (now < bar.next_draw || is_early || (size_t)stage >= HS_COUNT(phases))
        return;
    bar.next_draw = now + REDRAW_MS * NANOSECONDS_PER_MILLISECOND;

    struct hs_buffer line = new_buffer();
    const double fraction = done < total ? (double)done / (double)total : 1;
    hs_buffer_format(&line, "%-10s", phases[stage]);
    if (total) {
        size_t filled = (size_t)(fraction * BAR_WIDTH);
        hs_buffer_add_text(&line, " [");
        hs_buffer_add_repeated(&line, '#', filled);
        hs_buffer_add_repeated(&line, '.', BAR_WIDTH - filled);
        hs_buffer_format(&line, "] %3d%%", (int)(fraction * 100));
    }
    if (stage == HEAPSQL_STAGE_READ)
        hs_buffer_format(&line, " %.1f MiB", (double)done / (1 << 20));
    if (total)
        add_time_left(&line, now - bar.phase_start, fraction);
    console_show_status(hs_buffer_string(&line));
    free_buffer(&line);
}

void progress_start(struct heapsql_options *options)
{
    bar.phase_start = clock_now();
    bar.next_draw = bar.phase_start + FIRST_DRAW_MS * NANOSECONDS_PER_MILLISECOND;
    if (!options->progress && isatty(STDERR_FILENO)) {
        options->progress = draw;
        options->progress_after_load = true;
    }
}
