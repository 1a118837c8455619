/* What lookup proposes. */
#include <criterion/criterion.h>

#include "engine/drafts/lookup.h"
#include "sdk/fault.h"

Test(lookup, follows_the_longest_match_and_not_the_latest)
{
    const int32_t text[] = {1, 2, 3, 40, 41, 42, 9, 3, 50, 1, 2};
    struct guesses guesses = {.tokens = {3}};
    lookup_propose(text, TENON_COUNT(text), 3, &guesses);
    cr_assert_eq(guesses.match_length, 3);
    cr_assert_eq(guesses.proposed, 3);
    cr_assert_arr_eq(guesses.tokens, ((int32_t[]){3, 40, 41, 42}), 4 * sizeof(int32_t));
}

Test(lookup, carries_a_repetition_on)
{
    const int32_t text[] = {7, 8, 7};
    struct guesses guesses = {.tokens = {8}};
    lookup_propose(text, TENON_COUNT(text), 5, &guesses);
    cr_assert_arr_eq(guesses.tokens, ((int32_t[]){8, 7, 8, 7, 8, 7}), 6 * sizeof(int32_t));
}

Test(lookup, proposes_nothing_after_a_new_token)
{
    struct guesses guesses = {.tokens = {5}};
    lookup_propose((const int32_t[]){1, 2, 3}, 3, 5, &guesses);
    cr_assert_eq(guesses.proposed, 0);
}
