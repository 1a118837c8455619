#include "cli/commands/layout.h"

#include <string.h>
#include <sys/param.h>

#include "cli/terminal.h"
#include "common/json.h"

#define WIDEST_NAME 48

void print_line(struct pool *pool, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_escaped(stdout, text_of(pool_keep(pool, format_list(format, arguments))), true);
    va_end(arguments);
    putchar('\n');
}

int widen(int width, const char *name)
{
    return MAX(width, (int)MIN(strlen(name), WIDEST_NAME));
}

int column_width(const json_t *objects, const char *key)
{
    int width = 0;
    for (size_t i = 0; i < json_array_size(objects); i++)
        width = widen(width, string_field(json_array_get(objects, i), key));
    return width;
}

const char *join(struct pool *pool, const json_t *names)
{
    const char *joined = "";
    for (size_t i = 0; i < json_array_size(names); i++)
        joined = pool_format(pool, "%s%s%s", joined, i ? ", " : "", text_in(json_array_get(names, i)).data);
    return joined;
}

bool present(struct job *job, tenon_text *text, void (*print_readable)(struct job *, const json_t *))
{
    const json_t *report = job_parse_report(job, text);
    if (report && job->options.json)
        print_json(report);
    else if (report)
        print_readable(job, report);
    return report != NULL;
}
