/* Fetching weights and activations before a kernel reaches them. */
#ifndef TENON_CPU_MATMUL_PREFETCH_H
#define TENON_CPU_MATMUL_PREFETCH_H

#include "matmul/panel.h"

#if defined(__AVX2__) && !defined(__AVX512F__)
/* On Zen 3 one fetch, 1280 to 2048 bytes ahead, generates about 10% faster than the two below. */
#define STREAM_FAR_AHEAD 0U
#define STREAM_NEAR_AHEAD 2048U
#else
/* A stream of weights is fetched twice: from memory far ahead, and then into the first-level cache. Two Zen 4 cores
 * read Q4_K at 45 GB/s so. With one fetch from 1024 to 3072 bytes ahead, where the processor's own runs, they read 25
 * to 38. */
#define STREAM_FAR_AHEAD 8192U
#define STREAM_NEAR_AHEAD 1024U
#endif

/* Into the first-level cache, the bytes that lie `distance` beyond these. Past the end of a matrix it is harmless. */
SPECIALISED void prefetch_ahead(const unsigned char *weights, size_t bytes, size_t distance)
{
    UNROLLED
    for (size_t offset = 0; offset < bytes; offset += LINE_BYTES)
        __builtin_prefetch(weights + distance + offset);
}

/* Asks for what a stream will reach next. */
SPECIALISED void prefetch_stream(const unsigned char *weights, size_t bytes)
{
    if (STREAM_FAR_AHEAD > 0) {
        UNROLLED
        for (size_t offset = 0; offset < bytes; offset += LINE_BYTES)
            __builtin_prefetch(weights + STREAM_FAR_AHEAD + offset, 0, 2);
    }
    prefetch_ahead(weights, bytes, STREAM_NEAR_AHEAD);
}

/* One vector reads the weights as a stream. A tile of them has time to fetch the whole of the next chunk. */
SPECIALISED void prefetch_for_slice(const struct format *format, const unsigned char *chunk, size_t slice,
                                    size_t vectors)
{
    const size_t share = chunk_bytes(format) / CHUNK_SLICES;
    if (vectors == 1)
        prefetch_stream(chunk + slice * share, share);
    else
        prefetch_ahead(chunk + slice * share, share, chunk_bytes(format));
}

/* Asks for a slice's share of the activations that follow a tile's `bytes` of them. With rows of 8192 a batch outgrows
 * the second-level cache, and this gained 5 to 14%. */
SPECIALISED void prefetch_next_tile(const void *x, size_t bytes, size_t slice)
{
    prefetch_ahead((const unsigned char *)x + slice * (bytes / CHUNK_SLICES), bytes / CHUNK_SLICES, bytes);
}

#endif
