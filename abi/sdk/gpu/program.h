/* What the GPU backends share: a segment becomes a list of launches for each class of steps. A backend brings the
 * kernels, chooses their grids, and records each list for replay. */
#ifndef TENON_SDK_GPU_PROGRAM_H
#define TENON_SDK_GPU_PROGRAM_H

#include "sdk/backend/scratch.h"
#include "sdk/backend/step.h"
#include "sdk/gpu/tasks.h"

/* Of 1, 4, 16... rows. */
#define TENON_GPU_MOST_SIZES 10

typedef struct tenon_gpu_launch {
    enum tenon_gpu_kind kind;
    const tenon_node *node;
    uint32_t rows; /* at most, as are the sequences */
    uint32_t sequences;
    uint32_t tiles; /* of a product's slots; 0 if it multiplies vector by vector */
    bool waits;     /* it conflicts with a launch since the last that waited */
    union tenon_gpu_arguments {
        struct gpu_head head;
        struct gpu_map map;
        struct gpu_norm norm;
        struct gpu_product product;
        struct gpu_sort sort;
        struct gpu_heads heads;
        struct gpu_attention attention;
        struct gpu_gather gather;
        struct gpu_route route;
        struct gpu_mix mix;
        struct gpu_conv conv;
        struct gpu_delta delta;
        struct gpu_shortlist shortlist;
    } arguments;
} tenon_gpu_launch;

typedef struct tenon_gpu_traits {
    void *device;
    uint32_t most_lone_rows; /* up to this, products go vector by vector */
    uint32_t tile_slots;

    /* For an attention that is complete but for its splits and partials. */
    uint32_t (*count_splits)(void *device, const tenon_gpu_launch *attention);

    /* Where `count` items lie. Only if they `may_scatter` can the array have slabs. */
    tenon_status (*locate)(void *device, tenon_buffer *buffer, uint64_t offset, uint64_t stride, uint64_t count,
                           bool may_scatter, struct gpu_array *array, tenon_fault *fault);
} tenon_gpu_traits;

typedef struct tenon_gpu_program {
    tenon_arena arena;
    tenon_gpu_traits traits;
    tenon_flow flow;
    tenon_flat_steps steps;
    tenon_gpu_task *tasks;
    uint32_t task_count;
    tenon_block *blocks; /* the values', two for each task, and the step's */
    uint64_t scratch_bytes;
    uint64_t step_offset; /* in the segment's scratch buffer */

    /* A class is the size of the token rows and the size of the others, which is no greater. */
    uint32_t size_count;
    uint32_t class_count;
} tenon_gpu_program;

/* Needs no buffers. `program` must not move, and needs tenon_gpu_program_free() either way. */
tenon_status tenon_gpu_program_init(tenon_gpu_program *program, const tenon_segment *segment,
                                    const tenon_gpu_traits *traits, tenon_fault *fault);
void tenon_gpu_program_free(tenon_gpu_program *program);

/* As tenon_backend.plan_segment. */
tenon_status tenon_gpu_plan_segment(const tenon_segment *segment, const tenon_gpu_traits *traits,
                                    uint64_t *scratch_bytes, tenon_fault *fault);

/* The smallest class that holds a checked step. */
uint32_t tenon_gpu_class_of(const tenon_gpu_program *program, const tenon_step *step);

typedef tenon_status tenon_gpu_launcher(void *user, const tenon_gpu_launch *launch, tenon_fault *fault);

/* Gives `launcher` each launch of a class in turn. `stray` is where kernels report an id that is out of range. */
tenon_status tenon_gpu_each_launch(const tenon_gpu_program *program, uint32_t class_index, gpu_address stray,
                                   tenon_gpu_launcher *launcher, void *user, tenon_fault *fault);

/* The blocks that cover a product's parts, if each takes so many rows: with a gating, half of them the partner's. */
uint64_t tenon_gpu_count_bands(const struct gpu_product *product, uint32_t rows);

#endif
