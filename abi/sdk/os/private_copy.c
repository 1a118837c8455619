#include "sdk/os/private_copy.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <linux/fs.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "sdk/fault.h"

/* Returns 0, or why not. A clone shares the original's blocks, and so costs nothing. */
static int fill(int copy, int original, uint64_t bytes)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes > limit.rlim_cur) /* the process would get a signal */
        return EFBIG;
    if (ioctl(copy, FICLONE, original) == 0)
        return (uint64_t)lseek(copy, 0, SEEK_END) >= bytes ? 0 : ENODATA;
    for (off_t done = 0; (uint64_t)done < bytes;) {
        const ssize_t count = sendfile(copy, original, &done, bytes - (uint64_t)done);
        if (count == 0 || (count < 0 && errno != EINTR))
            return count == 0 ? ENODATA : errno;
    }
    return 0;
}

static int copy_into(const char *folder, int original, const tenon_mapping *mapping)
{
    const int copy = open(folder, O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
    if (copy < 0)
        return errno;
    int refusal = fill(copy, original, mapping->bytes);
    if (refusal == 0 &&
        mmap((void *)mapping->data, mapping->bytes, PROT_READ, MAP_PRIVATE | MAP_FIXED, copy, 0) == MAP_FAILED)
        refusal = errno;
    close(copy);
    return refusal;
}

tenon_status tenon_mapping_take_copy(tenon_mapping *mapping, const char *path, tenon_fault *fault)
{
    if (!mapping->data || mapping->is_copy)
        return TENON_OK;
    tenon_reader original;
    if (!tenon_reader_open(&original, path, mapping))
        return tenon_fail(fault, TENON_ERR_IO, "open the model again", "%s was replaced while it was being opened",
                          path);
    const char *wish = secure_getenv("TMPDIR");
    const char *spare = wish && wish[0] == '/' ? wish : "/var/tmp";
    char room[PATH_MAX];
    const bool is_beside = realpath(path, room) && copy_into(dirname(room), original.descriptor, mapping) == 0;
    const int refusal = is_beside ? 0 : copy_into(spare, original.descriptor, mapping);
    tenon_reader_close(&original);
    if (refusal != 0)
        return tenon_fail(fault, TENON_ERR_IO, "free some space, or set TMPDIR to a folder that has it",
                          "cannot keep a private copy of %s, of %" PRIu64 " bytes, beside it or in %s: %s", path,
                          mapping->bytes, spare, strerror_r(refusal, room, sizeof room));
    mapping->is_copy = true;
    return TENON_OK;
}
