/* A request's way from logits to events: sampler, grammar, parser, limits. It knows nothing of batches. */
#ifndef TENON_CORE_ENGINE_REPLIES_GENERATION_H
#define TENON_CORE_ENGINE_REPLIES_GENERATION_H

#include "engine/images/attachments.h"
#include "engine/replies/events.h"
#include "engine/replies/request.h"
#include "text/answer/answer.h"
#include "text/sampler/sampler.h"

struct generation {
    struct reply_settings settings;
    struct attachments attachments;
    struct chat_prompt prompt; /* with negative ids for its images, once the generation has started */
    const struct tokenizer *tokenizer;
    struct sampler *sampler;
    struct answer *answer;
    uint32_t logit_count;
    uint32_t context_length;

    int32_t latest_token;
    uint32_t finish;    /* 0 until it is over */
    tenon_event totals; /* what every event starts from */
    struct events events;
};

/* Makes every refusal. `generation` starts zeroed but for its attachments, must not move, and needs generation_free()
 * either way. */
tenon_status generation_start(struct generation *generation, tenon_context *context, json_t *request,
                              tenon_fault *fault);

void generation_free(struct generation *generation);

/* Whether it needs no more of a row of logits than its shortlist. */
bool generation_takes_shortlists(const struct generation *generation);

/* Takes the logits that predict the token at `index`: scores it if that is the prompt's, and otherwise chooses it. */
tenon_status generation_take(struct generation *generation, uint32_t index, const float *logits, bool is_shortlist,
                             tenon_fault *fault);

/* Ends it with one of TENON_FINISH_*, unless it is over. */
tenon_status generation_end(struct generation *generation, uint32_t finish, tenon_fault *fault);

/* The last event of one that is over. It points into the generation. */
tenon_event generation_done(const struct generation *generation);

#endif
