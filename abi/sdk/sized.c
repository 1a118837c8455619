#include "sdk/sized.h"

#include <string.h>

#include "sdk/checked.h"

/* No struct comes near it, so a larger size was never initialised. */
#define LARGEST_STRUCT 4096

tenon_status tenon_read_sized(void *to, uint32_t to_size, const void *from, const char *what, tenon_fault *fault)
{
    uint32_t from_size = 0;
    if (from) {
        memcpy(&from_size, from, sizeof from_size);
        if (from_size == 0 || from_size % 8 != 0 || from_size > LARGEST_STRUCT)
            return tenon_fail(fault, TENON_ERR_INVALID, "zero the struct and set its size to its sizeof",
                              "%s has the size %u", what, from_size);
    }
    for (uint32_t offset = to_size; offset < from_size; offset++) {
        if (((const unsigned char *)from)[offset] != 0)
            return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "upgrade tenon, or leave the newer members zero",
                              "%s sets a member at byte %u, but this release knows only its first %u bytes", what,
                              offset, to_size);
    }
    memset(to, 0, to_size);
    if (from)
        memcpy(to, from, tenon_min(from_size, to_size));
    memcpy(to, &to_size, sizeof to_size);
    return TENON_OK;
}

tenon_status tenon_read_strided(void *to, uint32_t to_size, const void *from, uint32_t stride, const char *what,
                                tenon_fault *fault)
{
    uint32_t from_size = 0;
    memcpy(&from_size, from, sizeof from_size);
    if (stride % sizeof(void *) != 0 || from_size > stride)
        return tenon_fail(fault, TENON_ERR_INVALID,
                          "give the distance from one to the next, which is usually its sizeof",
                          "a stride of %u bytes does not fit %s", stride, what);
    return tenon_read_sized(to, to_size, from, what, fault);
}

tenon_status tenon_check_reserved(uint32_t reserved, const char *what, tenon_fault *fault)
{
    if (reserved == 0)
        return TENON_OK;
    return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "upgrade tenon, or leave the newer members zero",
                      "%s sets a member that this release keeps reserved", what);
}
