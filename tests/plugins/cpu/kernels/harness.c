/* test-cpu-kernels [--time] [--set SET] [NAME]: runs the cases whose names contain NAME, for one set or all. */
#include "harness.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sdk/bytes.h"
#include "sdk/checked.h"
#include "sdk/os/thread.h"
#include "support/random.h"

#define ROUNDS 120
#define GUARD_BYTES 64
#define GUARD_FILL 0xA5
#define EXIT_SKIPPED 77

/* The fastest lap counts, since other processes only ever slow one down. */
#define LAPS 200
#define WORK_PER_LAP 400000

struct allocation {
    unsigned char *bytes;
    size_t length;
};

struct result {
    float number;
    double allowance;
};

struct ledger {
    tenon_bytes allocations;
    tenon_bytes results;
    bool overran;
    uint64_t calls;
    uint64_t lap_start;
    double best_rate; /* work per nanosecond */
};

static void insist(bool has_memory)
{
    if (has_memory)
        return;
    (void)fputs("out of memory\n", stderr);
    exit(EXIT_FAILURE);
}

uint32_t trial_size(struct trial *trial, uint32_t most, uint32_t typical)
{
    return trial->timed ? typical : 1 + random_below(&trial->seed, most);
}

void *trial_allocate(struct trial *trial, size_t bytes)
{
    const struct allocation allocation = {aligned_alloc(64, tenon_round_up(bytes + GUARD_BYTES, 64)), bytes};
    insist(allocation.bytes && tenon_bytes_append(&trial->ledger->allocations, &allocation, sizeof allocation));
    memset(allocation.bytes, 0, bytes);
    memset(allocation.bytes + bytes, GUARD_FILL, GUARD_BYTES);
    return allocation.bytes;
}

float *trial_floats(struct trial *trial, size_t count)
{
    static const float extremes[] = {0, 1e-42F, FLT_MIN, 1e-8F, 20, 87, 104, 65504, 65520, 1e9F, 1e30F, INFINITY, NAN};
    float *floats = trial_allocate(trial, count * sizeof(float));

    /* Few enough that some sums stay finite. */
    const uint32_t rarity = 1 + random_below(&trial->seed, (uint32_t)count);
    for (size_t i = 0; i < count; i++) {
        floats[i] = random_signed(&trial->seed);
        if (trial->extreme && random_below(&trial->seed, rarity) == 0)
            floats[i] = copysignf(extremes[random_below(&trial->seed, TENON_COUNT(extremes))], floats[i]);
    }
    return floats;
}

bool trial_repeat(struct trial *trial, uint64_t work)
{
    struct ledger *ledger = trial->ledger;
    const uint64_t made = ledger->calls++;
    if (!trial->timed)
        return made % 2 == 0;

    const uint64_t calls_per_lap = tenon_divide_up(WORK_PER_LAP, work);
    if (made % calls_per_lap == 0) {
        const uint64_t now = tenon_nanoseconds();
        if (made > 0)
            ledger->best_rate =
                fmax(ledger->best_rate, (double)(work * calls_per_lap) / (double)(now - ledger->lap_start));
        ledger->lap_start = now;
    }
    return made < LAPS * calls_per_lap;
}

void trial_result(struct trial *trial, const float *results, size_t count, double tolerance, double floor)
{
    for (size_t i = 0; i < count; i++) {
        const struct result result = {results[i], tolerance * (fabsf(results[i]) + floor)};
        insist(tenon_bytes_append(&trial->ledger->results, &result, sizeof result));
    }
}

/* The caller frees the ledger's results. */
static struct ledger run_case(const struct kernel_case *kernel, struct trial trial)
{
    struct ledger ledger = {0};
    trial.ledger = &ledger;
    trial.variant = kernel->variant;
    kernel->run(&trial);

    const struct allocation *allocations = (const void *)ledger.allocations.data;
    for (size_t i = 0; i < ledger.allocations.length / sizeof *allocations; i++) {
        for (size_t at = 0; at < GUARD_BYTES; at++)
            ledger.overran |= allocations[i].bytes[allocations[i].length + at] != GUARD_FILL;
        free(allocations[i].bytes);
    }
    tenon_bytes_free(&ledger.allocations);
    return ledger;
}

