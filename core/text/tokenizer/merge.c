/* The ranks of all neighbours are the leaves of a tree in which each node holds the least of its children. Unlike a
 * heap it has a fixed size and no stale entries, and for a short word it is a single row to scan. */
#include "text/tokenizer/merge.h"

#include "sdk/checked.h"

#define FAN_OUT 8
#define MOST_LEVELS 22 /* FAN_OUT to this power exceeds any count */

struct word {
    const struct pairs *pairs;
    int32_t *symbols; /* each at the place of the first of the symbols that it joined */
    size_t count;
    uint16_t *widths; /* how many places a symbol covers, stored in its first place and its last */

    int32_t *levels[MOST_LEVELS]; /* level 0: the rank of each symbol with the next */
    size_t level_count;
};

_Static_assert(MOST_TOKEN_BYTES <= UINT16_MAX, "a width must fit");

static int32_t least_of_group(const int32_t *group)
{
    int32_t least = NO_RANK;
    for (size_t i = 0; i < FAN_OUT; i++)
        least = group[i] < least ? group[i] : least;
    return least;
}

/* The rank of the symbol at `place` with the one after it. */
static int32_t rank_at(const struct word *word, size_t place)
{
    const size_t next = place + word->widths[place];
    return next < word->count ? pairs_find(word->pairs, word->symbols[place], word->symbols[next])->rank : NO_RANK;
}

static bool build_tree(struct word *word, tenon_bytes *scratch)
{
    size_t used[MOST_LEVELS];
    size_t total = 0;
    word->level_count = 0;
    for (size_t size = word->count; word->level_count == 0 || size > 1; size = tenon_divide_up(size, FAN_OUT)) {
        used[word->level_count++] = size;
        total += tenon_divide_up(size, FAN_OUT) * FAN_OUT;
    }
    tenon_bytes_truncate(scratch, 0);
    int32_t *nodes = tenon_bytes_extend(scratch, total * sizeof *nodes + word->count * sizeof *word->widths);
    if (!nodes)
        return false;
    word->widths = (uint16_t *)(nodes + total);
    for (size_t i = 0; i < word->count; i++)
        word->widths[i] = 1;

    for (size_t level = 0; level < word->level_count; level++) {
        word->levels[level] = nodes;
        size_t i = 0;
        for (; i < used[level]; i++)
            nodes[i] = level == 0 ? rank_at(word, i) : least_of_group(word->levels[level - 1] + i * FAN_OUT);
        for (; i % FAN_OUT != 0; i++)
            nodes[i] = NO_RANK;
        nodes += i;
    }
    return true;
}

static void set_rank(struct word *word, size_t place, int32_t rank)
{
    for (size_t level = 0; word->levels[level][place] != rank;) {
        word->levels[level][place] = rank;
        if (++level == word->level_count)
            return;
        place /= FAN_OUT;
        rank = least_of_group(word->levels[level - 1] + place * FAN_OUT);
    }
}

/* The leftmost place of `rank`, which is the least of all. */
static size_t find_rank(const struct word *word, int32_t rank)
{
    size_t place = 0;
    for (size_t level = word->level_count; level-- > 0;) {
        place *= FAN_OUT;
        while (word->levels[level][place] != rank)
            place++;
    }
    return place;
}

static void join_at(struct word *word, size_t place)
{
    const size_t next = place + word->widths[place];
    const uint16_t width = (uint16_t)(word->widths[place] + word->widths[next]);
    word->symbols[place] = pairs_find(word->pairs, word->symbols[place], word->symbols[next])->joined;
    word->widths[place] = width;
    word->widths[place + width - 1] = width;

    const size_t previous = place > 0 ? place - word->widths[place - 1] : 0;
    const int32_t rank = rank_at(word, place);
    const int32_t previous_rank = place > 0 ? rank_at(word, previous) : rank;
    set_rank(word, next, NO_RANK);
    set_rank(word, place, rank);
    set_rank(word, previous, previous_rank);
}

size_t merge_symbols(const struct pairs *pairs, int32_t *symbols, size_t count, tenon_bytes *scratch)
{
    if (count < 2)
        return count;
    struct word word;
    word.pairs = pairs;
    word.symbols = symbols;
    word.count = count;
    if (!build_tree(&word, scratch))
        return 0;

    for (int32_t rank; (rank = least_of_group(word.levels[word.level_count - 1])) != NO_RANK;)
        join_at(&word, find_rank(&word, rank));

    size_t left = 0;
    for (size_t place = 0; place < count; place += word.widths[place])
        symbols[left++] = symbols[place];
    return left;
}
