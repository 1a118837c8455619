/* The way from generated tokens to pieces of text, reasoning and tool calls, and what may be generated next.
 * An answer belongs to one reply. [one thread at a time] */
#ifndef TENON_CORE_TEXT_ANSWER_ANSWER_H
#define TENON_CORE_TEXT_ANSWER_ANSWER_H

#include "text/prompt/prompt.h"

/* Its texts are valid UTF-8 with a NUL after them, and live only during the call that hands it over. */
struct answer_piece {
    uint32_t kind;    /* TENON_EVENT_TEXT, TENON_EVENT_REASONING or TENON_EVENT_TOOL_CALL */
    const char *text; /* never empty; of a call, its arguments */
    size_t length;
    const char *tool_name; /* "" unless it is a call */
};

struct answer_options {
    uint32_t logit_count; /* may exceed the vocabulary; such tokens have no text */
    bool ignore_stops;    /* stop tokens have no text, and end nothing; refused together with a constraint */
    bool has_budget;
    uint32_t reasoning_budget; /* in tokens */

    /* Its failure becomes that of answer_take() or answer_end(). */
    tenon_status (*receive)(void *receiver, const struct answer_piece *piece, tenon_fault *fault);
    void *receiver;
};

struct answer;

/* Makes every refusal that chat_prompt_make() has not made. Keeps only `chat`. */
tenon_status answer_create(const struct chat *chat, json_t *request, const struct chat_prompt *prompt,
                           const struct answer_options *options, struct answer **answer, tenon_fault *fault);

/* Accepts NULL. */
void answer_free(struct answer *answer);

/* Whether every token is always allowed. */
bool answer_is_free(const struct answer *answer);

uint32_t answer_reasoning_tokens(const struct answer *answer);

/* Sets `*allowed` to NULL if any token may come next. Otherwise token `id` may if bit `id % 64` of word `id / 64` is
 * set, and at least one is. The words cover the logit count, and live until the next call on the answer. */
tenon_status answer_allowed(struct answer *answer, const uint64_t **allowed, tenon_fault *fault);

/* Takes the next token, and hands over the pieces that it completes. If the token ends the answer, all the rest is
 * handed over too. Not to be called after that, nor after a failure. */
tenon_status answer_take(struct answer *answer, int32_t token, tenon_fault *fault);

/* For a reply that ends for another reason: hands over what is held back, which may complete a stop string. The model
 * is not to blame for a character that a cancel cut short, so that never shows. Does nothing the second time, nor
 * once the answer has ended. */
tenon_status answer_end(struct answer *answer, bool cancelled, tenon_fault *fault);

/* 0, or once the answer has ended by itself TENON_FINISH_STOP, TENON_FINISH_TOOL_CALLS or TENON_FINISH_STOP_STRING. */
uint32_t answer_finish(const struct answer *answer);

/* The stop string that ended it, or "". Lives as long as the answer. */
const char *answer_stop_string(const struct answer *answer, size_t *length);

#endif
