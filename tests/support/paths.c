#include "support/paths.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include <criterion/criterion.h>

/* Criterion gives each test its own process. */
static const char *scratch_folder;

const char *source_file(const char *relative)
{
    return format_text("%s/%s", SOURCE_ROOT, relative);
}

const char *build_file(const char *relative)
{
    return format_text("%s/%s", BUILD_ROOT, relative);
}

const char *model_file(const char *relative)
{
    return format_text("%s/tests/models/%s", SOURCE_ROOT, relative);
}

const char *extra_fixture(const char *relative)
{
    const char *folder = getenv("TENON_EXTRA_FIXTURES");
    const char *path = format_text("%s/%s", folder ? folder : source_file("../shared/fixtures"), relative);
    if (access(path, R_OK) != 0)
        cr_skip_test("the extra fixture %s is not here", relative);
    return path;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

static void remove_scratch_folder(void)
{
    nftw(scratch_folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_file(const char *relative)
{
    if (!scratch_folder) {
        scratch_folder = mkdtemp((char *)build_file("tests/scratch-XXXXXX"));
        cr_assert_not_null(scratch_folder);
        atexit(remove_scratch_folder);
    }
    return format_text("%s/%s", scratch_folder, relative);
}

char *read_whole_file(const char *path, size_t *length)
{
    struct stat status;
    cr_assert_eq(stat(path, &status), 0, "cannot find %s", path);
    const size_t size = (size_t)status.st_size;
    char *bytes = kept_room(size);
    FILE *file = fopen(path, "rb");
    cr_assert_not_null(file, "cannot open %s", path);
    cr_assert_eq(fread(bytes, 1, size, file), size);
    fclose(file);
    if (length)
        *length = size;
    return bytes;
}
