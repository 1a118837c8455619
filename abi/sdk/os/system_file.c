#include "sdk/os/system_file.h"

#include <stdlib.h>
#include <string.h>

#include "sdk/c_strings.h"

FILE *tenon_open_system_file(const char *folder, const char *name)
{
    char path[PATH_MAX];
    const int length = snprintf(path, sizeof path, "%s/%s", folder, name);
    return length > 0 && (size_t)length < sizeof path ? fopen(path, "re") : NULL;
}

bool tenon_read_system_line(FILE *file, char line[TENON_LINE_BYTES])
{
    if (!file || !fgets(line, TENON_LINE_BYTES, file))
        return false;
    line[strcspn(line, "\n")] = '\0';
    return true;
}

void tenon_close_system_file(FILE *file)
{
    if (file)
        (void)fclose(file);
}

const char *tenon_read_system_entry(const char *folder, const char *name, const char *key, char line[TENON_LINE_BYTES])
{
    FILE *file = tenon_open_system_file(folder, name);
    const char *entry = NULL;
    while (!entry && tenon_read_system_line(file, line)) {
        if (tenon_starts_with(line, key))
            entry = line + strlen(key);
    }
    tenon_close_system_file(file);
    return entry ? entry + strspn(entry, " \t:") : NULL;
}

uint64_t tenon_system_number_or(const char *text, uint64_t fallback)
{
    return text && *text >= '0' && *text <= '9' ? strtoull(text, NULL, 10) : fallback;
}

uint64_t tenon_read_system_number(const char *folder, const char *name, const char *key, uint64_t fallback)
{
    char line[TENON_LINE_BYTES];
    return tenon_system_number_or(tenon_read_system_entry(folder, name, key, line), fallback);
}
