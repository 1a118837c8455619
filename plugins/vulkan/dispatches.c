#include "dispatches.h"

#include "sdk/checked.h"

#define OCTET 8
#define MOST_LONE_ROWS 16
#define USUAL_HEAD_SIZE 128

/* A narrower matrix of floats gains nothing from cooperative matrices, so it keeps its activations in F32. */
#define LEAST_ROUNDED_COLUMNS 256

/* Vulkan doesn't tell how large a GPU is. So many workgroups of attention fill most. */
#define WORKGROUPS_TO_FILL 128
#define MOST_SPLITS 32
#define SOFTWARE_SPLITS 2

static bool is_software(const tenon_device *device)
{
    return device->hardware.properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
}

/* Software runs a workgroup's subgroups in turn, so there one is enough. */
static uint32_t usual_threads(const tenon_device *device)
{
    return is_software(device) ? (uint32_t)tenon_max(device->hardware.v13.maxSubgroupSize, 16) : MOST_THREADS;
}

static struct dispatch by_workgroups(const tenon_device *device, enum shader shader, uint64_t down, uint64_t across)
{
    return (struct dispatch){{shader, {[CONSTANT_THREADS] = usual_threads(device)}}, down, across};
}

static struct dispatch by_threads(const tenon_device *device, enum shader shader, uint64_t down, uint64_t threads)
{
    return by_workgroups(device, shader, down, tenon_divide_up(threads, usual_threads(device)));
}

static struct dispatch with_constant(struct dispatch dispatch, uint32_t id, uint32_t value)
{
    dispatch.variant.constants[id] = value;
    return dispatch;
}

static struct dispatch product_dispatch(const tenon_device *device, const tenon_gpu_launch *launch)
{
    const struct gpu_product *product = &launch->arguments.product;
    const uint32_t span = launch->tiles > 0 ? TILE_ROWS : MATVEC_ROWS;
    struct dispatch dispatch =
        by_workgroups(device, SHADER_MATVEC, launch->tiles, tenon_gpu_count_bands(product, span));
    uint32_t *constants = dispatch.variant.constants;
    constants[CONSTANT_FORMAT] = product->format;
    constants[CONSTANT_FIRST] = product->columns % OCTET == 0;
    if (launch->tiles == 0) {
        const uint64_t slots = (uint64_t)launch->rows * product->row_slots;
        constants[CONSTANT_SECOND] = product->ids || slots == 1 ? 1 : MATVEC_VECTORS;
        dispatch.down = tenon_divide_up(slots, constants[CONSTANT_SECOND]);
        return dispatch;
    }

    dispatch.variant.shader = SHADER_TILE;
    constants[CONSTANT_THREADS] = MOST_THREADS;
    const uint32_t side = device->hardware.matrix_side;
    const bool fits_halves =
        GPU_IS_QUANTISED(product->format) || (product->format == GPU_F16 && product->columns >= LEAST_ROUNDED_COLUMNS);
    if (side > 0 && fits_halves) {
        dispatch.variant.shader = SHADER_TILE_COOPERATIVE;
        constants[CONSTANT_SECOND] = side;
        constants[CONSTANT_THIRD] =
            TILE_ROWS * TILE_SLOTS / (side * side) / (MOST_THREADS / device->hardware.v11.subgroupSize);
    }
    return dispatch;
}

static uint32_t power_of_two_from(uint64_t least)
{
    uint32_t power = 1;
    while (power < least)
        power *= 2;
    return power;
}

static struct dispatch attention_dispatch(const tenon_device *device, const tenon_gpu_launch *launch)
{
    const struct gpu_attention *attention = &launch->arguments.attention;
    const struct gpu_cache *cache = &attention->cache;
    const uint32_t group = attention->heads / cache->heads;
    const uint32_t queries = launch->rows > MOST_LONE_ROWS ? 8 : group > 1 ? 4 : 1;
    const uint32_t value_lanes = power_of_two_from(tenon_divide_up(cache->value_size, OCTET));

    /* Each sequence may end with a run that is not full. */
    const uint64_t runs = tenon_min(launch->rows * tenon_divide_up(group, queries),
                                    (uint64_t)launch->rows * group / queries + launch->sequences);
    return (struct dispatch){
        {SHADER_ATTENTION,
         {[CONSTANT_THREADS] = (uint32_t)tenon_max(usual_threads(device), value_lanes),
          [CONSTANT_FORMAT] = cache->format,
          [CONSTANT_FIRST] = queries,
          [CONSTANT_SECOND] = (cache->key_size <= USUAL_HEAD_SIZE ? USUAL_HEAD_SIZE : GPU_MOST_HEAD_SIZE) / OCTET}},
        runs,
        (uint64_t)cache->heads * tenon_max(attention->splits, 1)};
}

