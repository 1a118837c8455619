/* The code that this build carries, and how well it fits a GPU. */
#ifndef TENON_CUDA_IMAGE_H
#define TENON_CUDA_IMAGE_H

#include "sdk/fault.h"

extern const char image_fatbin[];

/* The better, the greater. */
enum fit { FIT_BY_COMPILING = 1, FIT_SAME_MAJOR, FIT_EXACT };

/* `capability` is 86 for 8.6. TENON_ERR_UNSUPPORTED, with the reason, if nothing fits. */
tenon_status image_fit(int driver_version, int capability, enum fit *fit, tenon_fault *fault);

/* As tenon_device_info.rank: between equal fits, the newer toolkit wins. */
uint32_t image_rank(enum fit fit);

#endif
