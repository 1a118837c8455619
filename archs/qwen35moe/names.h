#ifndef TENON_ARCHS_QWEN35MOE_NAMES_H
#define TENON_ARCHS_QWEN35MOE_NAMES_H

#include "sdk/arch/arch.h"

/* Turns any dialect into llama.cpp's, which is what the forward pass reads. */
void translate(tenon_source *source);

/* The same for the prediction layer, which becomes the only block, under this number. */
#define PREDICTION_BLOCK 0
uint32_t holds_only_prediction(tenon_source *source);
void translate_prediction(tenon_source *source);

/* Adds the keys that llama.cpp needs besides. */
void prepare_file(tenon_source *source);

#endif
