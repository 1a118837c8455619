/* The small Llama of tests/models, against the 1.0 headers alone. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include <tenon/plugin/arch.h>

#include "manifest.h"

MANIFEST("kind=arch\nname=frozen\nversion=1\nabi=1-1\nserves=llama\n");

enum { TOKENS = 309, WIDTH = 64, INNER = 96, HEADS = 8, KV_HEADS = 2, HEAD = 8 };

#define SHAPE(...) (&(tenon_shape){sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t), {__VA_ARGS__}})
#define LIST(type, ...) (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}) / sizeof(type)
#define INPUTS(...) LIST(tenon_value, __VA_ARGS__)
#define ATTRIBUTES(...) LIST(tenon_attribute, __VA_ARGS__)
#define APPLY(g, op, ...) (g)->api->apply((g), (op), INPUTS(__VA_ARGS__), NULL, 0)

static double number(tenon_source *source, const char *key)
{
    tenon_datum datum = {0};
    source->api->get_key(source, key, 0, &datum);
    return datum.real;
}

static tenon_value weight(tenon_graph *g, const char *part, const char *name, const tenon_shape *shape)
{
    char whole[64];
    snprintf(whole, sizeof whole, "%s%s.weight", part, name);
    return g->api->weight(g, whole, shape, shape->rank == 1 ? TENON_WEIGHT_F32 : 0);
}

static tenon_value norm(tenon_graph *g, tenon_value x, const char *part, const char *name)
{
    const double epsilon = number(g->source, "llama.attention.layer_norm_rms_epsilon");
    return g->api->apply(g, "rms_norm/1", INPUTS(x, weight(g, part, name, SHAPE(WIDTH))),
                         ATTRIBUTES({"epsilon", epsilon}));
}

static tenon_value multiply(tenon_graph *g, tenon_value x, const char *part, const char *name, uint64_t outputs)
{
    const tenon_operand *operand = g->api->describe(g, x);
    return APPLY(g, "matmul/1", x, weight(g, part, name, SHAPE(outputs, operand ? operand->shape.dims[0] : 1)));
}

static tenon_value heads(tenon_graph *g, tenon_value x, const char *part, const char *name, uint64_t count)
{
    return g->api->reshape(g, multiply(g, x, part, name, count * HEAD), SHAPE(count, HEAD));
}

static tenon_value rotate(tenon_graph *g, tenon_value x)
{
    const tenon_value frequencies = g->api->constant(g, (float[]){1, 0.1F, 0.01F, 0.001F}, SHAPE(HEAD / 2));
    return g->api->apply(g, "rope/1", INPUTS(x, g->api->input(g, "positions", SHAPE(1)), frequencies),
                         ATTRIBUTES({"adjacent", 1}, {"magnitude", 1}));
}

static tenon_value block(tenon_graph *g, uint32_t index, tenon_value x)
{
    char part[32];
    snprintf(part, sizeof part, "blk.%u.", index);
    g->api->scope(g, part);
    g->api->layer(g, index);

    tenon_value h = norm(g, x, part, "attn_norm");
    const tenon_value q = rotate(g, heads(g, h, part, "attn_q", HEADS));
    const tenon_value k = rotate(g, heads(g, h, part, "attn_k", KV_HEADS));
    const tenon_value v = heads(g, h, part, "attn_v", KV_HEADS);
    const tenon_value cache = APPLY(g, "cache_write/1", g->api->cache(g, KV_HEADS, HEAD, HEAD, 0), k, v);
    h = g->api->apply(g, "attention/1", INPUTS(q, cache),
                      ATTRIBUTES({"scale", 1 / sqrt(HEAD)}, {"causal", 1}, {"window", 0}));
    x = APPLY(g, "add/1", x, multiply(g, g->api->reshape(g, h, SHAPE(WIDTH)), part, "attn_output", WIDTH));

    h = norm(g, x, part, "ffn_norm");
    const tenon_value gate = multiply(g, h, part, "ffn_gate", INNER);
    h = APPLY(g, "swiglu/1", gate, multiply(g, h, part, "ffn_up", INNER));
    return APPLY(g, "add/1", x, multiply(g, h, part, "ffn_down", WIDTH));
}

static tenon_status same_shape(const tenon_node *node, tenon_shape *shape, tenon_fault *fault)
{
    (void)fault;
    *shape = node->inputs[0]->shape;
    return TENON_OK;
}

static void add_up(const tenon_kernel_call *call)
{
    const float *x = call->inputs[0];
    float *sums = call->output;
    for (uint64_t i = 0; i < (uint64_t)call->row_count * WIDTH; i++)
        sums[i] = call->state[i % WIDTH] += x[i];
}

/* A recurrence that no backend knows, undone by one that they do. So x comes back only if the state was kept. */
static tenon_value sum_and_differ(tenon_graph *g, tenon_value x)
{
    static const tenon_op op = {.size = sizeof op, .name = "frozen.add_up/1", .shape = same_shape, .kernel = add_up};
    g->api->define_op(g, &op);
    const tenon_value sums = APPLY(g, op.name, x, g->api->recurrent_state(g, SHAPE(WIDTH)));
    float taps[WIDTH][2];
    for (int channel = 0; channel < WIDTH; channel++)
        memcpy(taps[channel], (float[]){-1, 1}, sizeof taps[channel]);
    const tenon_value previous = g->api->recurrent_state(g, SHAPE(1, WIDTH));
    return APPLY(g, "causal_conv/1", sums, previous, g->api->constant(g, taps[0], SHAPE(WIDTH, 2)));
}

static void build(tenon_graph *g)
{
    const tenon_value table = weight(g, "", "token_embd", SHAPE(TOKENS, WIDTH));
    tenon_value x = sum_and_differ(g, APPLY(g, "lookup/1", table, g->api->input(g, "tokens", &(tenon_shape){0})));
    for (uint32_t index = 0; index < number(g->source, "llama.block_count"); index++)
        x = block(g, index, x);
    g->api->output(g, "logits", multiply(g, norm(g, x, "", "output_norm"), "", "output", TOKENS));
}

const void *tenon_plugin_table(const char *name)
{
    static const tenon_arch arch = {.size = sizeof arch, .build = build};
    return strcmp(name, TENON_ARCH_TABLE) == 0 ? &arch : NULL;
}
