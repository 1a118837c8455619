/* Functions of single elements, and norms. */
#include <math.h>
#include <string.h>

#include "conformance/reference/definitions.h"

/* The element of the second input that meets element i of the first. */
static double partner(const struct row *row, size_t i)
{
    const float *b = row->inputs[1];
    if (row->node->inputs[1]->kind == TENON_OPERAND_WEIGHT)
        return b[i % width_of(row, 1)];
    return elements_of(row, 1) == elements_of(row, 0) ? b[i] : b[i / width_of(row, 0)];
}

static double sigma(double z)
{
    return 1 / (1 + exp(-z));
}

static double silu(double x)
{
    return x * sigma(x);
}

static double gelu(double x)
{
    return x / 2 * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x)));
}

static double clamped_swiglu(double gate, double up, double alpha, double limit)
{
    const double g = gate > limit ? limit : gate;
    const double u = fabs(up) > limit ? copysign(limit, up) : up;
    return g * sigma(alpha * g) * (u + 1);
}

static bool is(const struct row *row, const char *op)
{
    return strcmp(row->node->op, op) == 0;
}

static double unary(const struct row *row, double x)
{
    if (is(row, "scale/1"))
        return attribute(row, "factor") * x;
    if (is(row, "sigmoid/1"))
        return sigma(x);
    if (is(row, "silu/1"))
        return silu(x);
    if (is(row, "gelu/1"))
        return gelu(x);
    if (is(row, "exact_gelu/1"))
        return x / 2 * (1 + erf(x / sqrt(2)));
    if (is(row, "clamp/1"))
        return isnan(x) ? x : fmin(fmax(x, attribute(row, "low")), attribute(row, "high"));
    if (is(row, "softplus/1"))
        return x > 0 ? x + log1p(exp(-x)) : log1p(exp(x));
    return attribute(row, "cap") * tanh(x / attribute(row, "cap"));
}

static double binary(const struct row *row, double a, double b)
{
    if (is(row, "add/1"))
        return a + b;
    if (is(row, "mul/1"))
        return a * b;
    if (is(row, "swiglu/1"))
        return silu(a) * b;
    if (is(row, "geglu/1"))
        return gelu(a) * b;
    return clamped_swiglu(a, b, attribute(row, "alpha"), attribute(row, "limit"));
}

static bool each_element(const struct row *row)
{
    const size_t count = elements_of(row, 0);
    const float *x = row->inputs[0];
    float *result = row->output;
    for (size_t i = 0; i < count; i++)
        result[i] = (float)(row->node->input_count == 1 ? unary(row, x[i]) : binary(row, x[i], partner(row, i)));
    return true;
}

static bool rms_norm(const struct row *row)
{
    const size_t n = width_of(row, 0);
    const float *x = row->inputs[0];
    const float *weight = row->inputs[1];
    float *result = row->output;

    for (size_t vector = 0; vector < vectors_of(row, 0); vector++, x += n, result += n) {
        const double rms = sqrt(sum_of_squares(x, n) / (double)n + attribute(row, "epsilon"));
        for (size_t i = 0; i < n; i++)
            result[i] = (float)(x[i] / rms * (weight ? weight[i] : 1));
    }
    return true;
}

static bool layer_norm(const struct row *row)
{
    const size_t n = width_of(row, 0);
    const float *x = row->inputs[0];
    const float *weight = row->inputs[1];
    const float *bias = row->inputs[2];
    float *result = row->output;

    for (size_t vector = 0; vector < vectors_of(row, 0); vector++, x += n, result += n) {
        double mean = 0;
        for (size_t i = 0; i < n; i++)
            mean += x[i] / (double)n;
        double variance = 0;
        for (size_t i = 0; i < n; i++)
            variance += (x[i] - mean) * (x[i] - mean) / (double)n;
        const double deviation = sqrt(variance + attribute(row, "epsilon"));
        for (size_t i = 0; i < n; i++)
            result[i] = (float)((x[i] - mean) / deviation * (weight ? weight[i] : 1) + (bias ? bias[i] : 0));
    }
    return true;
}

const struct definition reference_elementwise[] = {
    {"scale/1", each_element},
    {"sigmoid/1", each_element},
    {"silu/1", each_element},
    {"gelu/1", each_element},
    {"exact_gelu/1", each_element},
    {"clamp/1", each_element},
    {"softplus/1", each_element},
    {"softcap/1", each_element},
    {"add/1", each_element},
    {"mul/1", each_element},
    {"swiglu/1", each_element},
    {"geglu/1", each_element},
    {"clamped_swiglu/1", each_element},
    {"rms_norm/1", rms_norm},
    {"layer_norm/1", layer_norm},
    {0},
};
