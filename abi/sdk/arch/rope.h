/* Rotary positions. Every kind of scaling comes down to a frequency for each pair, and a magnitude. */
#ifndef TENON_SDK_ARCH_ROPE_H
#define TENON_SDK_ARCH_ROPE_H

#include <stdbool.h>

#include "sdk/arch/ops.h"

#define TENON_MOST_ROTATED 4096

typedef struct tenon_rope_settings {
    uint32_t rotated; /* how many elements of a head turn */
    bool adjacent;
    float base;
    float factor;         /* by which positions are compressed */
    float magnitude;      /* of the rotation */
    const char *divisors; /* the name of a tensor with one for each pair's frequency, or NULL */

    /* YaRN compresses only the pairs that turn few times within the original context. */
    bool yarn;
    bool yarn_rounds; /* the ends of its ramp, to whole pairs */
    uint32_t original_length;
    float turns_fast;
    float turns_slow;
} tenon_rope_settings;

/* From the usual GGUF keys, and the tensor rope_freqs if there is one. */
tenon_rope_settings tenon_read_rope(tenon_source *source, uint32_t head_size);

tenon_rotation tenon_make_rotation(tenon_graph *g, const tenon_rope_settings *settings);

/* Sets those keys and that tensor from config.json, in its old form or its new one. The head sizes are translated. */
void tenon_translate_rope(tenon_source *source);

/* For a model that turns all of each head. A head count that is wrong can leave every tensor's shape right, and then
 * only the stated rotary size gives it away. */
void tenon_require_whole_rotation(tenon_source *source);

#endif
