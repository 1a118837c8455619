/* Rotary positions, the cache, and attention. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "conformance/reference/definitions.h"
#include "sdk/checked.h"
#include "sdk/types/half.h"

static bool rope(const struct row *row)
{
    const size_t size = width_of(row, 0);
    const size_t pairs = width_of(row, 2);
    const bool adjacent = attribute(row, "adjacent") != 0;
    const double magnitude = attribute(row, "magnitude");
    const float *x = row->inputs[0];
    const int32_t *positions = row->inputs[1];
    const float *frequencies = row->inputs[2];
    const float *axes = row->inputs[3];
    float *result = row->output;

    for (size_t head = 0; head < vectors_of(row, 0); head++, x += size, result += size) {
        memcpy(result, x, size * sizeof(float));
        for (size_t j = 0; j < pairs; j++) {
            const float rounded = (float)positions[axes ? (size_t)axes[j] : 0] * frequencies[j];
            const double theta = rounded;
            const size_t a = adjacent ? 2 * j : j;
            const size_t b = adjacent ? 2 * j + 1 : j + pairs;
            result[a] = (float)(magnitude * (x[a] * cos(theta) - x[b] * sin(theta)));
            result[b] = (float)(magnitude * (x[a] * sin(theta) + x[b] * cos(theta)));
        }
    }
    return true;
}

/* One head's key for a token of the row's sequence. */
static float *key_of(const struct row *row, const struct reference_state *cache, uint32_t token, size_t head)
{
    const tenon_state *state = cache->description;
    const uint64_t *dims = state->shape.dims;
    const uint32_t *pages = row->step->page_tables[state->group * row->step->sequence_count + row->sequence];
    const size_t place = (size_t)pages[token / state->page_tokens] * state->page_tokens + token % state->page_tokens;
    return cache->units + place * dims[0] * (dims[1] + dims[2]) + head * dims[1];
}

static float *value_of(const struct row *row, const struct reference_state *cache, uint32_t token, size_t head)
{
    const uint64_t *dims = cache->description->shape.dims;
    return key_of(row, cache, token, 0) + dims[0] * dims[1] + head * dims[2];
}

static float saturate(float x)
{
    return fabsf(x) > TENON_F16_MAX ? copysignf(TENON_F16_MAX, x) : x;
}

static float round_to_f16(float x)
{
    return tenon_float_from_f16(tenon_f16_from_float(x));
}

/* In F32 throughout, as GGUF's own rounding is. The zeros that pad a short block would change nothing. */
static void round_block(const tenon_type *type, float *block, size_t count)
{
    float extreme = 0;
    for (size_t i = 0; i < count; i++) {
        if (fabsf(block[i]) > fabsf(extreme) || isnan(block[i]))
            extreme = block[i];
    }
    const bool is_q8 = type->id == TENON_TYPE_Q8_0;
    const float step = is_q8 ? fabsf(extreme) / 127 : extreme / -8;
    const float inverse = fabsf(step) >= FLT_MIN ? 1 / step : 0;
    for (size_t i = 0; i < count; i++) {
        const float steps = block[i] * inverse;
        const float level = is_q8 ? roundf(steps) : fminf(truncf(steps + 8.5F), 15) - 8;
        block[i] = level * round_to_f16(step);
    }
}

static void round_row(const tenon_type *type, const float *x, size_t count, float *rounded)
{
    for (size_t i = 0; i < count; i++) {
        rounded[i] = type->id == TENON_TYPE_F32 ? x[i] : saturate(x[i]);
        if (type->id == TENON_TYPE_F16)
            rounded[i] = round_to_f16(rounded[i]);
    }
    for (size_t i = 0; type->block_weights > 1 && i < count; i += type->block_weights)
        round_block(type, rounded + i, tenon_min(count - i, type->block_weights));
}

static bool cache_write(const struct row *row)
{
    const struct reference_state *cache = row->inputs[0];
    const size_t key_size = width_of(row, 1);
    const size_t value_size = width_of(row, 2);
    const float *k = row->inputs[1];
    const float *v = row->inputs[2];

    for (size_t head = 0; head < vectors_of(row, 1); head++) {
        round_row(cache->description->type, k + head * key_size, key_size, key_of(row, cache, row->index, head));
        round_row(cache->description->type, v + head * value_size, value_size, value_of(row, cache, row->index, head));
    }
    return true;
}

static double dot(const float *a, const float *b, size_t count)
{
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += (double)a[i] * b[i];
    return sum;
}

/* Sums over tokens `first` to `end`, exclusive. The peak is taken out of every exponent, which changes no ratio. */
static void attend_head(const struct row *row, size_t head, uint32_t first, uint32_t end)
{
    const struct reference_state *cache = row->inputs[1];
    const uint64_t *dims = cache->description->shape.dims;
    const size_t cached_head = head * dims[0] / vectors_of(row, 0);
    const size_t key_size = dims[1];
    const size_t value_size = dims[2];
    const double scale = attribute(row, "scale");
    const float *q = (const float *)row->inputs[0] + head * key_size;
    const float *sinks = row->inputs[2];
    float *result = (float *)row->output + head * value_size;

    double peak = -INFINITY;
    for (uint32_t t = first; t < end; t++)
        peak = fmax(peak, scale * dot(q, key_of(row, cache, t, cached_head), key_size));

    double total = sinks ? exp(sinks[head] - peak) : 0;
    memset(result, 0, value_size * sizeof(float));
    for (uint32_t t = first; t < end; t++) {
        const float *k = key_of(row, cache, t, cached_head);
        const float *v = value_of(row, cache, t, cached_head);
        const double weight = exp(scale * dot(q, k, key_size) - peak);
        total += weight;
        for (size_t i = 0; i < value_size; i++)
            result[i] = (float)(result[i] + weight * v[i]);
    }
    for (size_t i = 0; i < value_size; i++)
        result[i] = (float)(result[i] / total);
}

static bool attention(const struct row *row)
{
    const double window = attribute(row, "window");
    const uint32_t first = window != 0 && row->index >= window ? row->index - (uint32_t)window + 1 : 0;
    const uint32_t ends[] = {row->step->lengths[row->sequence], row->index + 1, row->end};
    const uint32_t end = ends[(size_t)attribute(row, "causal")];
    for (size_t head = 0; head < vectors_of(row, 0); head++)
        attend_head(row, head, first, end);
    return true;
}

const struct definition reference_attention[] = {
    {"rope/1", rope},
    {"cache_write/1", cache_write},
    {"attention/1", attention},
    {0},
};
