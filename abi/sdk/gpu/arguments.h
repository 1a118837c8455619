/* What kernels are given. This header is C, CUDA and GLSL at once, so the structs have no padding of their own.
 *
 * An address of 0 stands for something that is absent. A launch is made for the most rows of its class of steps, and
 * its kernel reads how many there really are. */
#ifndef TENON_SDK_GPU_ARGUMENTS_H
#define TENON_SDK_GPU_ARGUMENTS_H

#include "sdk/gpu/formats.h"

#ifdef GL_core_profile
#define uint32_t uint
#define gpu_address uvec2
#define GPU_STRUCT(name) name
#else
#include <stdint.h>
#ifdef __CUDACC__
typedef char *gpu_address; /* the compiler knows that pointers among a kernel's arguments are to global memory */
#else
typedef uint64_t gpu_address;
#endif
#define GPU_STRUCT(name) struct name
#endif

#define GPU_NOWHERE 0xFFFFFFFFu

/* Functions of one or two numbers, and of up to two settings. */
#define GPU_COPY 0u
#define GPU_ADD 1u
#define GPU_MUL 2u
#define GPU_SCALE 3u
#define GPU_SIGMOID 4u
#define GPU_SILU 5u
#define GPU_GELU 6u
#define GPU_EXACT_GELU 7u
#define GPU_SOFTPLUS 8u
#define GPU_SOFTCAP 9u
#define GPU_CLAMP 10u
#define GPU_SWIGLU 11u
#define GPU_GEGLU 12u
#define GPU_CLAMPED_SWIGLU 13u

struct gpu_function {
    uint32_t kind;
    float settings[2]; /* the attributes, in the order of sdk/backend/standard.h */
    uint32_t unused;
};

/* Every kernel's arguments begin with it. */
struct gpu_head {
    gpu_address row_count;
    gpu_address stray; /* two words that the host sees: an id that was out of range, and `node` */
    uint32_t node;     /* its position in the segment, plus one */
    uint32_t unused;
};

/* Rows of a matrix, pages or slots. If `slab_items` is not 0, they lie in slabs of that many, and `base` is a table of
 * the slabs' addresses. */
struct gpu_array {
    gpu_address base;
    uint32_t stride;
    uint32_t slab_items;
};

/* The flattened step, and offsets into it as in sdk/backend/step.h, for one set of rows and one group of caches. */
struct gpu_step {
    gpu_address words;
    uint32_t sequence_count;
    uint32_t starts;
    uint32_t indices;
    uint32_t sequences;
    uint32_t ends;
    uint32_t lengths;
    uint32_t page_tables;
    uint32_t read_slots;
    uint32_t write_slots;
    uint32_t row_slots;
};

/* A page has every head's keys, and then every head's values. A row of F32 or F16 is padded with zeros to whole octets.
 * A quantised one has its blocks' levels, then their F16 steps. Byte i of an octet of Q4_0 holds numbers i and
 * i + 4. */
struct gpu_cache {
    GPU_STRUCT(gpu_array) pages;
    uint32_t format;
    uint32_t page_tokens;
    uint32_t heads;
    uint32_t key_size;
    uint32_t value_size;
    uint32_t key_bytes;
    uint32_t value_bytes;
    uint32_t unused;
};

/* Element i of a row is the function of x[i / width * x_width + x_start + i % width] and y[i / y_repeat % y_count]. */
struct gpu_map {
    GPU_STRUCT(gpu_head) head;
    GPU_STRUCT(gpu_function) function;
    gpu_address x;
    gpu_address y;
    gpu_address result;
    uint32_t count;
    uint32_t width;
    uint32_t x_width;
    uint32_t x_start;
    uint32_t y_repeat;
    uint32_t y_count;
    uint32_t y_stride; /* from row to row */
    uint32_t unused;
};

#define GPU_NO_NORM 0u
#define GPU_RMS_NORM 1u
#define GPU_LAYER_NORM 2u

/* Normalises each vector, adds a residual, and rounds it to bytes for later products. Each part is optional. */
struct gpu_norm {
    GPU_STRUCT(gpu_head) head;
    gpu_address x;
    gpu_address weight;
    gpu_address bias;
    gpu_address residual;
    gpu_address result;
    gpu_address levels; /* a signed byte for each element */
    gpu_address scales; /* for each group: its F32 step, and the sums of its halves' levels in 16 bits each */
    uint32_t kind;
    uint32_t vectors; /* in a row */
    uint32_t width;
    float epsilon;
};

#define GPU_MOST_PARTS 4u

struct gpu_part {
    GPU_STRUCT(gpu_array) rows;
    gpu_address bias;
    gpu_address residual;
    gpu_address result;
    uint32_t height; /* of one expert */
    uint32_t unused;
};

/* Matrices of one format that multiply the same vectors. A slot is one vector of the results. With a gating, there are
 * two parts, the gate and then its partner, and the first has the residual and the result. */
