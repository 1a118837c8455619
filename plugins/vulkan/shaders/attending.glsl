/* What attention and the merging of its splits share. Queries are numbered through all rows. */
#define ARGUMENTS gpu_attention
#include "common.glsl"

gpu_address partial_of(uint query, uint split)
{
    return vector_of(a.partials, query * a.splits + split, 2u + a.cache.value_size);
}

/* e^x for an x that is not above 0. */
float share_of(float x)
{
    return x < -80.0 ? 0.0 : exp(x);
}

float final_factor(uint query, float highest, float total)
{
    const float sink = present(a.sinks) ? exp(min(float_or(a.sinks, query % a.heads, 0.0) - highest, 80.0)) : 0.0;
    return 1.0 / (total + sink);
}
