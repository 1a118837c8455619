/* Structs that start with their size, as they cross between releases. */
#ifndef TENON_SDK_SIZED_H
#define TENON_SDK_SIZED_H

#include "sdk/fault.h"

/* Copies `from`, which may be NULL, older or newer, into this release's struct of `to_size` bytes. What it
 * lacks becomes zero. A non-zero tail that this release doesn't know is refused. `what` is the struct's name. */
tenon_status tenon_read_sized(void *to, uint32_t to_size, const void *from, const char *what, tenon_fault *fault);

/* The same for one element of an array with a stride. */
tenon_status tenon_read_strided(void *to, uint32_t to_size, const void *from, uint32_t stride, const char *what,
                                tenon_fault *fault);

/* Refuses a `reserved` member that is set, as a later release may define it. */
tenon_status tenon_check_reserved(uint32_t reserved, const char *what, tenon_fault *fault);

#endif
