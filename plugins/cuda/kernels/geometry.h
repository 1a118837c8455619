/* The shapes of blocks, which the kernels and the host must agree on. None has been tuned on a real GPU. */
#ifndef TENON_CUDA_KERNELS_GEOMETRY_H
#define TENON_CUDA_KERNELS_GEOMETRY_H

#define WARP 32u

/* For the kernels that give a thread to each element, or a warp to each item. */
#define PLAIN_THREADS 128u
#define MOST_NORM_THREADS 1024u
#define SORT_THREADS 512u
#define SHORTLIST_THREADS 512u

/* A team of lanes multiplies two rows by a few vectors. */
#define MATVEC_THREADS 128u
#define MATVEC_VECTORS 4u

/* Eight warps have 32 rows and 32 slots each. */
#define TILE_THREADS 256u
#define TILE_ROWS 128u
#define TILE_SLOTS 64u

/* The queries of a block share a head of the cache. */
#define ATTEND_THREADS 128u
#define ATTEND_QUERIES 4u
#define FLASH_MOST_WARPS 4u
#define FLASH_WARP_QUERIES 16u
#define FLASH_TOKENS 32u
#define FLASH_PADDING 8u /* halves after a row in shared memory, so that eight rows fall in different banks */

#define DELTA_THREADS 128u
#define DELTA_COLUMNS 32u

#endif