static struct dispatch shape_dispatch(const tenon_device *device, const tenon_gpu_launch *launch)
{
    const union tenon_gpu_arguments *a = &launch->arguments;
    const uint64_t rows = launch->rows;
    switch (launch->kind) {
    case TENON_GPU_MAP:
        return with_constant(by_threads(device, SHADER_MAP, rows, a->map.count), CONSTANT_FIRST, a->map.function.kind);
    case TENON_GPU_NORM:
        return by_threads(device, SHADER_NORM, rows * a->norm.vectors,
                          a->norm.kind == GPU_NO_NORM ? tenon_divide_up(a->norm.width, OCTET) : 1);
    case TENON_GPU_PRODUCT:
        return product_dispatch(device, launch);
    case TENON_GPU_SORT:
        return by_workgroups(device, SHADER_SORT, 1, 1);
    case TENON_GPU_HEADS:
        return with_constant(by_workgroups(device, SHADER_HEADS, rows, a->heads.head_count), CONSTANT_FORMAT,
                             a->heads.cache.format);
    case TENON_GPU_ATTENTION:
        return attention_dispatch(device, launch);
    case TENON_GPU_MERGE:
        return by_workgroups(device, SHADER_MERGE, rows * a->attention.heads, 1);
    case TENON_GPU_GATHER:
        return with_constant(by_threads(device, SHADER_GATHER, rows * a->gather.row_ids,
                                        a->gather.width / (GPU_IS_QUANTISED(a->gather.format) ? GPU_GROUP : 1)),
                             CONSTANT_FORMAT, a->gather.format);
    case TENON_GPU_ROUTE:
        return by_workgroups(device, SHADER_ROUTE, rows, 1);
    case TENON_GPU_MIX:
        return by_threads(device, SHADER_MIX, rows, a->mix.width);
    case TENON_GPU_CONV:
        return by_threads(device, SHADER_CONV, rows, a->conv.channels);
    case TENON_GPU_DELTA:
        return with_constant(
            by_workgroups(device, SHADER_DELTA, launch->sequences,
                          a->delta.value_heads * tenon_divide_up(a->delta.value_size, usual_threads(device))),
            CONSTANT_FIRST, a->delta.key_size);
    default:
        return by_workgroups(device, SHADER_SHORTLIST, rows, a->shortlist.piece_count);
    }
}

struct dispatch dispatch_of(const tenon_device *device, const tenon_gpu_launch *launch)
{
    const bool is_lavapipe = is_software(device) && device->hardware.properties.vendorID == VK_VENDOR_ID_MESA;
    return with_constant(shape_dispatch(device, launch), CONSTANT_IS_LAVAPIPE, is_lavapipe);
}

uint64_t work_of(const tenon_gpu_launch *launch, uint32_t max_length)
{
    /* A weight that serves one vector takes about as long as so many that serve a tile. */
    const uint64_t lone_cost = launch->rows <= MOST_LONE_ROWS ? 16 : 1;
    if (launch->kind == TENON_GPU_ATTENTION) {
        const struct gpu_attention *attention = &launch->arguments.attention;
        const uint64_t tokens = attention->window > 0 && attention->causal ? attention->window : max_length;
        return lone_cost * launch->rows * attention->heads * tokens *
               (attention->cache.key_size + attention->cache.value_size);
    }
    uint64_t work = 0;
    const struct gpu_product *product = &launch->arguments.product;
    for (uint32_t i = 0; launch->kind == TENON_GPU_PRODUCT && i < product->part_count; i++)
        work += lone_cost * launch->rows * product->row_slots * product->columns * product->parts[i].height;
    return work;
}

static uint32_t count_splits(void *device, const tenon_gpu_launch *launch)
{
    const struct dispatch dispatch = attention_dispatch(device, launch);
    return (uint32_t)tenon_min(WORKGROUPS_TO_FILL / (dispatch.down * dispatch.across),
                               is_software(device) ? SOFTWARE_SPLITS : MOST_SPLITS);
}

tenon_gpu_traits traits_of(tenon_device *device)
{
    return (tenon_gpu_traits){.device = device,
                              .most_lone_rows = MOST_LONE_ROWS,
                              .tile_slots = TILE_SLOTS,
                              .count_splits = count_splits,
                              .locate = buffer_locate};
}
