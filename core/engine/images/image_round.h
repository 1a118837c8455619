/* The rounds in which a reply's image is computed. */
#ifndef TENON_CORE_ENGINE_IMAGES_IMAGE_ROUND_H
#define TENON_CORE_ENGINE_IMAGES_IMAGE_ROUND_H

#include "engine/replies/job.h"

/* Computes one step of an image that a job has come to; false if none has. A failure is left in that job. Needs the
 * context's locks. */
bool image_round_compute(tenon_context *context, struct job_list *jobs);

#endif
