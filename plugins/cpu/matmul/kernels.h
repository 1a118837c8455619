/* The kernels behind matmul_run(), and the activations that they read. */
#ifndef TENON_CPU_MATMUL_KERNELS_H
#define TENON_CPU_MATMUL_KERNELS_H

#include "matmul/layout.h"
#include "sdk/checked.h"

/* Kernels take a panel a chunk of columns at a time, so that its unpacked weights stay in the first-level cache. */
#define CHUNK_COLUMNS SUPER_COLUMNS
#define CHUNK_SLICES (CHUNK_COLUMNS / SLICE_COLUMNS)

/* Floats are summed in runs, since the rounding error of a sum grows with its length. */
#define FLOAT_RUN_COLUMNS 64U

/* The most vectors that one pass over a panel serves. */
#define BATCH_VECTORS 128U

#define BYTE_LIMIT 127
#define WIDE_LIMIT (16 * BYTE_LIMIT) /* 12 bits: the most that keeps a slice's sum, times 256, within 32 */

/* The commonest centres of the two families. */
#define SMALL_CENTRE 8
#define SUPER_CENTRE 32

/* The centre of a signed byte that is taken as unsigned. */
#define OFFSET_CENTRE 128

/* Each family has a form for a chunk of one vector. In all of them, a scale is not finite if an activation under it
 * is not. Kernels with sums of 16 bits read `centring`: minus the family's centre times the sum of the first two, or
 * the last two, values of some steps. Those with dot products read `offsets`: minus OFFSET_CENTRE times the sum of all.
 */
struct small_chunk {
    int8_t values[CHUNK_COLUMNS];
    union {
        int16_t centring[CHUNK_SLICES][2];
        int32_t offsets[CHUNK_SLICES];
    };
    float scales[CHUNK_SLICES];
    float scaled_sums[CHUNK_SLICES];
};

struct super_chunk {
    _Alignas(32) int8_t values[CHUNK_COLUMNS];
    union {
        int16_t centring[CHUNK_COLUMNS / 16][2];
        int32_t offsets[CHUNK_COLUMNS / 16];
    };
    int16_t negated_sums_of_16[CHUNK_COLUMNS / 16];
    int16_t negated_sums_of_32[CHUNK_SLICES];
    float scale;
};

struct wide_chunk {
    int16_t values[CHUNK_COLUMNS]; /* each step in the order 0, 2, 1, 3 */
    float scales[CHUNK_SLICES];
    int32_t pair_products[CHUNK_SLICES]; /* minus the sum of each even column's value times the next one's */
};

static const size_t form_bytes[FAMILY_COUNT] = {
    [FAMILY_FLOAT] = CHUNK_COLUMNS * sizeof(float),
    [FAMILY_SMALL] = sizeof(struct small_chunk),
    [FAMILY_SUPER] = sizeof(struct super_chunk),
    [FAMILY_WIDE] = sizeof(struct wide_chunk),
};

/* Some of the vectors of a matmul, in the form that a family reads. For FAMILY_FLOAT that is plain rows of floats;
 * in the others, the vectors' chunks of the same columns make an array. */
struct batch {
    const unsigned char *data;
    size_t chunk_stride;
    size_t vector_stride;
    uint32_t count;
};

static inline const void *batch_chunk(const struct batch *batch, uint32_t member, uint32_t chunk)
{
    return batch->data + chunk * batch->chunk_stride + member * batch->vector_stride;
}

struct panel {
    enum layout layout;
    uint32_t columns;
    const unsigned char *data;
};

static inline uint32_t panel_chunks(const struct panel *panel)
{
    return (uint32_t)tenon_divide_up(panel->columns, CHUNK_COLUMNS);
}

static inline size_t chunk_columns(const struct panel *panel, uint32_t chunk)
{
    return tenon_min(CHUNK_COLUMNS, panel->columns - chunk * CHUNK_COLUMNS);
}

/* Rows in the file's own order. */
struct stored_panel {
    const tenon_type *type;
    uint32_t rows; /* up to PANEL_ROWS */
    uint32_t columns;
    const unsigned char *data;
};

struct panel_sums {
    _Alignas(64) float rows[PANEL_ROWS];
};

struct matmul_kernels {
    /* Makes a panel of LAYOUT_F32 from PANEL_ROWS rows. */
    void (*interleave)(const float *rows, uint32_t columns, float *panel);

    float (*dot)(const float *a, const float *b, uint32_t count);

    /* Rounds up to a chunk of activations, a whole number of slices. NULL for FAMILY_FLOAT. */
    void (*round[FAMILY_COUNT])(const float *x, uint32_t count, void *chunk);

    /* Adds the panel times each vector to that vector's sums. If NULL for FAMILY_WIDE, its layouts count as
     * FAMILY_SMALL. */
    void (*multiply[FAMILY_COUNT])(const struct panel *panel, const struct batch *batch, struct panel_sums *sums);

    /* The same for a type that has_large_codebook(), and a batch in the form of FAMILY_SUPER. May be NULL. */
    void (*multiply_codebooks)(const struct stored_panel *panel, const struct batch *batch, struct panel_sums *sums);

    /* One that takes its place for a few vectors. May be NULL. */
    void (*multiply_codebook_rows)(const struct stored_panel *panel, const struct batch *batch,
                                   struct panel_sums *sums);

    /* Whether every layout has its kernels. If not, nothing rounds, and `multiply` takes only LAYOUT_F32. */
    bool reads_packed;
};

/* The IQ1, IQ2 and IQ3 types. */
bool has_large_codebook(const tenon_type *type);

struct matmul_kernels matmul_kernels_for(enum isa isa);

/* Each replaces what it does better. */
void matmul_kernels_add_avx2(struct matmul_kernels *kernels);
void matmul_kernels_add_avxvnni(struct matmul_kernels *kernels);
void matmul_kernels_add_avx512(struct matmul_kernels *kernels);
void matmul_kernels_add_neon(struct matmul_kernels *kernels);
void matmul_kernels_add_dotprod(struct matmul_kernels *kernels);
void matmul_kernels_add_i8mm(struct matmul_kernels *kernels);

#endif
