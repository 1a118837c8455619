/* Qwen3.5's image encoder: vision.c has its mathematics, vision_names.c its dialects, and pictures.c its sizes. */
#ifndef TENON_ARCHS_QWEN35MOE_VISION_H
#define TENON_ARCHS_QWEN35MOE_VISION_H

#include "sdk/arch/arch.h"
#include "sdk/arch/vision/tower.h"

/* A patch lies between four entries of the position table. */
#define CORNERS 4
#define FEED_CORNERS "corners"             /* I32 */
#define FEED_CORNER_SHARES "corner_shares" /* F32 */

extern const tenon_vision vision;

/* False if the source has no encoder. */
bool translate_vision(tenon_source *source);

void build_vision(tenon_graph *g);

#endif
