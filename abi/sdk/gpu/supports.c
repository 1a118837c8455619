#include "sdk/gpu/supports.h"

#include "sdk/backend/standard.h"
#include "sdk/gpu/arguments.h"
#include "sdk/shape.h"

uint32_t tenon_gpu_supports(tenon_device *device, const tenon_node *node)
{
    (void)device;
    const enum tenon_standard standard = tenon_standard_of(node);
    if (standard == TENON_EXPERT_MATMUL)
        return node->inputs[1]->shape.dims[0] <= GPU_MOST_EXPERTS;
    if (standard == TENON_DELTA_RULE)
        return tenon_shape_width(&node->inputs[0]->shape) <= GPU_MOST_DELTA_KEY_SIZE;
    if (standard == TENON_ATTENTION || standard == TENON_CACHE_WRITE) {
        const uint64_t *dims = node->inputs[standard == TENON_ATTENTION]->shape.dims;
        return dims[1] <= GPU_MOST_HEAD_SIZE && dims[2] <= GPU_MOST_HEAD_SIZE;
    }
    return standard != TENON_NOT_STANDARD;
}
