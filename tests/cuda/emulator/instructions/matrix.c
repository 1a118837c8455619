/* Tensor cores. A register holds an 8 by 8 tile of 16-bit cells: lane 4r + c has cells 2c and 2c + 1 of row r. With
 * 8-bit elements a row has 16. The tiles of A go down and then across; those of B go along k, each row a column. */
#include "instructions/lanewise.h"
#include "machine/races.h"

#include <string.h>

enum { TILE = 8 };

static void transpose(struct slot *tile)
{
    uint16_t cells[TILE][TILE];
    uint16_t turned[TILE][TILE];
    memcpy(cells, tile, sizeof cells);
    for (unsigned row = 0; row < TILE; row++)
        for (unsigned column = 0; column < TILE; column++)
            turned[column][row] = cells[row][column];
    memcpy(tile, turned, sizeof turned);
}

/* Lane 8t + r has the address of row r of tile t. */
static void load_tiles(struct warp *warp, const struct instruction *in, bool transposed)
{
    const unsigned count = in->modes.count;
    const struct address address = {operand_of(warp, in, count), in->displacements[0], in->modes.space};
    struct slot tiles[4];
    struct span span;
    for (uint32_t lanes = ALL_LANES >> (LANES - count * TILE); lanes; lanes &= ~span.lanes) {
        locate(warp, &address, 16, lanes, &span);
        note_reads(warp, &span, 16);
        EACH_LANE_OF(span.lanes)
        {
            memcpy(&tiles[lane / TILE].lane[lane % TILE * 4], span.data + span.offsets[lane], 16);
        }
    }
    for (unsigned i = 0; i < count; i++) {
        if (transposed)
            transpose(&tiles[i]);
        *operand_of(warp, in, i) = tiles[i];
    }
    synchronize_warp(warp); /* every lane has finished reading */
}

static void load_matrix(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    (void)lanes;
    load_tiles(warp, in, false);
}

static void load_matrix_transposed(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    (void)lanes;
    load_tiles(warp, in, true);
}

static void move_matrix(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    (void)lanes;
    *operand_of(warp, in, 0) = *operand_of(warp, in, 1);
    transpose(operand_of(warp, in, 0));
}

/* Element `index` of each lane's register. Sums of 32 products of bytes are exact in a float too. */
static void widen_element(float *numbers, const struct slot *tile, unsigned index, struct type type)
{
    const unsigned shift = index * type.bits;
    if (type.family == FAMILY_REAL) { // NOLINT(bugprone-branch-clone): it does not see past the pragma
        EACH_LANE
        {
            numbers[lane] = from_f16(U32(tile) >> shift);
        }
    } else if (type.family == FAMILY_BRAIN) {
        EACH_LANE
        {
            numbers[lane] = from_bf16(U32(tile) >> shift);
        }
    } else {
        EACH_LANE
        {
            numbers[lane] = (float)(int32_t)extend(U32(tile) >> shift, type);
        }
    }
}

/* Adds the product of the 8 rows in tile `a` and the 8 columns in tile `b`. */
static inline void multiply_tiles(float sums[TILE][TILE], const struct slot *a, const struct slot *b,
                                  const struct modes *modes)
{
    for (unsigned index = 0; index < 32U / modes->types[1].bits; index++) {
        _Alignas(64) float rows[TILE][4];
        _Alignas(64) float columns[TILE][4];
        widen_element(rows[0], a, index, modes->types[1]);
        widen_element(columns[0], b, index, modes->types[2]);
#pragma GCC unroll 4
        for (unsigned k = 0; k < 4; k++) {
            float across[TILE];
            for (unsigned column = 0; column < TILE; column++)
                across[column] = columns[column][k];
#pragma GCC unroll 8
            for (unsigned row = 0; row < TILE; row++) {
#pragma omp simd
                for (unsigned column = 0; column < TILE; column++)
                    sums[row][column] = fmaf(rows[row][k], across[column], sums[row][column]);
            }
        }
    }
}

/* Sums in 32 bits take two registers for a tile, those in 16 bits one. */
static void accumulate(struct slot *d, const struct warp *warp, const uint32_t *c, const float *sums, struct type type)
{
    const struct slot *first = slot_of(warp, c[0]);
    if (type.bits == 16) {
        EACH_LANE
        {
            const uint32_t low = to_f16(from_f16(U32(first)) + sums[2 * lane]);
            PUT_32(d, to_f16(from_f16(U32(first) >> 16) + sums[2 * lane + 1]) << 16 | low);
        }
        return;
    }
    for (unsigned i = 0; i < 2; i++) {
        const struct slot *old = slot_of(warp, c[i]);
        for (unsigned lane = 0; lane < LANES; lane++) {
            const float sum = sums[2 * lane + i];
            PUT_32(d + i, type.family == FAMILY_REAL ? float_bits(as_float(U32(old)) + sum)
                                                     : U32(old) + (uint32_t)(int32_t)sum);
        }
    }
}

/* The shape follows from the numbers of registers. */
static void multiply_matrices(struct warp *warp, const struct instruction *in, uint32_t lanes)
{
    (void)lanes;
    const struct type sum_type = in->modes.types[0];
    const unsigned per_tile = sum_type.bits == 16 ? 1 : 2;
    const unsigned height = in->result_count > per_tile ? 2 : 1;
    const unsigned depth = (in->operand_count - 2U * in->result_count) / (height + 1);
    const unsigned a = in->result_count;
    const unsigned b = a + height * depth;
    const unsigned c = b + depth;
    struct slot results[4];
    for (unsigned down = 0; down < height; down++) {
        _Alignas(64) float sums[TILE][TILE] = {{0}};
        for (unsigned k = 0; k < depth; k++)
            multiply_tiles(sums, operand_of(warp, in, a + k * height + down), operand_of(warp, in, b + k), &in->modes);
        accumulate(&results[down * per_tile], warp, &in->operands[c + down * per_tile], sums[0], sum_type);
    }
    for (unsigned i = 0; i < height * per_tile; i++)
        *operand_of(warp, in, i) = results[i];
}

#define MMA "mma sync aligned "

const struct form matrix_forms[] = {
    WARP_FORM("ldmatrix sync aligned m8n8? x1|x2|x4 shared|shared::cta? b16", load_matrix, KIND_ALIGNED),
    WARP_FORM("ldmatrix sync aligned m8n8? x1|x2|x4? trans shared|shared::cta? b16", load_matrix_transposed,
              KIND_ALIGNED),
    WARP_FORM("movmatrix sync aligned m8n8 trans b16", move_matrix, KIND_ALIGNED),
    WARP_FORM(MMA "m16n8k8|m16n8k16 row col f32 f16 f16 f32", multiply_matrices, KIND_ALIGNED),
    WARP_FORM(MMA "m16n8k8|m16n8k16 row col f16 f16 f16 f16", multiply_matrices, KIND_ALIGNED),
    WARP_FORM(MMA "m16n8k8|m16n8k16 row col f32 bf16 bf16 f32", multiply_matrices, KIND_ALIGNED),
    WARP_FORM(MMA "m8n8k16|m16n8k16|m16n8k32 row col s32 s8|u8 s8|u8 s32", multiply_matrices, KIND_ALIGNED),
    {0},
};
