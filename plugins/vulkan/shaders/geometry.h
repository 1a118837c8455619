/* What the shaders and the host must agree on. This header is C and GLSL at once. */
#ifndef TENON_VULKAN_SHADERS_GEOMETRY_H
#define TENON_VULKAN_SHADERS_GEOMETRY_H

/* A workgroup has at most this many threads, and is whole subgroups of any size. */
#define MOST_THREADS 128u

#define MATVEC_ROWS 16u /* of a workgroup; with a gating, half are the partner's */
#define MATVEC_VECTORS 4u

#define TILE_ROWS 64u
#define TILE_SLOTS 32u

#define DELTA_ROWS 8u

/* The ids of the specialisation constants. What the numbered ones mean is each shader's own. */
#define CONSTANT_THREADS 0
#define CONSTANT_FORMAT 1
#define CONSTANT_FIRST 2
#define CONSTANT_SECOND 3
#define CONSTANT_THIRD 4
#define CONSTANT_IS_LAVAPIPE 5
#define CONSTANT_COUNT 6

#endif
