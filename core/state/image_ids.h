/* In a sequence, an image's tokens have negative ids, which repeat the digest of its content. So comparing ids compares
 * images too, and whatever keeps ids keeps them. Saved sequences hold these bits. */
#ifndef TENON_CORE_STATE_IMAGE_IDS_H
#define TENON_CORE_STATE_IMAGE_IDS_H

#include <stdbool.h>
#include <stdint.h>

/* The token uses up no rotary position. Those that do come first. */
#define IMAGE_ID_LAGS (UINT32_C(1) << 30)

static inline int32_t image_id(uint32_t digest_bits, bool lags)
{
    return INT32_MIN + (int32_t)((digest_bits & (IMAGE_ID_LAGS - 1)) | (lags ? IMAGE_ID_LAGS : 0));
}

static inline bool is_image_id(int32_t id)
{
    return id < 0;
}

/* How far these tokens leave positions behind indices. */
static inline uint32_t position_lag(const int32_t *ids, uint32_t count)
{
    uint32_t lag = 0;
    for (uint32_t i = 0; i < count; i++)
        lag += is_image_id(ids[i]) && ((uint32_t)ids[i] & IMAGE_ID_LAGS);
    return lag;
}

#endif
