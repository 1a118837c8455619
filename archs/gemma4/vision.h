/* Gemma 4's image encoder: vision.c has its mathematics, vision_names.c its dialects, and pictures.c its sizes. */
#ifndef TENON_ARCHS_GEMMA4_VISION_H
#define TENON_ARCHS_GEMMA4_VISION_H

#include "sdk/arch/arch.h"
#include "sdk/arch/vision/tower.h"

#define FEED_TABLE_ROWS "table_rows" /* I32 [2]: a patch's two rows of the position table */

extern const tenon_vision vision;

/* False if the source has no encoder. */
bool translate_vision(tenon_source *source);

void build_vision(tenon_graph *g);

/* Whether, on sliding layers, an image's tokens see each other. */
bool images_are_spans(tenon_source *model);

#endif
