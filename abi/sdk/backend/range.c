#include "sdk/backend/range.h"

#include <inttypes.h>

#include "sdk/checked.h"
#include "sdk/fault.h"

tenon_status tenon_check_range(uint64_t capacity, uint64_t offset, uint64_t bytes, tenon_fault *fault)
{
    if (tenon_sum(offset, bytes) > capacity)
        return tenon_fail(fault, TENON_ERR_INVALID, "allocate what the backend planned",
                          "%" PRIu64 " bytes at offset %" PRIu64 " do not lie in a buffer of %" PRIu64, bytes, offset,
                          capacity);
    return TENON_OK;
}
