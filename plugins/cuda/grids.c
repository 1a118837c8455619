#include "grids.h"

#include "kernels/geometry.h"
#include "sdk/backend/range.h"
#include "sdk/checked.h"

#define MOST_BLOCKS_ACROSS 65535
#define FIRST_WITH_TENSOR_CORES 75
#define OCTET 8

/* Up to here the passes of a product find each other's weights in the cache, and a tile would be mostly empty. */
#define MOST_LONE_ROWS 16

/* A narrower matrix gains nothing from tensor cores, so it keeps its activations in F32. */
#define LEAST_F16_TILE_COLUMNS 256

/* Of attention, that a multiprocessor should have to hide the latency of memory. */
#define BLOCKS_TO_FILL 4

static const char *const matvec_kernels[GPU_FORMAT_COUNT] = {
    "matvec_f32",     "matvec_f16",    "matvec_bf16",   "matvec_q4_0",    "matvec_q4_1",  "matvec_q5_0",
    "matvec_q5_1",    "matvec_q8_0",   "matvec_q2_k",   "matvec_q3_k",    "matvec_q4_k",  "matvec_q5_k",
    "matvec_q6_k",    "matvec_iq4_nl", "matvec_iq4_xs", "matvec_mxfp4",   "matvec_iq1_s", "matvec_iq1_m",
    "matvec_iq2_xxs", "matvec_iq2_xs", "matvec_iq2_s",  "matvec_iq3_xxs", "matvec_iq3_s",
};

/* The kernel finds its place across with block_across(). */
static struct grid spread(const char *kernel, uint64_t down, uint64_t across, uint32_t threads)
{
    const uint64_t layers = tenon_divide_up(across, MOST_BLOCKS_ACROSS);
    return (struct grid){kernel, {down, tenon_divide_up(across, layers), layers}, {threads, 1}, 0};
}

static struct grid by_threads(const char *kernel, uint64_t rows, uint64_t threads)
{
    return spread(kernel, rows, tenon_divide_up(threads, PLAIN_THREADS), PLAIN_THREADS);
}

static struct grid matvec_grid(const tenon_gpu_launch *launch)
{
    const struct gpu_product *product = &launch->arguments.product;
    const uint64_t slots = (uint64_t)launch->rows * product->row_slots;
    const uint32_t pieces = product->columns / (GPU_IS_QUANTISED(product->format) ? GPU_GROUP : OCTET);

    /* Each lane has at least two pieces of a row, so that one is fetched while the other is multiplied. */
    const uint32_t lanes = pieces >= 2 * WARP ? WARP : pieces >= WARP ? WARP / 2 : WARP / 4;
    const uint32_t teams = MATVEC_THREADS / lanes;
    const uint64_t passes = product->ids ? slots : tenon_divide_up(slots, MATVEC_VECTORS);
    struct grid grid =
        spread(matvec_kernels[GPU_SERIAL(product->format)], passes, tenon_gpu_count_bands(product, 2 * teams), lanes);
    grid.threads[1] = teams;
    return grid;
}

static const char *tile_kernel(const tenon_device *device, const struct gpu_product *product)
{
    if (GPU_HAS(product->format, GPU_HALVES))
        return "tile_half_groups";
    if (GPU_IS_QUANTISED(product->format))
        return GPU_HAS(product->format, GPU_OFFSETS) ? "tile_offsets" : "tile_steps";
    const bool rounds = product->format != GPU_F32 && product->columns >= LEAST_F16_TILE_COLUMNS;
    return rounds && device->code_path >= FIRST_WITH_TENSOR_CORES ? "tile_f16" : "tile_f32";
}

/* No kernel if the queries are too few for tensor cores, or the heads too large for shared memory. */
static struct grid flash_grid(const tenon_device *device, const tenon_gpu_launch *launch)
{
    const struct gpu_attention *attention = &launch->arguments.attention;
    const struct gpu_cache *cache = &attention->cache;
    if (launch->rows <= MOST_LONE_ROWS || cache->format == GPU_F32 || device->code_path < FIRST_WITH_TENSOR_CORES)
        return (struct grid){0};
    const uint32_t values = cache->value_size <= 64 ? 64 : cache->value_size <= 128 ? 128 : 256;
    const char *kernel = values == 64 ? "flash_attend_64" : values == 128 ? "flash_attend_128" : "flash_attend_256";
    const uint64_t key_halves = tenon_round_up(cache->key_size, 16) + FLASH_PADDING;
    for (uint32_t warps = FLASH_MOST_WARPS; warps >= 2; warps /= 2) {
        const uint32_t queries = warps * FLASH_WARP_QUERIES;
        const uint64_t bytes = 2 * ((queries + FLASH_TOKENS) * key_halves + FLASH_TOKENS * (values + FLASH_PADDING));
        if (bytes > (uint64_t)device->most_shared_bytes)
            continue;
        const uint64_t runs = (uint64_t)launch->rows * (attention->heads / cache->heads) / queries +
                              tenon_min(launch->sequences, launch->rows);
        return (struct grid){kernel,
                             {runs * cache->heads, attention->splits, tenon_divide_up(cache->value_size, values)},
                             {warps * WARP, 1},
                             (uint32_t)bytes};
    }
    return (struct grid){0};
}

