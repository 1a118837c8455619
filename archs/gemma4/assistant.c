/* gemma4-assistant: a few narrow layers that guess from the model's hidden state, and attend to the model's caches. */
#include <inttypes.h>

#include "gemma4.h"
#include "names.h"

#define PAIRING_REMEDY "use the assistant that was published with this model"

static tenon_value import_cache(tenon_graph *g, struct layer_kind *kind, const char *name)
{
    const tenon_value cache = g->api->import_value(g, name);
    const tenon_operand *operand = g->api->describe(g, cache);
    if (operand && operand->shape.dims[1] != kind->head_size)
        tenon_refuse(g->source, TENON_ERR_INVALID, PAIRING_REMEDY,
                     "the draft has heads of %u, but the model's are %" PRIu64, kind->head_size,
                     operand->shape.dims[1]);
    return cache;
}

static void build(tenon_graph *g)
{
    const tenon_value table = g->api->import_value(g, TENON_EXPORT_EMBEDDING);
    const uint32_t outer_width = tenon_size_key(g->source, ".embedding_length_out", TENON_REQUIRED);
    tenon_require_model_width(g, table, outer_width);
    struct gemma4 m = load_model(g);
    m.sliding.latest_cache = import_cache(g, &m.sliding, EXPORT_SLIDING_CACHE);
    m.global.latest_cache = import_cache(g, &m.global, EXPORT_GLOBAL_CACHE);

    /* The row has the index before its position, and its own token is in no cache. */
    if (m.sliding.attention.window > 1)
        m.sliding.attention.window--;

    const tenon_part top = tenon_top_level(g);
    const tenon_value embedded = tenon_scale(g, tenon_lookup(g, table, tenon_tokens(g)), sqrtf((float)outer_width));
    const tenon_value hidden = tenon_feed(g, "hidden", TENON_TYPE_F32, TENON_SHAPE(outer_width));
    const tenon_joining joining = tenon_load_joining(&top, "nextn.pre_projection", m.trunk.width, outer_width);
    tenon_value x = tenon_join(g, &joining, embedded, hidden);
    for (uint32_t index = 0; index < m.trunk.blocks; index++)
        x = block(g, &m, index, x, TENON_NONE);

    const tenon_value y = tenon_rms_norm(g, x, m.trunk.output_norm, m.trunk.epsilon);
    tenon_output(g, "logits", tenon_matmul(g, y, m.trunk.output));
    tenon_output(g, "hidden",
                 tenon_matmul(g, y, tenon_load_linear(&top, "nextn.post_projection", outer_width, m.trunk.width)));
}

const tenon_draft assistant = {
    .size = sizeof assistant, .is_alone = is_assistant, .translate = translate_assistant, .build = build};