struct gpu_product {
    GPU_STRUCT(gpu_head) head;
    GPU_STRUCT(gpu_function) gating; /* GPU_COPY for none */
    GPU_STRUCT(gpu_part) parts[GPU_MOST_PARTS];
    gpu_address codebook;
    gpu_address x; /* for a quantised format, as gpu_norm's levels */
    gpu_address scales;
    gpu_address ids;   /* of each slot's expert */
    gpu_address order; /* these two as in gpu_sort */
    gpu_address tiles;
    uint32_t part_count;
    uint32_t format;
    uint32_t columns;
    uint32_t row_slots;
    uint32_t vector_slots; /* how many slots in turn share a vector */
    uint32_t experts;
};

#define GPU_MOST_EXPERTS 2048u

/* Orders the slots by expert, and cuts each expert's run into tiles. */
struct gpu_sort {
    GPU_STRUCT(gpu_head) head;
    gpu_address ids;
    gpu_address order;
    /* Entries of four words. The first has the number of tiles; each other an expert, a first place and a count. */
    gpu_address tiles;
    uint32_t row_slots;
    uint32_t experts;
    uint32_t tile_slots;
    uint32_t unused;
};

#define GPU_MOST_STREAMS 3u
#define GPU_TO_VALUE 0u
#define GPU_TO_KEYS 1u
#define GPU_TO_VALUES 2u

struct gpu_stream {
    gpu_address x;
    gpu_address weight;
    gpu_address positions;
    gpu_address frequencies;
    gpu_address axes;
    gpu_address result;
    uint32_t target;
    uint32_t heads;
    uint32_t size;
    uint32_t is_normalised;
    float epsilon;
    uint32_t pairs; /* 0 if it is not rotated */
    uint32_t axis_count;
    uint32_t is_adjacent;
    float magnitude;
    uint32_t unused;
};

/* Queries, keys and values on their way to attention: each head is normalised, rotated, and stored or cached. */
struct gpu_heads {
    GPU_STRUCT(gpu_head) head;
    GPU_STRUCT(gpu_step) step;
    GPU_STRUCT(gpu_cache) cache;
    GPU_STRUCT(gpu_stream) streams[GPU_MOST_STREAMS];
    uint32_t stream_count;
    uint32_t head_count; /* of all streams */
};

#define GPU_MOST_HEAD_SIZE 512u

/* With several splits, each takes a share of the tokens and leaves a partial result for a second kernel to merge: the
 * highest score, the sum of e^(score - highest), and the values weighted likewise. */
struct gpu_attention {
    GPU_STRUCT(gpu_head) head;
    GPU_STRUCT(gpu_step) step;
    GPU_STRUCT(gpu_cache) cache;
    gpu_address queries;
    gpu_address sinks;
    gpu_address result;
    gpu_address partials; /* [row][head][split][2 + value size] */
    uint32_t heads;
    uint32_t causal;
    uint32_t window;
    uint32_t splits;
    float scale;
    uint32_t unused;
};

/* lookup/1, and take_rows/1, whose table is a value. */
struct gpu_gather {
    GPU_STRUCT(gpu_head) head;
    GPU_STRUCT(gpu_array) rows;
    gpu_address codebook;
    gpu_address ids;
    gpu_address result;
    gpu_address live_bound; /* if present, it replaces `bound` */
    uint32_t bound;
    uint32_t format;
    uint32_t width;
    uint32_t row_ids;
};

/* top_k/1, route_weights/1, or one after the other. */
struct gpu_route {
    GPU_STRUCT(gpu_head) head;
    gpu_address scores;
    gpu_address ids;
    gpu_address weights;
    uint32_t experts;
    uint32_t choices;
    uint32_t makes_ids;
    uint32_t renormalizes;
};

struct gpu_mix {
    GPU_STRUCT(gpu_head) head;
    gpu_address x;
    gpu_address weights;
    gpu_address residual;
    gpu_address result;
    uint32_t choices;
    uint32_t width;
};

struct gpu_conv {
    GPU_STRUCT(gpu_head) head;
    GPU_STRUCT(gpu_step) step;
    GPU_STRUCT(gpu_array) slots;
    GPU_STRUCT(gpu_function) activation;
    gpu_address x;
    gpu_address weight;
    gpu_address result;
    uint32_t channels;
    uint32_t taps;
};

#define GPU_MOST_DELTA_KEY_SIZE 256u

struct gpu_delta {
    GPU_STRUCT(gpu_head) head;
    GPU_STRUCT(gpu_step) step;
    GPU_STRUCT(gpu_array) slots;
    gpu_address queries;
    gpu_address keys;
    gpu_address values;
    gpu_address decays;
    gpu_address betas;
    gpu_address result;
    uint32_t key_heads;
    uint32_t value_heads;
    uint32_t key_size;
    uint32_t value_size;
    float scale;
    float epsilon;
};

#define GPU_SHORTLIST_PIECE 2048u

/* One round of shortlist/1: the best of each piece go on to the next, as keys of 64 bits. The first round reads the
 * scores instead, and the last writes the result. */
struct gpu_shortlist {
    GPU_STRUCT(gpu_head) head;
    gpu_address scores;
    gpu_address entrants;
    gpu_address winners;
    gpu_address result;
    uint32_t score_count;
    uint32_t entrant_count;
    uint32_t piece_count;
    uint32_t k;
};

#endif
