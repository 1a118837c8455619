#include <math.h>
#include <string.h>

#include "core/text/sampler/rig.h"
#include "sdk/fault.h"
#include "support/messages.h"

#define LOGITS 5000

static struct shortlist shortlist_of(const float *logits)
{
    static float left[LOGITS];
    memcpy(left, logits, sizeof left);
    struct shortlist shortlist;
    for (size_t rank = 0; rank < SHORTLIST_LENGTH; rank++) {
        size_t best = 0;
        for (size_t id = 1; id < LOGITS; id++)
            best = left[id] > left[best] ? id : best;
        shortlist.logits[rank] = left[best];
        shortlist.ids[rank] = (float)best;
        left[best] = -INFINITY;
    }
    return shortlist;
}

static struct sampler *sampler_for(const char *request)
{
    const struct sampler_setup setup = plain_setup(request_of(request), LOGITS);
    return create(&setup);
}

Test(shortlist, gives_the_tokens_that_the_whole_row_gives)
{
    static const char *const requests[] = {
        "{`temperature`: 0}",
        "{`top_k`: 2, `seed`: 1}",
        "{`top_k`: 40, `top_p`: 0.9, `min_p`: 0.05, `temperature`: 0.8, `seed`: 2}",
        "{`top_k`: 64, `typical_p`: 0.7, `temperature`: 1.5, `seed`: 3}",
    };
    uint64_t seed = 7;
    for (size_t r = 0; r < TENON_COUNT(requests); r++) {
        struct sampler *whole = sampler_for(requests[r]);
        struct sampler *brief = sampler_for(requests[r]);
        cr_assert(sampler_takes_shortlist(brief));
        for (int step = 0; step < 40; step++) {
            static float logits[LOGITS];
            for (size_t id = 0; id < LOGITS; id++) /* with many ties */
                logits[id] = (float)random_below(&seed, 600) / 8;
            const struct shortlist shortlist = shortlist_of(logits);
            int32_t token = -1;
            tenon_fault fault;
            assert_ok(sampler_choose_from(brief, &shortlist, &token, &fault), &fault);
            cr_assert_eq(token, choose(whole, logits, NULL), "%s, step %d", requests[r], step);
        }
        sampler_free(whole);
        sampler_free(brief);
    }
}

Test(shortlist, is_not_enough_where_another_token_could_win)
{
    static const char *const requests[] = {
        "{`top_k`: 0}",
        "{`top_k`: 65}",
        "{`temperature`: 0, `logit_bias`: {`5`: 3}}",
        "{`temperature`: 0, `repeat_penalty`: 1.1}",
        "{`temperature`: 0, `presence_penalty`: 1}",
        "{`temperature`: 0, `dry_multiplier`: 0.8}",
    };
    for (size_t r = 0; r < TENON_COUNT(requests); r++) {
        struct sampler *sampler = sampler_for(requests[r]);
        cr_assert_not(sampler_takes_shortlist(sampler), "%s", requests[r]);
        sampler_free(sampler);
    }
}
