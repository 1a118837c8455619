#include "support/scratch.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include <criterion/criterion.h>

#include "support/paths.h"

/* An old file is removed and not overwritten, since it may still be mapped. */
static const char *clear_way(const char *relative)
{
    for (const char *slash = strchr(relative, '/'); slash; slash = strchr(slash + 1, '/'))
        mkdir(scratch_file(format_text("%.*s", (int)(slash - relative), relative)), S_IRWXU);
    const char *path = scratch_file(relative);
    unlink(path);
    return path;
}

const char *write_scratch_file(const char *relative, const void *bytes, size_t length)
{
    const char *path = clear_way(relative);
    FILE *file = fopen(path, "wb");
    cr_assert_not_null(file, "cannot create %s", path);
    cr_assert_eq(fwrite(bytes, 1, length, file), length);
    cr_assert_eq(fclose(file), 0);
    return path;
}

const char *write_scratch_text(const char *relative, const char *text)
{
    return write_scratch_file(relative, text, strlen(text));
}

const char *write_scratch_json(const char *relative, const char *text)
{
    return write_scratch_text(relative, quoted(text));
}

const char *link_scratch_file(const char *relative, const char *target)
{
    const char *path = clear_way(relative);
    cr_assert_eq(symlink(target, path), 0);
    return path;
}
