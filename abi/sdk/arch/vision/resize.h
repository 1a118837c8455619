/* Bicubic resampling, with the filter widened when it shrinks. It rounds as torchvision does on bytes, which is what
 * transformers' processors use by default. */
#ifndef TENON_SDK_ARCH_VISION_RESIZE_H
#define TENON_SDK_ARCH_VISION_RESIZE_H

#include <tenon/plugin/vision.h>

/* Writes 3 * `width` * `height` bytes. No side is 0. */
tenon_status tenon_resize(const tenon_pixels *from, uint32_t width, uint32_t height, uint8_t *to, tenon_fault *fault);

#endif
