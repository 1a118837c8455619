#include "common/clock.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"

double clock_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Returns what follows the unit, or NULL if `text` starts with none. */
static const char *read_unit(const char *text, double *seconds)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"ns", 1e-9}, {"us", 1e-6}, {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}};
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        *seconds = units[i].seconds;
        if (after_prefix(text, units[i].name))
            return after_prefix(text, units[i].name);
    }
    *seconds = 1;
    return *text ? NULL : text;
}

bool read_duration(const char *text, double *seconds)
{
    const bool is_negative = *text == '-';
    const char *rest = text + is_negative;
    double total = 0;
    do {
        char *end = NULL;
        const double count = strtod(rest, &end);
        double unit = 0;
        rest = end > rest && end == rest + strspn(rest, ".0123456789") ? read_unit(end, &unit) : NULL;
        total += count * unit;
    } while (rest && *rest);
    *seconds = is_negative && total > 0 ? INFINITY : total;
    return rest != NULL;
}

struct date_text describe_date(time_t when)
{
    struct date_text date = {"1970-01-01T00:00:00Z"};
    struct tm parts;
    if (gmtime_r(&when, &parts))
        strftime(date.text, sizeof date.text, "%Y-%m-%dT%H:%M:%SZ", &parts);
    return date;
}