static struct grid attention_grid(const tenon_device *device, const tenon_gpu_launch *launch)
{
    const struct grid flash = flash_grid(device, launch);
    if (flash.kernel)
        return flash;
    const struct gpu_attention *attention = &launch->arguments.attention;
    const uint32_t format = attention->cache.format;
    const char *kernel = format == GPU_F32    ? "attend_f32"
                         : format == GPU_F16  ? "attend_f16"
                         : format == GPU_Q8_0 ? "attend_q8_0"
                                              : "attend_q4_0";
    const uint64_t chunks = tenon_divide_up(attention->heads / attention->cache.heads, ATTEND_QUERIES);
    return (struct grid){
        kernel, {chunks * launch->rows * attention->cache.heads, attention->splits, 1}, {ATTEND_THREADS, 1}, 0};
}

static struct grid norm_grid(const tenon_gpu_launch *launch)
{
    const struct gpu_norm *norm = &launch->arguments.norm;
    const uint64_t threads = tenon_min(tenon_round_up(tenon_divide_up(norm->width, OCTET), WARP), MOST_NORM_THREADS);
    return spread("normalise", (uint64_t)launch->rows * norm->vectors, 1, (uint32_t)threads);
}

static struct grid delta_grid(const tenon_gpu_launch *launch)
{
    const struct gpu_delta *delta = &launch->arguments.delta;
    return (struct grid){delta->key_size <= 128 ? "delta_rule_128" : "delta_rule_256",
                         {launch->sequences, delta->value_heads, tenon_divide_up(delta->value_size, DELTA_COLUMNS)},
                         {DELTA_THREADS, 1},
                         0};
}

struct grid grid_of(const tenon_device *device, const tenon_gpu_launch *launch)
{
    const union tenon_gpu_arguments *a = &launch->arguments;
    const uint64_t rows = launch->rows;
    switch (launch->kind) {
    case TENON_GPU_MAP:
        return by_threads("map", rows, a->map.count);
    case TENON_GPU_NORM:
        return norm_grid(launch);
    case TENON_GPU_PRODUCT:
        if (launch->tiles == 0)
            return matvec_grid(launch);
        return spread(tile_kernel(device, &a->product), launch->tiles, tenon_gpu_count_bands(&a->product, TILE_ROWS),
                      TILE_THREADS);
    case TENON_GPU_SORT:
        return spread("sort_slots", 1, 1, SORT_THREADS);
    case TENON_GPU_HEADS:
        return by_threads("prepare_heads", rows, (uint64_t)a->heads.head_count * WARP);
    case TENON_GPU_ATTENTION:
        return attention_grid(device, launch);
    case TENON_GPU_MERGE:
        return by_threads("merge_splits", rows * a->attention.heads, 1);
    case TENON_GPU_GATHER:
        return by_threads("gather", rows * a->gather.row_ids,
                          tenon_divide_up(a->gather.width, GPU_IS_QUANTISED(a->gather.format) ? GPU_GROUP : OCTET));
    case TENON_GPU_ROUTE:
        return by_threads("route", tenon_divide_up(rows * WARP, PLAIN_THREADS), 1);
    case TENON_GPU_MIX:
        return by_threads("mix", rows, a->mix.width);
    case TENON_GPU_CONV:
        return by_threads("convolve", rows, a->conv.channels);
    case TENON_GPU_DELTA:
        return delta_grid(launch);
    default:
        return spread("shortlist", rows, a->shortlist.piece_count, SHORTLIST_THREADS);
    }
}

static uint32_t count_splits(void *user, const tenon_gpu_launch *launch)
{
    const tenon_device *device = user;
    const struct grid grid = attention_grid(device, launch);
    return (uint32_t)tenon_min((uint64_t)device->multiprocessors * BLOCKS_TO_FILL / (grid.blocks[0] * grid.blocks[2]),
                               WARP);
}

static tenon_status locate(void *device, tenon_buffer *buffer, uint64_t offset, uint64_t stride, uint64_t count,
                           bool may_scatter, struct gpu_array *array, tenon_fault *fault)
{
    (void)device;
    (void)may_scatter;
    TENON_TRY(tenon_check_range(buffer ? buffer->bytes : 0, offset, tenon_product(stride, count), fault));
    *array = (struct gpu_array){.base = buffer ? buffer->address + offset : 0, .stride = (uint32_t)stride};
    return TENON_OK;
}

tenon_gpu_traits traits_of(tenon_device *device)
{
    return (tenon_gpu_traits){.device = device,
                              .most_lone_rows = MOST_LONE_ROWS,
                              .tile_slots = TILE_SLOTS,
                              .count_splits = count_splits,
                              .locate = locate};
}
