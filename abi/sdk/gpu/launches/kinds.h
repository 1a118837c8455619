/* What the files that describe each kind of task share. */
#ifndef TENON_SDK_GPU_LAUNCHES_KINDS_H
#define TENON_SDK_GPU_LAUNCHES_KINDS_H

#include "sdk/gpu/launches/describer.h"
#include "sdk/node.h"
#include "sdk/shape.h"

static inline uint32_t width_of(const tenon_operand *operand)
{
    return (uint32_t)tenon_shape_width(&operand->shape);
}

static inline uint32_t vectors_of(const tenon_operand *operand)
{
    return (uint32_t)tenon_shape_rows(&operand->shape);
}

static inline uint32_t elements_of(const tenon_operand *operand)
{
    return (uint32_t)tenon_shape_elements(&operand->shape);
}

static inline float setting(const tenon_node *node, const char *name)
{
    return (float)tenon_attribute_of(node, name);
}

static inline enum tenon_standard standard_of(const struct describer *d)
{
    return d->program->flow.standards[d->task->position];
}

static inline gpu_address reads(struct describer *d, const tenon_operand *operand)
{
    return tenon_gpu_operand(d, operand, READS);
}

static inline gpu_address writes(struct describer *d, const tenon_operand *operand)
{
    return tenon_gpu_operand(d, operand, WRITES);
}

/* GPU_COPY for NULL, and for a slice. */
struct gpu_function tenon_gpu_function_of(const tenon_node *node);

/* products.c */
void tenon_gpu_describe_norm(struct describer *d, const struct tenon_gpu_part *part);
void tenon_gpu_describe_sort(struct describer *d, const tenon_node *node);
void tenon_gpu_describe_product(struct describer *d, const tenon_node *node);

/* attention.c */
void tenon_gpu_describe_heads(struct describer *d);
void tenon_gpu_describe_attention(struct describer *d, const tenon_node *node);

#endif
