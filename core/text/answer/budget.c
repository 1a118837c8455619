#include "text/answer/budget.h"

#include <string.h>

#include "sdk/checked.h"
#include "sdk/os/memory.h"
#include "text/chat/parts.h"

static bool is_closing(const struct budget *budget)
{
    return budget->closing_written < budget->closing.length / sizeof(int32_t);
}

tenon_status budget_enforce(struct budget *budget, const struct tokenizer *tokenizer, const char *end,
                            const uint64_t **allowed, tenon_fault *fault)
{
    if (end && budget->spent_tokens >= budget->most_tokens && !is_closing(budget)) {
        const struct encode_request encoding = {.text = end, .length = strlen(end), .match_control = true};
        tenon_bytes_truncate(&budget->closing, 0);
        budget->closing_written = 0;
        TENON_TRY(tokenizer_encode(tokenizer, &encoding, &budget->closing, fault));
    }
    if (!is_closing(budget))
        return TENON_OK;

    const uint32_t token = ((const uint32_t *)budget->closing.data)[budget->closing_written];
    if (token >= budget->logit_count)
        return tenon_fail(fault, TENON_ERR_PLUGIN, TENON_REMEDY_ARCH_PLUGIN,
                          "the model cannot write the end of its reasoning");
    const size_t words = tenon_divide_up(budget->logit_count, 64);
    if (!budget->mask && !(budget->mask = tenon_allocate(words, sizeof *budget->mask)))
        return tenon_fail_memory(fault, "the end of the reasoning");
    memset(budget->mask, 0, words * sizeof *budget->mask);
    budget->mask[token / 64] = UINT64_C(1) << token % 64;
    *allowed = budget->mask;
    return TENON_OK;
}

void budget_take_token(struct budget *budget, bool is_reasoning)
{
    budget->spent_tokens += is_reasoning;
    budget->closing_written += is_closing(budget);
}

void budget_free(struct budget *budget)
{
    tenon_bytes_free(&budget->closing);
    tenon_free(budget->mask);
}
