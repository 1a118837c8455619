/* Checking the offsets that a backend is given against its buffers. */
#ifndef TENON_SDK_BACKEND_RANGE_H
#define TENON_SDK_BACKEND_RANGE_H

#include <tenon/plugin/plugin.h>

/* Fails unless the bytes lie within `capacity`. */
tenon_status tenon_check_range(uint64_t capacity, uint64_t offset, uint64_t bytes, tenon_fault *fault);

#endif
