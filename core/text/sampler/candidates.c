#include "text/sampler/candidates.h"

#include <math.h>

#include "sdk/checked.h"
#include "sdk/os/memory.h"

bool candidates_allocate(struct candidates *candidates, uint32_t logit_count, uint32_t top_k)
{
    const uint64_t blocks = tenon_divide_up(logit_count, BLOCK);
    const uint64_t top_blocks = top_k ? tenon_min(top_k, blocks) : blocks;
    const uint64_t most_ranked = tenon_max(blocks, top_blocks * BLOCK);
    candidates->logit_count = logit_count;
    candidates->logits = tenon_allocate(blocks, BLOCK * sizeof(float));
    candidates->peaks = tenon_allocate(blocks, sizeof(float));
    candidates->gathered_ids = tenon_allocate(top_k ? top_blocks : 0, BLOCK * sizeof(int32_t));
    candidates->weights = tenon_allocate(top_blocks, BLOCK * sizeof(float));
    candidates->sums = tenon_allocate(top_blocks, sizeof(float));
    candidates->ranking.keys = tenon_allocate(most_ranked, sizeof(uint32_t));
    candidates->ranking.members = tenon_allocate(most_ranked, sizeof(uint32_t));
    return candidates->logits && candidates->peaks && candidates->gathered_ids && candidates->weights &&
           candidates->sums && candidates->ranking.keys && candidates->ranking.members;
}

void candidates_free(struct candidates *candidates)
{
    tenon_free(candidates->logits);
    tenon_free(candidates->peaks);
    tenon_free(candidates->gathered_ids);
    tenon_free(candidates->weights);
    tenon_free(candidates->sums);
    tenon_free(candidates->ranking.keys);
    tenon_free(candidates->ranking.members);
}

void candidates_load(struct candidates *candidates, const float *logits, const uint64_t *allowed)
{
    const uint32_t count = candidates->logit_count;
    for (uint32_t first = 0; first < count; first += BLOCK)
        block_load(candidates->logits + first, logits + first, count - first,
                   allowed ? allowed[first / BLOCK] : UINT64_MAX);
    candidates->block_count = tenon_divide_up(count, BLOCK);
    candidates->is_gathered = false;
}

void candidates_find_peaks(struct candidates *candidates)
{
    float best = -INFINITY;
    for (size_t block = 0; block < candidates->block_count; block++) {
        const float peak = block_peak(candidates->logits + block * BLOCK);
        candidates->peaks[block] = peak;
        best = peak > best ? peak : best;
    }
    candidates->best = best;
}

/* Ranks the numbers from the highest down, and returns the index of the kth. */
static uint32_t find_kth(struct ranking *ranking, const float *numbers, uint32_t count, uint32_t k)
{
    for (uint32_t i = 0; i < count; i++) {
        ranking->keys[i] = falling_key(numbers[i]);
        ranking->members[i] = i;
    }
    ranking->count = count;
    return ranking_last_needed(ranking, NULL, k);
}

/* The k best tokens lie in the blocks with the k best peaks, and none is below the last of those peaks. Moves all
 * such tokens to the front, and returns how many they are. */
static uint32_t gather_from_best_blocks(struct candidates *candidates, uint32_t top_k)
{
    const uint32_t blocks = (uint32_t)candidates->block_count;
    const uint32_t last = find_kth(&candidates->ranking, candidates->peaks, blocks, top_k);
    const float least = top_k <= blocks ? candidates->peaks[last] : -FLT_MAX;
    float *logits = candidates->logits;
    int32_t *ids = candidates->gathered_ids;
    uint32_t count = 0;
    for (uint32_t block = 0; block < blocks; block++) {
        if (!ranks_within(candidates->ranking.keys, block, last))
            continue;
        for (uint32_t id = block * BLOCK; id < (block + 1) * BLOCK; id++) {
            const float logit = logits[id];
            logits[count] = logit;
            ids[count] = (int32_t)id;
            count += logit >= least;
        }
    }
    return count;
}

void candidates_keep_top_k(struct candidates *candidates, uint32_t top_k)
{
    const uint32_t count = gather_from_best_blocks(candidates, top_k);
    const uint32_t last = find_kth(&candidates->ranking, candidates->logits, count, top_k);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        candidates->logits[kept] = candidates->logits[i];
        candidates->gathered_ids[kept] = candidates->gathered_ids[i];
        kept += ranks_within(candidates->ranking.keys, i, last);
    }
    while (kept % BLOCK != 0)
        candidates->logits[kept++] = -INFINITY;
    candidates->block_count = kept / BLOCK;
    candidates->is_gathered = true;
    candidates_find_peaks(candidates);
}

void candidates_load_shortlist(struct candidates *candidates, const struct shortlist *shortlist, uint32_t top_k)
{
    _Static_assert(SHORTLIST_LENGTH <= BLOCK, "a shortlist fits in one block");
    for (uint32_t place = 0; place < BLOCK; place++)
        candidates->logits[place] = -INFINITY;
    for (uint32_t rank = 0; rank < top_k; rank++) {
        uint32_t place = 0;
        for (uint32_t other = 0; other < top_k; other++)
            place += shortlist->ids[other] < shortlist->ids[rank];
        candidates->logits[place] = shortlist->logits[rank];
        candidates->gathered_ids[place] = (int32_t)shortlist->ids[rank];
    }
    candidates->block_count = 1;
    candidates->is_gathered = true;
    candidates_find_peaks(candidates);
}
