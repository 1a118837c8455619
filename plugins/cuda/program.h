/* A program is a CUDA graph for each class of steps. A step uploads its description, and replays one. */
#ifndef TENON_CUDA_PROGRAM_H
#define TENON_CUDA_PROGRAM_H

#include <tenon/plugin/backend.h>

/* As the members of tenon_backend. */
tenon_status program_plan(tenon_device *device, const tenon_segment *segment, uint64_t *scratch_bytes,
                          tenon_fault *fault);
tenon_status program_compile(tenon_device *device, const tenon_segment *segment, tenon_program **program,
                             tenon_fault *fault);
void program_free(tenon_device *device, tenon_program *program);
tenon_status program_run(tenon_device *device, tenon_program *program, const tenon_step *step, tenon_fault *fault);

#endif
