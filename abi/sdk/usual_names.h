/* The names in llama.cpp's dialect that mean something for every architecture. */
#ifndef TENON_SDK_USUAL_NAMES_H
#define TENON_SDK_USUAL_NAMES_H

#include "sdk/c_strings.h"

#define TENON_KEY_ARCHITECTURE "general.architecture"

#define TENON_LAYER_PREFIX "blk."
#define TENON_TOKEN_TABLE "token_embd.weight"
#define TENON_OUTPUT_MATRIX "output.weight"

static inline bool tenon_is_layer_name(const char *tensor_name)
{
    return tenon_starts_with(tensor_name, TENON_LAYER_PREFIX);
}

/* Of an encoder of images or sound, or of its projector. */
static inline bool tenon_is_encoder_name(const char *tensor_name)
{
    return tenon_starts_with(tensor_name, "v.") || tenon_starts_with(tensor_name, "a.") ||
           tenon_starts_with(tensor_name, "mm.");
}

#endif
