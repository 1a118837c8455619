#include "cli/progress.h"

#include <inttypes.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "cli/terminal.h"
#include "common/clock.h"

#define REDRAW_SECONDS 0.15
#define LABEL_COLUMNS 28
#define WIDEST_BAR 30
#define NARROWEST_BAR 5

static int terminal_columns(void)
{
    struct winsize size;
    return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

static const char *describe_figures(struct pool *pool, const struct progress *progress, enum progress_unit unit,
                                    uint64_t done, uint64_t total)
{
    const double rate = (double)(done - progress->done_at_start) / (progress->updated - progress->started);
    const double left = rate > 0 ? (double)(total - done) / rate : 0;
    const char *wait = left < 100 ? pool_format(pool, "%2.0f s", left) : pool_format(pool, "%.0f min", left / 60);
    if (unit == PROGRESS_TOKENS)
        return pool_format(pool, "of %" PRIu64 " tokens, %s left", total, wait);
    return pool_format(pool, "of %s, %8s/s, %s left", describe_size(total).text, describe_size((uint64_t)rate).text,
                       wait);
}

/* The line is ASCII, so that its length is its width. The cursor returns to its start, where a notice can erase it. */
static void draw(const char *label, double fraction, const char *figures, struct pool *pool)
{
    const int columns = terminal_columns() - 1;
    char *line = pool_format(pool, "%.*s ", LABEL_COLUMNS, label);
    const int room = columns - (int)(strlen(line) + strlen("[] 100% ") + strlen(figures));
    if (room >= NARROWEST_BAR) {
        const int width = room < WIDEST_BAR ? room : WIDEST_BAR;
        char bar[WIDEST_BAR + 1] = "";
        memset(bar, '=', (size_t)(fraction * width));
        line = pool_format(pool, "%s[%-*s] ", line, width, bar);
    }
    line = pool_format(pool, "%s%3d%% %s", line, (int)(fraction * 100), figures);
    for (char *at = line; *at; at++) {
        if (*at < ' ' || *at > '~')
            *at = '?';
    }
    fprintf(stderr, "%.*s\033[K\r", columns, line);
    fflush(stderr);
}

void progress_show(struct progress *progress, const char *label, enum progress_unit unit, uint64_t done, uint64_t total)
{
    const double now = clock_seconds();
    if (done >= total) {
        progress_end(progress);
    } else if (progress->started == 0 || done < progress->done_at_start) {
        progress->started = now;
        progress->updated = now;
        progress->done_at_start = done;
    } else if (now - progress->updated >= REDRAW_SECONDS) {
        progress->updated = now;
        progress->visible = stderr_can_redraw();
        if (progress->visible) {
            struct pool pool = {0};
            draw(label, (double)done / (double)total, describe_figures(&pool, progress, unit, done, total), &pool);
            pool_free(&pool);
        }
    }
}

void progress_end(struct progress *progress)
{
    if (progress->visible) {
        fputs("\033[K", stderr);
        fflush(stderr);
    }
    *progress = (struct progress){0};
}
