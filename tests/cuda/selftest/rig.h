/* Driving the stand-in directly. Each test is a process of its own, so nothing is given back. */
#ifndef TENON_TESTS_CUDA_SELFTEST_RIG_H
#define TENON_TESTS_CUDA_SELFTEST_RIG_H

#include <criterion/criterion.h>
#include <cuda.h>

#define SUCCEEDS(call) cr_assert_eq(call, CUDA_SUCCESS, "%s: %s", #call, complaints())

/* Plays these GPUs, makes the first one's context current, and returns a stream. */
CUstream start_driver(const char *version, const char *sms);

/* All that the stand-in has said so far. */
const char *complaints(void);

/* A file that the build made in this folder. */
const char *made_file(const char *name);

CUfunction function_in(const char *image, const char *name);

/* With `from` NULL the memory stays unwritten. */
CUdeviceptr upload(CUstream stream, const void *from, size_t bytes);
void download(CUstream stream, void *to, CUdeviceptr from, size_t bytes);

/* Queues a kernel that takes two pointers, as one block. */
CUresult launch(CUstream stream, CUfunction function, unsigned threads, CUdeviceptr in, CUdeviceptr out);

/* Uploads, launches and downloads. */
void compute(CUstream stream, CUfunction function, unsigned threads, const void *in, size_t in_bytes, void *out,
             size_t out_bytes);

#endif
