#ifndef TENON_ARCHS_GEMMA4_NAMES_H
#define TENON_ARCHS_GEMMA4_NAMES_H

#include "sdk/arch/arch.h"

/* Turns any dialect into llama.cpp's, which is what the forward pass reads. */
void translate(tenon_source *source);

/* The same for a gemma4-assistant. */
uint32_t is_assistant(tenon_source *source);
void translate_assistant(tenon_source *source);

/* Adds the keys that llama.cpp needs besides. */
void prepare_file(tenon_source *source);

#endif
