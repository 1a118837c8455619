#include "text/chat/answer.h"

#include <tenon/reply.h>
#include <tenon/vocab.h>

#include "sdk/os/memory.h"
#include "sdk/utf8.h"
#include "text/chat/parts.h"
#include "text/chat/stops.h"

struct answer {
    const struct chat *chat;
    struct answer_options options;
    uint32_t text_flags;
    uint32_t finish;
    tenon_bytes held; /* decoded, but not yet handed over */
    tenon_bytes text;
    tenon_bytes ready;
    struct stops stops;
};

tenon_status answer_create(const struct chat *chat, json_t *request, const struct chat_prompt *prompt,
                           const struct answer_options *options, struct answer **answer, tenon_fault *fault)
{
    (void)prompt;
    *answer = tenon_allocate(1, sizeof **answer);
    if (!*answer)
        return tenon_fail_memory(fault, "an answer");
    (*answer)->chat = chat;
    (*answer)->options = *options;
    (*answer)->text_flags = chat_field(request, "prompt") ? TENON_TEXT_CONTINUATION : 0;
    return stops_read(&(*answer)->stops, chat_field(request, "stop"), fault);
}

void answer_free(struct answer *answer)
{
    if (!answer)
        return;
    tenon_bytes_free(&answer->held);
    tenon_bytes_free(&answer->text);
    tenon_bytes_free(&answer->ready);
    stops_free(&answer->stops);
    tenon_free(answer);
}

tenon_status answer_allowed(struct answer *answer, const uint64_t **allowed, tenon_fault *fault)
{
    (void)answer, (void)fault;
    *allowed = NULL;
    return TENON_OK;
}

static tenon_status hand_over(struct answer *answer, bool is_last, bool cancelled, tenon_fault *fault)
{
    tenon_bytes *held = &answer->held;
    const size_t unfinished = is_last && !cancelled ? 0 : tenon_utf8_unfinished_length(held->data, held->length);
    const size_t ready = held->length - unfinished;
    tenon_bytes_truncate(&answer->text, 0);
    if (!tenon_bytes_append_utf8(&answer->text, held->data, ready))
        return tenon_fail_memory(fault, "the reply's text");
    for (size_t i = 0; i < unfinished; i++)
        held->data[i] = held->data[ready + i];
    tenon_bytes_truncate(held, unfinished);
    tenon_bytes_truncate(&answer->ready, 0);
    if (!stops_take(&answer->stops, answer->text.data, answer->text.length, &answer->ready) ||
        (is_last && !answer->stops.found && !stops_release(&answer->stops, &answer->ready)))
        return tenon_fail_memory(fault, "the reply's text");
    if (answer->stops.found)
        answer->finish = TENON_FINISH_STOP_STRING;
    const struct answer_piece piece = {TENON_EVENT_TEXT, answer->ready.data, answer->ready.length, ""};
    return piece.length > 0 ? answer->options.receive(answer->options.receiver, &piece, fault) : TENON_OK;
}

tenon_status answer_take(struct answer *answer, int32_t token, tenon_fault *fault)
{
    const struct tokenizer *tokenizer = answer->chat->tokenizer;
    if (tokenizer_is_stop(tokenizer, token))
        answer->finish = answer->options.ignore_stops ? 0 : TENON_FINISH_STOP;
    else if ((uint32_t)token < tokenizer_size(tokenizer))
        TENON_TRY(tokenizer_decode(tokenizer, &token, 1, answer->text_flags, &answer->held, fault));
    answer->text_flags = TENON_TEXT_CONTINUATION;
    return hand_over(answer, answer->finish != 0, false, fault);
}

tenon_status answer_end(struct answer *answer, bool cancelled, tenon_fault *fault)
{
    return answer->finish ? TENON_OK : hand_over(answer, true, cancelled, fault);
}

uint32_t answer_finish(const struct answer *answer)
{
    return answer->finish;
}

const char *answer_stop_string(const struct answer *answer, size_t *length)
{
    const struct stop *found = answer->stops.found;
    *length = found ? found->length : 0;
    return found ? found->text : "";
}
