#include "common/output.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "common/text.h"

bool write_all(int descriptor, const void *bytes, size_t count)
{
    for (size_t done = 0; done < count;) {
        const ssize_t written = write(descriptor, (const char *)bytes + done, count - done);
        if (written < 0 && errno != EINTR)
            return false;
        if (written > 0)
            done += (size_t)written;
    }
    return true;
}

/* Such a path may lead to a regular file, but one that the caller holds open and expects to be kept. */
static bool names_descriptor(const char *path)
{
    return after_prefix(path, "/dev/std") || after_prefix(path, "/dev/fd/") || after_prefix(path, "/proc/");
}

static int open_temporary(struct output *output, struct pool *pool)
{
    const char *resolved = pool_keep(pool, realpath(output->name, NULL));
    output->target = resolved ? resolved : output->name;
    if (resolved && access(resolved, W_OK) != 0)
        return -1;

    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    const char *folder = dirname(pool_format(pool, "%s", output->target));
    output->temporary = pool_format(pool, "%s/.tenon-%d-%ld", folder, getpid(), now.tv_nsec);

    const int descriptor = access("/proc/self/fd", F_OK) == 0 ? open(folder, O_TMPFILE | O_WRONLY, 0666) : -1;
    output->unnamed = descriptor >= 0;
    return output->unnamed ? descriptor : open(output->temporary, O_CREAT | O_EXCL | O_WRONLY, 0666);
}

bool output_open(struct output *output, const char *path, struct pool *pool, struct failure *failure)
{
    *output = (struct output){.name = path};
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    if (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0) {
        output->name = "standard output";
        output->descriptor = dup(STDOUT_FILENO);
    } else if (names_descriptor(path) || (exists && !S_ISREG(status.st_mode))) {
        output->descriptor = open(path, O_WRONLY | O_APPEND | O_NOCTTY);
    } else {
        output->descriptor = open_temporary(output, pool);
        if (exists && output->descriptor >= 0)
            fchmod(output->descriptor, status.st_mode & 0777);
    }
    return output->descriptor >= 0 || fail_system(failure, "write", output->name);
}

bool output_write(struct output *output, const void *bytes, size_t count, struct failure *failure)
{
    return write_all(output->descriptor, bytes, count) || fail_system(failure, "write", output->name);
}

static bool put_in_place(const struct output *output)
{
    char open_file[32];
    snprintf(open_file, sizeof open_file, "/proc/self/fd/%d", output->descriptor);
    if (fsync(output->descriptor) != 0)
        return false;
    if (output->unnamed && linkat(AT_FDCWD, open_file, AT_FDCWD, output->temporary, AT_SYMLINK_FOLLOW) != 0)
        return false;
    return rename(output->temporary, output->target) == 0;
}

bool output_close(struct output *output, bool complete, struct failure *failure)
{
    if (complete && output->target && !put_in_place(output))
        complete = fail_system(failure, "write", output->name);
    if (!complete && output->target)
        unlink(output->temporary);
    close(output->descriptor);
    return complete;
}
