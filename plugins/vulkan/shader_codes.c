#include "shader_codes.h"

/* The build compiles each shader to a list of numbers. */
static const uint32_t attention_code[] = {
#include "attention.inc"
};
static const uint32_t conv_code[] = {
#include "conv.inc"
};
static const uint32_t delta_code[] = {
#include "delta.inc"
};
static const uint32_t gather_code[] = {
#include "gather.inc"
};
static const uint32_t heads_code[] = {
#include "heads.inc"
};
static const uint32_t map_code[] = {
#include "map.inc"
};
static const uint32_t matvec_code[] = {
#include "matvec.inc"
};
static const uint32_t merge_code[] = {
#include "merge.inc"
};
static const uint32_t mix_code[] = {
#include "mix.inc"
};
static const uint32_t norm_code[] = {
#include "norm.inc"
};
static const uint32_t route_code[] = {
#include "route.inc"
};
static const uint32_t shortlist_code[] = {
#include "shortlist.inc"
};
static const uint32_t sort_code[] = {
#include "sort.inc"
};
static const uint32_t tile_code[] = {
#include "tile.inc"
};
#ifdef HAS_COOPERATIVE_SHADER
static const uint32_t tile_cooperative_code[] = {
#include "tile_cooperative.inc"
};
#endif

const struct shader_code shader_codes[] = {
    [SHADER_ATTENTION] = {attention_code, sizeof attention_code},
    [SHADER_CONV] = {conv_code, sizeof conv_code},
    [SHADER_DELTA] = {delta_code, sizeof delta_code},
    [SHADER_GATHER] = {gather_code, sizeof gather_code},
    [SHADER_HEADS] = {heads_code, sizeof heads_code},
    [SHADER_MAP] = {map_code, sizeof map_code},
    [SHADER_MATVEC] = {matvec_code, sizeof matvec_code},
    [SHADER_MERGE] = {merge_code, sizeof merge_code},
    [SHADER_MIX] = {mix_code, sizeof mix_code},
    [SHADER_NORM] = {norm_code, sizeof norm_code},
    [SHADER_ROUTE] = {route_code, sizeof route_code},
    [SHADER_SHORTLIST] = {shortlist_code, sizeof shortlist_code},
    [SHADER_SORT] = {sort_code, sizeof sort_code},
    [SHADER_TILE] = {tile_code, sizeof tile_code},
#ifdef HAS_COOPERATIVE_SHADER
    [SHADER_TILE_COOPERATIVE] = {tile_cooperative_code, sizeof tile_cooperative_code},
#endif
};
