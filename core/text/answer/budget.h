/* Counts a reply's reasoning, and once its budget is spent makes the model write the markup that ends it. */
#ifndef TENON_CORE_TEXT_ANSWER_BUDGET_H
#define TENON_CORE_TEXT_ANSWER_BUDGET_H

#include "text/tokenizer/tokenizer.h"

#define NO_BUDGET UINT32_MAX

/* Starts zeroed but for the first two members. */
struct budget {
    uint32_t most_tokens;
    uint32_t logit_count;
    uint32_t spent_tokens;
    tenon_bytes closing; /* of int32_t */
    size_t closing_written;
    uint64_t *mask;
};

/* `end` is the markup that would end the reasoning here, or NULL. Leaves `*allowed` as it is unless the next token is
 * prescribed; then it is a mask as answer_allowed() gives it. */
tenon_status budget_enforce(struct budget *budget, const struct tokenizer *tokenizer, const char *end,
                            const uint64_t **allowed, tenon_fault *fault);

void budget_take_token(struct budget *budget, bool is_reasoning);
void budget_free(struct budget *budget);

#endif
