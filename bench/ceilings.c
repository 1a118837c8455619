/* bench-ceilings [THREADS [LAPS]]: what no runtime can exceed on this machine, as JSON. Reading memory bounds
 * generation, and multiplying bytes bounds a prompt. The best lap counts, since other processes only slow one down. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "device.h"
#include "sdk/os/pages.h"
#include "sdk/os/thread.h"

#define READ_BYTES (UINT64_C(512) << 20) /* well beyond most caches */
#define LINE_BYTES 64u
#define MOST_STREAMS 4u
#define USUAL_LAPS 12

/* A burst is so many independent multiply-adds, which hides their latency. Assembly keeps the compiler from
 * simplifying them. */
#define BURST_LENGTH 12
#define BURSTS 1000000
#if defined(__x86_64__)
#define SUMS "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5", "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12"
#else
#define SUMS "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7", "v8", "v9", "v10", "v11"
#endif
#define REPEAT_BURST(instructions)                                                                                     \
    for (int burst = 0; burst < BURSTS; burst++)                                                                       \
    __asm__ volatile(".irp n,0,1,2,3,4,5,6,7,8,9,10,11\n" instructions "\n.endr" ::: SUMS)

/* Of pairs of bytes, in one instruction. */
static const unsigned products[ISA_COUNT] = {
    [ISA_AVX2] = 32, [ISA_AVXVNNI] = 32, [ISA_AVX512] = 64, [ISA_NEON] = 8, [ISA_DOTPROD] = 16, [ISA_I8MM] = 32};

static void multiply(const struct worker *worker, void *argument)
{
    (void)worker;
    const enum isa isa = *(const enum isa *)argument;
#if defined(__x86_64__)
    if (isa == ISA_AVX2)
        REPEAT_BURST("vpmaddubsw %%ymm14, %%ymm15, %%ymm12\n vpaddw %%ymm12, %%ymm\\n, %%ymm\\n");
    if (isa == ISA_AVXVNNI)
        REPEAT_BURST("%{vex%} vpdpbusd %%ymm14, %%ymm15, %%ymm\\n");
    if (isa == ISA_AVX512)
        REPEAT_BURST("vpdpbusd %%zmm14, %%zmm15, %%zmm\\n");
    if (isa != ISA_PORTABLE)
        __asm__ volatile("vzeroupper");
#elif defined(__aarch64__)
    if (isa == ISA_NEON)
        REPEAT_BURST("smlal v\\n\\().8h, v14.8b, v15.8b");
    if (isa == ISA_DOTPROD)
        REPEAT_BURST(".arch armv8.2-a+dotprod\n sdot v\\n\\().4s, v14.16b, v15.16b");
    if (isa == ISA_I8MM)
        REPEAT_BURST(".arch armv8.2-a+i8mm\n smmla v\\n\\().4s, v14.16b, v15.16b");
#endif
}

struct reading {
    const volatile char *memory;
    size_t streams; /* for each worker */
};

/* One byte brings its whole cache line. */
static void read_memory(const struct worker *worker, void *argument)
{
    const struct reading reading = *(const struct reading *)argument;
    const size_t length = READ_BYTES / worker->count / reading.streams;
    const volatile char *share = reading.memory + worker->index * reading.streams * length;
    for (size_t at = 0; at < length; at += LINE_BYTES) {
        for (size_t stream = 0; stream < reading.streams; stream++)
            (void)share[stream * length + at];
    }
}

static double best_nanoseconds(struct team *team, void (*work)(const struct worker *, void *), void *argument,
                               long laps)
{
    double best = INFINITY;
    for (long lap = 0; lap < laps; lap++) {
        const uint64_t start = tenon_nanoseconds();
        team_run(team, work, argument);
        best = fmin(best, (double)(tenon_nanoseconds() - start));
    }
    return best;
}

int main(int argc, char **argv)
{
    const long threads = argc > 1 ? strtol(argv[1], NULL, 10) : 1;
    const long laps = argc > 2 ? strtol(argv[2], NULL, 10) : USUAL_LAPS;
    if (argc > 3 || threads < 1 || threads > DEVICE_MOST_THREADS || laps < 1) {
        (void)fputs("usage: bench-ceilings [THREADS [LAPS]]\n", stderr);
        return 2;
    }

    tenon_fault fault = {0};
    enum isa isa = ISA_PORTABLE;
    struct team *team = NULL;
    char *memory = tenon_map_pages(READ_BYTES);
    if (!memory || isa_choose(&isa, &fault) != TENON_OK || team_create((uint32_t)threads, &team, &fault) != TENON_OK) {
        (void)fprintf(stderr, "bench-ceilings: %s\n", memory ? fault.cause : "out of memory");
        return 1;
    }

    memset(memory, 1, READ_BYTES);
    double read_time = INFINITY;
    for (size_t streams = 1; streams <= MOST_STREAMS; streams *= 2)
        read_time = fmin(read_time, best_nanoseconds(team, read_memory, &(struct reading){memory, streams}, laps));
    const double work = (double)threads * BURSTS * BURST_LENGTH * products[isa];
    printf("{\"set\": \"%s\", \"read_gb_per_s\": %.1f, \"int8_g_per_s\": %.0f}\n", isa_name(isa),
           (double)READ_BYTES / read_time, work / best_nanoseconds(team, multiply, &isa, 4 * laps));

    team_free(team);
    tenon_unmap_pages(memory, READ_BYTES);
    return 0;
}
