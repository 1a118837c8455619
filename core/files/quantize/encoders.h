/* Turning numbers into the blocks of a type. */
#ifndef TENON_CORE_FILES_QUANTIZE_ENCODERS_H
#define TENON_CORE_FILES_QUANTIZE_ENCODERS_H

#include <string.h>

#include <tenon/plugin/tensor.h>

#include "files/quantize/fit.h"
#include "sdk/types/half.h"

struct row {
    const float *numbers;
    const float *importance; /* of each number: above 0, and about 1 on average; or NULL */
    uint64_t length;         /* a whole number of blocks */
};

/* Numbers that are too large for the type leave blocks that are not finite. */
typedef void row_encoder(const tenon_type *type, const struct row *row, uint8_t *blocks);

/* NULL for a type that tenon does not write. */
row_encoder *encoder_for(const tenon_type *type);

/* The families behind that. */
row_encoder encode_small_blocks, encode_mxfp4, encode_super_blocks;

extern const struct grid iq4_grid;

/* The same numbers in the MXFP4 that other programs read. */
void unpair_mxfp4(const uint8_t *paired, uint64_t block_count, uint8_t *blocks);

static inline void load_groups_at(struct groups *groups, const struct row *row, uint64_t first, int length, int count)
{
    groups_load(groups, row->numbers + first, row->importance ? row->importance + first : NULL, length, count);
}

static inline float rounded_to_f16(float number)
{
    return tenon_float_from_f16(tenon_f16_from_float(number));
}

static inline void put_f16(uint8_t *to, float number)
{
    const uint16_t half = tenon_f16_from_float(number);
    memcpy(to, &half, sizeof half);
}

/* Takes `bits` bits of each code, from bit `first` up, to fill `width` bytes: the first `width` codes go to the bytes'
 * lowest bits, the next ones above them, and so on. */
static inline void pack_plane(const uint8_t *restrict codes, int first, int bits, int width, uint8_t *restrict to)
{
    memset(to, 0, (size_t)width);
    for (int run = 0; run < 8 / bits; run++) {
        for (int i = 0; i < width; i++)
            to[i] |= (uint8_t)((codes[run * width + i] >> first & ((1 << bits) - 1)) << run * bits);
    }
}

#endif
