/* The date and the time of day. */
#ifndef TENON_SDK_OS_CALENDAR_H
#define TENON_SDK_OS_CALENDAR_H

#include <stddef.h>
#include <time.h>

typedef struct tenon_local_time {
    struct tm fields;
    int microsecond;
} tenon_local_time;

tenon_local_time tenon_local_time_now(void);

/* strftime() in the "C" locale, whatever the process has set. `text` is left empty if the result does not fit. */
void tenon_spell_time(const tenon_local_time *time, const char *format, char *text, size_t size);

#endif
