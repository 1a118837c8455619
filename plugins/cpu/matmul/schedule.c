#include "matmul/schedule.h"

#include <string.h>

#include "sdk/checked.h"

static uint64_t result_count(const struct matmul *matmul, uint32_t rows)
{
    return rows * tenon_max(matmul->choices, 1);
}

static uint32_t expert_count(const struct matmul *matmul)
{
    return matmul->choices ? matmul->products[0].matrix.experts : 1;
}

uint64_t schedule_bytes(const struct matmul *matmul, uint32_t rows)
{
    const uint64_t results = result_count(matmul, rows);
    const uint64_t experts = expert_count(matmul);
    const uint64_t visits = results / BATCH_VECTORS + experts;
    return tenon_sum(tenon_product(results, 2 * sizeof(uint32_t)),
                     experts * sizeof(uint32_t) + visits * sizeof(struct visit));
}

static void add_visits(struct schedule *schedule, uint32_t expert, uint32_t first, uint32_t count)
{
    for (uint32_t done = 0; done < count; done += BATCH_VECTORS) {
        const uint32_t members = (uint32_t)tenon_min(BATCH_VECTORS, count - done);
        schedule->visits[schedule->visit_count++] = (struct visit){expert, first + done, members};
    }
}

struct schedule schedule_make(const struct matmul *matmul, uint32_t rows, void *memory)
{
    const uint32_t results = (uint32_t)result_count(matmul, rows);
    const uint32_t experts = expert_count(matmul);
    struct schedule schedule = {.results = memory};
    schedule.vectors = schedule.results + results;
    uint32_t *places = schedule.vectors + results;
    schedule.visits = (struct visit *)(places + experts);

    /* A counting sort: `places` holds each expert's count, then where its next result goes. */
    memset(places, 0, experts * sizeof *places);
    for (uint32_t result = 0; result < results; result++)
        places[matmul->choices ? matmul->ids[result] : 0]++;
    for (uint32_t expert = 0, first = 0; expert < experts; expert++) {
        const uint32_t count = places[expert];
        add_visits(&schedule, expert, first, count);
        places[expert] = first;
        first += count;
    }
    for (uint32_t result = 0; result < results; result++) {
        const uint32_t place = places[matmul->choices ? matmul->ids[result] : 0]++;
        schedule.results[place] = result;
        schedule.vectors[place] = matmul->choices && !matmul->x_per_choice ? result / matmul->choices : result;
    }
    return schedule;
}
