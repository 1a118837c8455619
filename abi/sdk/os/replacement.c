#include "sdk/os/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "sdk/c_strings.h"
#include "sdk/os/path.h"
#include "sdk/os/thread.h"

static tenon_status fail_to_write(const char *path, int number, tenon_fault *fault)
{
    const bool lacks_room = number == ENOSPC || number == EDQUOT || number == EFBIG;
    char room[128];
    return tenon_fail(fault, TENON_ERR_IO,
                      lacks_room ? "free some space, or write to another disk"
                                 : "check that the folder exists, and that you may write there",
                      "cannot write %s: %s", path, strerror_r(number, room, sizeof room));
}

static tenon_status choose_names(tenon_replacement *file, tenon_arena *arena, const char *path, tenon_fault *fault)
{
    const enum tenon_path_kind kind = tenon_path_kind(path);
    if (kind == TENON_PATH_FOLDER || kind == TENON_PATH_OTHER || !path[0] || tenon_ends_with(path, "/"))
        return tenon_fail(fault, TENON_ERR_INVALID, "name a regular file, such as model.gguf",
                          "cannot write \"%s\": it is a folder, a pipe, a device or a link to nothing", path);
    file->target = path;
    if (kind == TENON_PATH_FILE)
        TENON_TRY(tenon_path_resolve(arena, path, &file->target, fault));
    if (kind == TENON_PATH_FILE && access(file->target, W_OK) != 0)
        return fail_to_write(path, errno, fault);

    char name[64];
    snprintf(name, sizeof name, ".tenon-%d-%" PRIu64 ".partial", getpid(), tenon_nanoseconds());
    char *copy = tenon_arena_copy(arena, file->target, strlen(file->target));
    file->folder = copy ? dirname(copy) : NULL;
    file->temporary = copy ? (char *)tenon_path_join(arena, file->folder, name) : NULL;
    return file->temporary ? TENON_OK : tenon_fail_memory(fault, "a path");
}

/* Returns 0, or why not. Beyond its limit a process would get a signal. */
static int reserve(int descriptor, uint64_t bytes)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes > limit.rlim_cur)
        return EFBIG;
    const bool is_refused = fallocate(descriptor, FALLOC_FL_KEEP_SIZE, 0, (off_t)bytes) != 0;
    return is_refused && (errno == ENOSPC || errno == EDQUOT || errno == EFBIG) ? errno : 0;
}

tenon_status tenon_replacement_open(tenon_replacement *file, tenon_arena *arena, const char *path, uint64_t bytes,
                                    tenon_fault *fault)
{
    *file = (tenon_replacement){.descriptor = -1};
    TENON_TRY(choose_names(file, arena, path, fault));
    if (access("/proc/self/fd", F_OK) == 0)
        file->descriptor = open(file->folder, O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
    if (file->descriptor < 0) {
        file->descriptor = open(file->temporary, O_CREAT | O_EXCL | O_WRONLY | O_CLOEXEC, 0666);
        file->has_name = true;
    }
    if (file->descriptor < 0)
        return fail_to_write(path, errno, fault);

    struct stat earlier;
    if (stat(file->target, &earlier) == 0)
        fchmod(file->descriptor, earlier.st_mode & 0777);
    const int refusal = reserve(file->descriptor, bytes);
    if (refusal == 0)
        return TENON_OK;
    tenon_replacement_close(file);
    fail_to_write(path, refusal, fault);
    tenon_fault_locate(fault, "%" PRIu64 " bytes are needed", bytes);
    return TENON_ERR_IO;
}

tenon_status tenon_replacement_write(tenon_replacement *file, const void *bytes, uint64_t count, tenon_fault *fault)
{
    for (uint64_t done = 0; done < count;) {
        const ssize_t written = write(file->descriptor, (const char *)bytes + done, count - done);
        if (written < 0 && errno != EINTR)
            return fail_to_write(file->target, errno, fault);
        done += written > 0 ? (uint64_t)written : 0;
    }

    /* The disk works while the next bytes are made, so little is left to wait for at the end. */
    const uint64_t stride = UINT64_C(8) << 20;
    const uint64_t start = file->written / stride * stride;
    file->written += count;
    const uint64_t end = file->written / stride * stride;
    if (end > start)
        sync_file_range(file->descriptor, (off_t)start, (off_t)(end - start), SYNC_FILE_RANGE_WRITE);
    return TENON_OK;
}

tenon_status tenon_replacement_commit(tenon_replacement *file, tenon_fault *fault)
{
    char open_file[32];
    snprintf(open_file, sizeof open_file, "/proc/self/fd/%d", file->descriptor);
    if (fsync(file->descriptor) != 0 ||
        (!file->has_name && linkat(AT_FDCWD, open_file, AT_FDCWD, file->temporary, AT_SYMLINK_FOLLOW) != 0))
        return fail_to_write(file->target, errno, fault);
    file->has_name = rename(file->temporary, file->target) != 0;
    return file->has_name ? fail_to_write(file->target, errno, fault) : TENON_OK;
}

void tenon_replacement_close(tenon_replacement *file)
{
    if (file->has_name)
        unlink(file->temporary);
    close(file->descriptor);
}
