/* Choosing an image as the driver does. Machine code cannot be interpreted, so where some fits, the newest PTX that it
 * could have been compiled from plays its part. */
#ifndef CUDA_EMU_DRIVER_FATBIN_H
#define CUDA_EMU_DRIVER_FATBIN_H

#include "driver/driver.h"

struct image {
    char *ptx; /* the caller's to free */
    uint32_t binary_version;
    bool is_machine_code;
};

/* `data` is a fatbin or PTX. */
CUresult choose_image(const void *data, const struct gpu *gpu, struct image *image);

#endif
