#include "files/quantize/guess.h"

#include <math.h>
#include <string.h>

#include "sdk/arch/names.h"
#include "sdk/c_strings.h"
#include "sdk/fault.h"
#include "sdk/shape.h"
#include "sdk/tensor.h"
#include "sdk/usual_names.h"

/* The rest is spread evenly, since a small weight is often there to tame a large input. */
#define NORM_SHARE 0.7

/* The first norm that a layer has feeds the matrices whose names go on like this. */
static const struct feeder {
    const char *matrix;
    const char *norms[3];
} feeders[] = {
    {"attn_q", {"attn_norm"}},
    {"attn_k.", {"attn_norm"}},
    {"attn_v.", {"attn_norm"}},
    {"attn_gate.", {"attn_norm"}},
    {"ffn_gate_exps.", {"pre_ffw_norm_2", "ffn_norm", "post_attention_norm"}},
    {"ffn_up_exps.", {"pre_ffw_norm_2", "ffn_norm", "post_attention_norm"}},
    {"ffn_gate_up_exps.", {"pre_ffw_norm_2", "ffn_norm", "post_attention_norm"}},
    {"ffn_gate", {"ffn_norm", "post_attention_norm"}},
    {"ffn_up", {"ffn_norm", "post_attention_norm"}},
};

static const tenon_tensor *find_layer_norm(tenon_source *source, const char *name)
{
    const char *dot = tenon_is_layer_name(name) ? strchr(name + strlen(TENON_LAYER_PREFIX), '.') : NULL;
    for (const struct feeder *feeder = feeders; dot && feeder < feeders + TENON_COUNT(feeders); feeder++) {
        if (!tenon_starts_with(dot + 1, feeder->matrix))
            continue;
        for (size_t i = 0; i < TENON_COUNT(feeder->norms) && feeder->norms[i]; i++) {
            const tenon_name norm_name = tenon_print_name("%.*s.%s.weight", (int)(dot - name), name, feeder->norms[i]);
            const tenon_tensor *norm = tenon_find_tensor(source, norm_name.text);
            if (norm)
                return norm;
        }
    }
    return NULL;
}

const float *guess_importance(tenon_source *source, const tenon_tensor *tensor, bool is_output)
{
    const tenon_tensor *norm =
        is_output ? tenon_find_tensor(source, "output_norm.weight") : find_layer_norm(source, tensor->name);
    const uint64_t width = tenon_shape_width(&tensor->shape);
    if (!norm || !tenon_shape_equal(&norm->shape, TENON_SHAPE(width)))
        return NULL;
    float *columns = source->api->allocate(source, width * sizeof *columns);
    tenon_fault fault;
    if (!columns)
        return NULL;
    if (tenon_read_floats(norm, 0, 1, columns, &fault) != TENON_OK) {
        source->api->fail(source, &fault);
        return NULL;
    }

    double total = 0;
    for (uint64_t i = 0; i < width; i++)
        total += (double)columns[i] * columns[i];
    if (!isfinite(total) || total == 0) /* refused when its turn comes */
        return NULL;
    for (uint64_t i = 0; i < width; i++)
        columns[i] = (float)(1 - NORM_SHARE + NORM_SHARE * columns[i] * columns[i] * (double)width / total);
    return columns;
}
