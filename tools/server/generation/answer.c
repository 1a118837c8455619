#include "server/generation/answer.h"

#include <tenon/reply.h>

json_int_t finish_of(const struct answer *answer)
{
    return integer_field(answer->ending, "finish");
}

bool was_cut_short(const struct answer *answer)
{
    return finish_of(answer) == TENON_FINISH_MAX_TOKENS || finish_of(answer) == TENON_FINISH_CONTEXT;
}

bool is_last_choice(const struct answer *answer)
{
    const struct order *order = &answer->order;
    return answer->choice + 1 == order->repeats * (order->prompts ? json_array_size(order->prompts) : 1);
}

json_t *joined_text(const struct answer *answer, enum block_kind kind)
{
    struct buffer joined = {0};
    for (size_t i = 0; i < answer->block_count; i++) {
        const struct text text = buffer_text(&answer->blocks[i].text);
        if (answer->blocks[i].kind == kind)
            buffer_append(&joined, text.data, text.length);
    }
    json_t *string = string_of(buffer_text(&joined));
    buffer_free(&joined);
    return string;
}

json_t *take_tokens(struct answer *answer)
{
    json_t *tokens = answer->tokens;
    answer->tokens = pack("[]");
    return tokens;
}

/* A number that no integer holds is rounded, and what Jansson still cannot hold, such as a lone surrogate, stays text.
 */
json_t *arguments_of(const struct block *call)
{
    const struct text text = buffer_text(&call->text);
    json_t *arguments = json_loadb(text.data, text.length, JSON_ALLOW_NUL, NULL);
    if (!arguments)
        arguments = json_loadb(text.data, text.length, JSON_ALLOW_NUL | JSON_DECODE_INT_AS_REAL, NULL);
    return arguments ? arguments : pack("{s:o}", "unparsed_arguments", string_of(text));
}

static double per_second(json_int_t count, double seconds)
{
    return seconds > 0 ? (double)count / seconds : 0;
}

json_t *timings_of(const struct answer *answer)
{
    const struct usage *usage = &answer->usage;
    const json_int_t computed = usage->prompt_tokens - usage->cached_tokens;
    return pack(
        "{s:I, s:I, s:f, s:f, s:I, s:f, s:f, s:I, s:I}", "cache_n", usage->cached_tokens, "prompt_n", computed,
        "prompt_ms", 1e3 * usage->prompt_seconds, "prompt_per_second", per_second(computed, usage->prompt_seconds),
        "predicted_n", usage->generated_tokens, "predicted_ms", 1e3 * usage->generated_seconds, "predicted_per_second",
        per_second(usage->generated_tokens, usage->generated_seconds), "draft_n",
        integer_field(answer->ending, "drafted"), "draft_n_accepted", integer_field(answer->ending, "accepted"));
}
