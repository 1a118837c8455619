#include "cli/terminal.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool stderr_can_redraw(void)
{
    const char *kind = setting("TERM");
    return isatty(STDERR_FILENO) && !(kind && strcmp(kind, "dumb") == 0);
}

/* C0, DEL and C1: a terminal acts on each. */
static bool is_control(const unsigned char *character)
{
    return character[0] < ' ' || character[0] == 0x7F || (character[0] == 0xC2 && character[1] < 0xA0);
}

void print_escaped(FILE *stream, struct text text, bool one_line)
{
    for (size_t at = 0, length = 0; at < text.length; at += length) {
        const unsigned char *character = (const unsigned char *)text.data + at;
        const bool line_break = *character == '\n' || (*character == '\r' && character[1] == '\n');
        length = character_length(text.data + at, text.length - at);
        if (length > 0 && (!is_control(character) || (!one_line && (line_break || *character == '\t')))) {
            fwrite(character, 1, length, stream);
        } else {
            fprintf(stream, "\\x%02x", *character);
            length = 1;
        }
    }
}

void print_result(struct text text)
{
    if (isatty(STDOUT_FILENO))
        print_escaped(stdout, text, false);
    else
        fwrite(text.data, 1, text.length, stdout);
}

void print_aside(struct text text)
{
    const bool dims = stderr_can_redraw() && !setting("NO_COLOR");
    fputs(dims ? "\033[2m" : "", stderr);
    print_escaped(stderr, text, false);
    fputs(dims ? "\033[0m" : "", stderr);
    fflush(stderr);
}

void print_json(const json_t *value)
{
    json_dumpf(value, stdout, isatty(STDOUT_FILENO) ? JSON_INDENT(2) | JSON_ENSURE_ASCII : 0);
    putchar('\n');
}

bool flush_results(struct failure *failure)
{
    return (fflush(stdout) == 0 && !ferror(stdout)) || fail_system(failure, "write", "standard output");
}

static void print_message(const char *prefix, const char *message)
{
    if (stderr_can_redraw())
        fputs("\033[K", stderr); /* a progress bar may be on this line */
    fputs(prefix, stderr);
    print_escaped(stderr, text_of(message), false);
    fputc('\n', stderr);
}

void print_notice(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = format_list(format, arguments);
    va_end(arguments);
    print_message("tenon: ", message);
    free(message);
}

void print_failure(const struct failure *failure)
{
    print_message("tenon: error: ", failure->cause);
    if (failure->remedy && *failure->remedy)
        print_message("  ", failure->remedy);
}
