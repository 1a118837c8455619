#ifndef TENON_ARCHS_GPTOSS_NAMES_H
#define TENON_ARCHS_GPTOSS_NAMES_H

#include "sdk/arch/arch.h"

/* Turns any dialect into llama.cpp's, which is what the forward pass reads. */
void translate(tenon_source *source);

/* Adds the keys that llama.cpp needs besides. */
void prepare_file(tenon_source *source);

#endif
