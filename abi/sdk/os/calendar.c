#include "sdk/os/calendar.h"

#include <locale.h>

tenon_local_time tenon_local_time_now(void)
{
    struct timespec now = {0};
    clock_gettime(CLOCK_REALTIME, &now);
    tenon_local_time local = {.microsecond = (int)(now.tv_nsec / 1000)};
    localtime_r(&now.tv_sec, &local.fields);
    return local;
}

void tenon_spell_time(const tenon_local_time *time, const char *format, char *text, size_t size)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    text[plain ? strftime_l(text, size, format, &time->fields, plain) : 0] = '\0';
    if (plain)
        freelocale(plain);
}
