#ifndef GPT2_H
#define GPT2_H

#include "sdk/arch/arch.h"

void translate(tenon_source *source);

/* Takes x [n], a weight [n] and a bias [n], and the attribute "epsilon". */
extern const tenon_op layer_norm_op;

#endif
