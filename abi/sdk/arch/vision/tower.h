/* What vision transformers share, under the keys and names of an mmproj file. */
#ifndef TENON_SDK_ARCH_VISION_TOWER_H
#define TENON_SDK_ARCH_VISION_TOWER_H

#include "sdk/arch/names.h"
#include "sdk/arch/vision/patches.h"
#include "sdk/arch/weights.h"

/* Refuses an mmproj file whose projector is of another type. */
void tenon_require_projector_type(tenon_source *source, const char *type);

/* For a Hugging Face folder: copies the usual keys. Refuses an activation other
 * than the tanh GELU. */
void tenon_translate_vision_config(tenon_source *source);

/* Drops every tensor whose name starts with neither "v." nor "mm.". */
void tenon_keep_vision_tensors(tenon_source *source);

/* Reads the patch's side and checks the sizes, which end up in keys for tenon_load_tower(). Pixels go from -1 to 1. */
tenon_patching tenon_settle_patching(tenon_source *source, uint32_t block_side, uint32_t most_tokens);

typedef struct tenon_tower {
    uint32_t blocks;
    uint32_t width;
    uint32_t heads;
    uint32_t head_size;
    uint32_t patch_size; /* numbers in a patch */
    uint32_t block_size; /* patches in a token */
    float epsilon;
    tenon_value patches, cells, cache;
    tenon_rotation rope;
} tenon_tower;

enum tenon_cell_axis { TENON_BY_ROW, TENON_BY_COLUMN };

/* Of a head's pairs (j, j + size / 2), the first half turns along `first_axis` and the second along the other. */
tenon_tower tenon_load_tower(tenon_graph *g, float rope_base, enum tenon_cell_axis first_axis);

/* "v.blk.N." */
tenon_part tenon_tower_block(tenon_graph *g, uint32_t index);

/* Rotates q and k, and attends over the whole picture. Each is [heads, size], and the result [width]. */
tenon_value tenon_attend_to_picture(tenon_graph *g, const tenon_tower *tower, const tenon_value qkv[3], float scale);

/* From the patches' rows to the tokens': each one's patches, side by side. */
tenon_value tenon_join_blocks(tenon_graph *g, const tenon_tower *tower, tenon_value x);

/* For the model's own graph: `x`, with an image's rows in place of its tokens' if the model takes images. */
bool tenon_takes_images(tenon_source *source);
tenon_value tenon_insert_images(tenon_graph *g, tenon_value x, uint32_t width);

#endif