static bool agrees(const struct result *wanted, float got)
{
    if (!isfinite(wanted->number))
        return got == wanted->number || (isnan(got) && isnan(wanted->number));
    return fabs((double)got - wanted->number) <= wanted->allowance;
}

static bool ledgers_agree(const struct ledger *portable, const struct ledger *other)
{
    if (portable->overran || other->overran) {
        printf("    wrote past the end of an array\n");
        return false;
    }
    if (portable->results.length == 0 || portable->results.length != other->results.length) {
        printf("    gave no results, or not as many\n");
        return false;
    }
    const struct result *wanted = (const void *)portable->results.data;
    const struct result *got = (const void *)other->results.data;
    for (size_t i = 0; i < portable->results.length / sizeof *wanted; i++) {
        if (!agrees(&wanted[i], got[i].number)) {
            printf("    result %zu is %.9g, not %.9g\n", i, got[i].number, wanted[i].number);
            return false;
        }
    }
    return true;
}

static bool check_case(const struct kernel_case *kernel, enum isa isa)
{
    for (uint32_t round = 0; round < ROUNDS; round++) {
        struct ledger portable =
            run_case(kernel, (struct trial){.isa = ISA_PORTABLE, .seed = round, .extreme = round % 2});
        struct ledger other = run_case(kernel, (struct trial){.isa = isa, .seed = round, .extreme = round % 2});
        const bool agreed = ledgers_agree(&portable, &other);
        tenon_bytes_free(&portable.results);
        tenon_bytes_free(&other.results);
        if (!agreed) {
            printf("FAILED %s, %s, in round %u\n", kernel->name, isa_name(isa), round);
            return false;
        }
    }
    return true;
}

struct request {
    const char *name;
    const char *set; /* NULL for all */
    bool timed;
};

static bool is_requested(const struct request *request, enum isa isa)
{
    return !request->set || strcmp(request->set, isa_name(isa)) == 0;
}

static void time_case(const struct kernel_case *kernel, const struct request *request)
{
    printf("%-36s", kernel->name);
    for (enum isa isa = ISA_PORTABLE; isa < ISA_COUNT; isa++) {
        if (!isa_runs(isa) || !is_requested(request, isa))
            continue;
        struct ledger ledger = run_case(kernel, (struct trial){.isa = isa, .timed = true});
        printf("  %s %7.2f G/s", isa_name(isa), ledger.best_rate);
        tenon_bytes_free(&ledger.results);
    }
    printf("\n");
}

static struct request parse(int argc, char **argv)
{
    struct request request = {.name = ""};
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--time") == 0)
            request.timed = true;
        else if (strcmp(argv[i], "--set") == 0 && i + 1 < argc)
            request.set = argv[++i];
        else
            request.name = argv[i];
    }
    return request;
}

int main(int argc, char **argv)
{
    static const struct kernel_case *const lists[] = {vector_cases, matmul_cases};
    const struct request request = parse(argc, argv);
    for (enum isa isa = ISA_PORTABLE; isa < ISA_COUNT; isa++) {
        if (is_requested(&request, isa) && !isa_runs(isa))
            printf("skipped %s: this processor lacks it\n", isa_name(isa));
    }

    unsigned checked = 0;
    unsigned failed = 0;
    for (size_t i = 0; i < TENON_COUNT(lists); i++) {
        for (const struct kernel_case *kernel = lists[i]; kernel->name; kernel++) {
            if (!strstr(kernel->name, request.name))
                continue;
            for (enum isa isa = ISA_PORTABLE + 1; isa < ISA_COUNT; isa++) {
                const bool is_checked = is_requested(&request, isa) && isa_runs(isa);
                checked += is_checked;
                failed += is_checked && !check_case(kernel, isa);
            }
            if (request.timed)
                time_case(kernel, &request);
        }
    }

    if (checked == 0) {
        printf("skipped: no such kernel, or no such set on this processor\n");
        return EXIT_SKIPPED;
    }
    printf("%u passed, %u failed\n", checked - failed, failed);
    return failed > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
