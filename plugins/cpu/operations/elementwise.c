/* Operations on single elements, and on single vectors. */
#include <math.h>

#include "operations/operations.h"

/* One arithmetic operation, with an array or with a number on its right. */
struct arithmetic {
    void (*with_array)(float *result, const float *a, const float *b, size_t count);
    void (*with_number)(float *result, const float *a, float b, size_t count);
};

static void run_arithmetic(const struct arithmetic *arithmetic, const struct task *task, uint32_t first, uint32_t count)
{
    const struct place *left = &task->inputs[0];
    const struct place *right = &task->inputs[1];
    const float *a = place_row(left, first);
    const float *b = place_row(right, first);
    float *result = place_row(&task->outputs[0], first);
    const size_t width = left->width;
    const size_t vectors = count * left->vectors;

    if (right->row_bytes == left->row_bytes) {
        arithmetic->with_array(result, a, b, vectors * width);
    } else if (right->kind == TENON_OPERAND_VALUE) {
        for (size_t i = 0; i < vectors; i++)
            arithmetic->with_number(result + i * width, a + i * width, b[i], width);
    } else if (place_elements(right) == 1) {
        arithmetic->with_number(result, a, b[0], vectors * width);
    } else {
        for (size_t i = 0; i < vectors; i++)
            arithmetic->with_array(result + i * width, a + i * width, b, width);
    }
}

static void run_add(const struct run *run, const struct task *task, uint32_t first, uint32_t count)
{
    run_arithmetic(&(struct arithmetic){run->kernels->add, run->kernels->offset}, task, first, count);
}

static void run_mul(const struct run *run, const struct task *task, uint32_t first, uint32_t count)
{
    run_arithmetic(&(struct arithmetic){run->kernels->multiply, run->kernels->scale}, task, first, count);
}

static void run_scale(const struct run *run, const struct task *task, uint32_t first, uint32_t count)
{
    const struct place *x = &task->inputs[0];
    run->kernels->scale(place_row(&task->outputs[0], first), place_row(x, first), (float)task->attributes[0],
                        count * place_elements(x));
}

static void run_activation(const struct run *run, const struct task *task, uint32_t first, uint32_t count)
{
    const struct activation activation = operation_activation(task->operation, task->attributes);
    const struct place *x = &task->inputs[0];
    const float *up = task->input_count > 1 ? place_row(&task->inputs[1], first) : NULL;
    run->kernels->activate(&activation, place_row(&task->outputs[0], first), place_row(x, first), up,
                           count * place_elements(x));
}

/* Models apply it to one number for each head, too few to earn a vector kernel. */
static void run_softplus(const struct run *run, const struct task *task, uint32_t first, uint32_t count)
{
    (void)run;
    const float *x = place_row(&task->inputs[0], first);
    float *result = place_row(&task->outputs[0], first);
    for (size_t i = 0; i < count * place_elements(&task->inputs[0]); i++)
        result[i] = (x[i] > 0 ? x[i] : 0) + log1pf(expf(-fabsf(x[i])));
}

/* Models apply it once to an image, not in each layer. */
static void run_exact_gelu(const struct run *run, const struct task *task, uint32_t first, uint32_t count)
{
    (void)run;
    const float *x = place_row(&task->inputs[0], first);
    float *result = place_row(&task->outputs[0], first);
    for (size_t i = 0; i < count * place_elements(&task->inputs[0]); i++)
        result[i] = x[i] / 2 * erfcf(x[i] * -(float)M_SQRT1_2);
}

static void run_clamp(const struct run *run, const struct task *task, uint32_t first, uint32_t count)
{
    const struct place *x = &task->inputs[0];
    run->kernels->clamp(place_row(&task->outputs[0], first), place_row(x, first), (float)task->attributes[0],
                        (float)task->attributes[1], count * place_elements(x));
}

static void run_rms_norm(const struct run *run, const struct task *task, uint32_t first, uint32_t count)
{
    const size_t width = task->inputs[0].width;
    const float *x = place_row(&task->inputs[0], first);
    const void *weight = task->inputs[1].data;
    float *result = place_row(&task->outputs[0], first);
    for (size_t i = 0; i < count * task->inputs[0].vectors; i++)
        run->kernels->rms_norm(result + i * width, x + i * width, weight, (float)task->attributes[0], width);
}

static void run_layer_norm(const struct run *run, const struct task *task, uint32_t first, uint32_t count)
{
    const struct kernels *kernels = run->kernels;
    const size_t width = task->inputs[0].width;
    const float *x = place_row(&task->inputs[0], first);
    const void *weight = task->inputs[1].data;
    const void *bias = task->inputs[2].data;
    float *result = place_row(&task->outputs[0], first);
    for (size_t i = 0; i < count * task->inputs[0].vectors; i++, x += width, result += width) {
        kernels->offset(result, x, -kernels->sum(x, width) / (float)width, width);
        kernels->rms_norm(result, result, weight, (float)task->attributes[0], width);
        if (bias)
            kernels->add(result, result, bias, width);
    }
}

/* An activation's attributes are in the order of struct activation. */
#define ACTIVATION(kind) .activation = (kind), .in_place = true, .run_rows = run_activation
#define GATING(kind) .role = ROLE_GATING, .activation = (kind), .in_place = true, .run_rows = run_activation

const struct operation elementwise_operations[] = {
    {.standard = TENON_ADD, .role = ROLE_ADD, .in_place = true, .run_rows = run_add},
    {.standard = TENON_MUL, .in_place = true, .run_rows = run_mul},
    {.standard = TENON_SCALE, .in_place = true, .run_rows = run_scale},
    {.standard = TENON_SOFTPLUS, .in_place = true, .run_rows = run_softplus},
    {.standard = TENON_SIGMOID, ACTIVATION(ACTIVATION_SIGMOID)},
    {.standard = TENON_SILU, .role = ROLE_SILU, ACTIVATION(ACTIVATION_SILU)},
    {.standard = TENON_GELU, ACTIVATION(ACTIVATION_GELU)},
    {.standard = TENON_SOFTCAP, ACTIVATION(ACTIVATION_SOFTCAP)},
    {.standard = TENON_SWIGLU, GATING(ACTIVATION_SWIGLU)},
    {.standard = TENON_GEGLU, GATING(ACTIVATION_GEGLU)},
    {.standard = TENON_CLAMPED_SWIGLU, GATING(ACTIVATION_CLAMPED_SWIGLU)},
    {.standard = TENON_RMS_NORM, .in_place = true, .run_rows = run_rms_norm},
    {.standard = TENON_LAYER_NORM, .in_place = true, .run_rows = run_layer_norm},
    {.standard = TENON_EXACT_GELU, .in_place = true, .run_rows = run_exact_gelu},
    {.standard = TENON_CLAMP, .in_place = true, .run_rows = run_clamp},
    {0},
};
