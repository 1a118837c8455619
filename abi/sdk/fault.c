#include "sdk/fault.h"

#include <stdio.h>
#include <string.h>

#include "sdk/utf8.h"

static bool is_control(const unsigned char *character, size_t length)
{
    if (length == 1)
        return (character[0] < 0x20 && character[0] != '\n') || character[0] == 0x7F;
    return length == 2 && character[0] == 0xC2 && character[1] < 0xA0;
}

/* Messages quote names from untrusted files and end up on terminals and in JSON. */
static void make_printable(char *text)
{
    size_t left = strlen(text);
    while (left > 0) {
        size_t length = tenon_utf8_length(text, left);
        if (length == 0 || is_control((const unsigned char *)text, length)) {
            *text = '?';
            length = 1;
        }
        text += length;
        left -= length;
    }
}

TENON_PRINTF(3, 0) static void format_message(char *message, size_t capacity, const char *format, va_list arguments)
{
    static const char ellipsis[] = "...";
    const int length = vsnprintf(message, capacity, format, arguments);
    if (length < 0)
        message[0] = '\0';
    else if ((size_t)length >= capacity)
        memcpy(message + capacity - sizeof ellipsis, ellipsis, sizeof ellipsis);
    make_printable(message);
}

TENON_PRINTF(3, 4) static void print_message(char *message, size_t capacity, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    format_message(message, capacity, format, arguments);
    va_end(arguments);
}

void tenon_fault_set_list(tenon_fault *fault, tenon_status code, const char *remedy, const char *cause_format,
                          va_list arguments)
{
    /* The arguments may quote the fault that is being replaced. */
    tenon_fault fresh = {.code = code};
    format_message(fresh.cause, sizeof fresh.cause, cause_format, arguments);
    print_message(fresh.remedy, sizeof fresh.remedy, "%s", remedy);
    *fault = fresh;
}

void tenon_fault_set(tenon_fault *fault, tenon_status code, const char *remedy, const char *cause_format, ...)
{
    va_list arguments;
    va_start(arguments, cause_format);
    tenon_fault_set_list(fault, code, remedy, cause_format, arguments);
    va_end(arguments);
}

void tenon_fault_locate(tenon_fault *fault, const char *place_format, ...)
{
    char place[1024];
    va_list arguments;
    va_start(arguments, place_format);
    format_message(place, sizeof place, place_format, arguments);
    va_end(arguments);
    tenon_fault_set(fault, fault->code, fault->remedy, "%s: %s", place, fault->cause);
}

void tenon_fault_terminate(tenon_fault *fault)
{
    fault->cause[sizeof fault->cause - 1] = '\0';
    fault->remedy[sizeof fault->remedy - 1] = '\0';
}

void tenon_notice(const tenon_core *core, const char *format, ...)
{
    if (!core)
        return;
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    format_message(text, sizeof text, format, arguments);
    va_end(arguments);
    core->notice(core, text, strlen(text));
}
