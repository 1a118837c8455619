#include "text/grammar/terms/alphabet.h"

#include <stdlib.h>

#include "sdk/os/memory.h"

static void add_bounds(struct terms *terms, const struct term *term, tenon_bytes *firsts)
{
    if (term->kind == TERM_RANGE)
        terms_append(terms, firsts, (uint32_t[]){term->low, term->high + 1}, 2 * sizeof(uint32_t));
}

static void add_bounds_within(struct terms *terms, term_id root, tenon_bytes *firsts)
{
    struct memo seen = {0};
    tenon_bytes queue = {0};
    terms_append(terms, &queue, &root, sizeof root);
    for (size_t i = 0; i < queue.length / sizeof root && terms_spend(terms, 1); i++) {
        const term_id id = ((const term_id *)queue.data)[i];
        if (id == NOTHING || memo_find(&seen, id, 0, &(uint32_t){0}))
            continue;
        if (!memo_add(&seen, id, 0, 0))
            terms_fail_memory(terms);
        add_bounds(terms, &terms->all[id], firsts);
        terms_append(terms, &queue, (term_id[]){terms->all[id].left, terms->all[id].right}, 2 * sizeof root);
    }
    tenon_bytes_free(&queue);
    memo_free(&seen);
}

static int compare_symbols(const void *first, const void *second)
{
    const uint32_t a = *(const uint32_t *)first;
    const uint32_t b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

void alphabet_make(struct alphabet *alphabet, struct terms *terms, term_id root)
{
    tenon_bytes list = {0};
    terms_append(terms, &list, (uint32_t[]){0, TEXT_TOKEN_SYMBOLS}, 2 * sizeof(uint32_t));
    if (root != NOTHING)
        add_bounds_within(terms, root, &list);
    for (term_id id = 0; root == NOTHING && id < terms->count; id++)
        add_bounds(terms, &terms->all[id], &list);

    uint32_t *firsts = (uint32_t *)list.data;
    *alphabet = (struct alphabet){.firsts = firsts};
    if (terms->status != TENON_OK)
        return;
    const size_t listed = list.length / sizeof *firsts;
    qsort(firsts, listed, sizeof *firsts, compare_symbols);
    for (size_t i = 0; i < listed; i++)
        if (i == 0 || firsts[i] != firsts[alphabet->count - 1])
            firsts[alphabet->count++] = firsts[i];

    uint8_t class = 0;
    for (uint32_t symbol = 0; symbol < sizeof alphabet->ascii_classes; symbol++) {
        if (firsts[class + 1] == symbol)
            class += 1;
        alphabet->ascii_classes[symbol] = class;
    }
    alphabet->character_count = alphabet_class(alphabet, TEXT_TOKEN_SYMBOLS);
}

void alphabet_free(struct alphabet *alphabet)
{
    tenon_free(alphabet->firsts);
}
