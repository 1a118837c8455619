#include "cli/options/suggestion.h"

#include <string.h>
#include <sys/param.h>

#define LONGEST_WORD 31
#define SHORTEST_PREFIX 4

/* The fewest insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`. */
static size_t edit_distance(const char *a, size_t a_length, const char *b, size_t b_length)
{
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {{0}};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            const size_t with_gap = MIN(cost[i - 1][j], cost[i][j - 1]) + 1;
            const size_t with_both = cost[i - 1][j - 1] + (a[i - 1] != b[j - 1]);
            cost[i][j] = MIN(with_gap, with_both);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a_length][b_length];
}

void suggestion_consider(struct suggestion *suggestion, const char *candidate)
{
    const size_t typed_length = strlen(suggestion->typed);
    const size_t length = strlen(candidate);
    if (typed_length > LONGEST_WORD || length > LONGEST_WORD)
        return;
    size_t distance = edit_distance(suggestion->typed, typed_length, candidate, length);
    if (typed_length >= SHORTEST_PREFIX && strncmp(candidate, suggestion->typed, typed_length) == 0)
        distance = 1;

    const size_t letters = typed_length - strspn(suggestion->typed, "-");
    if (distance <= letters / 3 && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

const char *suggestion_text(const struct suggestion *suggestion, struct pool *pool)
{
    return suggestion->best ? pool_format(pool, "; did you mean %s?", suggestion->best) : "";
}
