/* The clock, and times as people and programs spell them. */
#ifndef TENON_TOOLS_COMMON_CLOCK_H
#define TENON_TOOLS_COMMON_CLOCK_H

#include <stdbool.h>
#include <time.h>

/* Since some moment; it never jumps. */
double clock_seconds(void);

/* Seconds, or Go's "1h30m" and its kin. Anything negative is INFINITY. */
bool read_duration(const char *text, double *seconds);

/* RFC 3339, in UTC. */
struct date_text {
    char text[32];
};
struct date_text describe_date(time_t when);

#endif
