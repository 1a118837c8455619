#include "text/answer/answer.h"

#include <string.h>

#include <tenon/reply.h>
#include <tenon/vocab.h>

#include "sdk/os/memory.h"
#include "sdk/utf8.h"
#include "text/answer/budget.h"
#include "text/answer/constraint.h"
#include "text/answer/pieces.h"
#include "text/chat/parts.h"
#include "text/fields.h"

struct answer {
    const struct chat *chat;
    uint32_t text_flags;
    bool has_ended;
    struct grammar *grammar;    /* NULL if the reply is free */
    const tenon_parser *parser; /* NULL if it is all text */
    void *parser_state;
    tenon_bytes decoded; /* between tokens, the start of a character */
    tenon_bytes scratch;
    struct pieces pieces;
    struct budget budget;
};

static tenon_status start_parser(struct answer *answer, const struct chat_prompt *prompt, tenon_fault *fault)
{
    const struct chat *chat = answer->chat;
    tenon_parsing *parsing = &answer->pieces.parsing;
    tenon_bytes text = {0};
    tenon_status status = tokenizer_decode(chat->tokenizer, prompt->ids, prompt->count, SPELLED_IN_FULL, &text, fault);
    parsing->prompt = tenon_bytes_string(&text);
    parsing->prompt_len = text.length;
    if (status == TENON_OK)
        status = chat->parser->start(chat->markup, parsing, &answer->parser_state, fault);
    if (status == TENON_OK)
        answer->parser = chat->parser;
    parsing->prompt = "";
    parsing->prompt_len = 0;
    tenon_bytes_free(&text);
    return status;
}

static tenon_status constrain(struct answer *answer, const struct answer_format *format, bool continues,
                              tenon_fault *fault)
{
    const struct answer_options *options = &answer->pieces.options;
    const struct constraint constraint = {.format = format,
                                          .tools = &answer->pieces.tools,
                                          .parser = answer->parser,
                                          .parser_state = answer->parser_state,
                                          .logit_count = options->logit_count};
    const char *field = constraint_field(&constraint);
    if (!field)
        return TENON_OK;
    if (options->ignore_stops)
        return tenon_fail(fault, TENON_ERR_INVALID, "leave one of them out",
                          "\"ignore_eos\" would run past the end that \"%s\" enforces", field);
    if (continues)
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "end the messages with the user's",
                          "\"%s\" cannot bind an answer that has begun", field);

    /* The grammar sees a first token's leading space, so the text must keep it. */
    answer->text_flags = TENON_TEXT_CONTINUATION;
    return constraint_compile(answer->chat, &constraint, &answer->grammar, fault);
}

static tenon_status fill(struct answer *answer, const json_t *request, const struct chat_prompt *prompt,
                         tenon_fault *fault)
{
    const bool is_raw = field_of(request, "prompt");
    const bool may_call = answer->pieces.tools.calls != TENON_CALLS_NONE;
    if (may_call && is_raw)
        return tenon_fail(fault, TENON_ERR_INVALID, TENON_REMEDY_REQUEST,
                          "\"tools\" need \"messages\", not a \"prompt\"");
    if (may_call && !answer->chat->parser)
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "leave \"tools\" out, or install a plugin that has a parser",
                          "this model's architecture plugin cannot read calls to \"tools\"");
    struct answer_format format;
    TENON_TRY(answer_format_read(request, &format, fault));
    const bool continues = json_is_true(field_of(request, "continue_final_message"));
    answer->text_flags = is_raw || continues ? TENON_TEXT_CONTINUATION : 0;
    answer->pieces.parsing.exact_answer = format.field != NULL;
    if (!is_raw && answer->chat->parser)
        TENON_TRY(start_parser(answer, prompt, fault));
    if (answer->budget.most_tokens != NO_BUDGET && (is_raw || (answer->parser && !answer->parser->reasoning_end)))
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "leave it out",
                          "\"reasoning_budget\" needs \"messages\", and a parser that can end the reasoning");
    return constrain(answer, &format, continues, fault);
}

tenon_status answer_create(const struct chat *chat, json_t *request, const struct chat_prompt *prompt,
                           const struct answer_options *options, struct answer **answer, tenon_fault *fault)
{
    *answer = tenon_allocate(1, sizeof **answer);
    if (!*answer)
        return tenon_fail_memory(fault, "an answer");
    (*answer)->chat = chat;
    (*answer)->budget.most_tokens = options->has_budget ? options->reasoning_budget : NO_BUDGET;
    (*answer)->budget.logit_count = options->logit_count;
    tenon_status status = pieces_start(&(*answer)->pieces, request, options, fault);
    if (status == TENON_OK)
        status = fill(*answer, request, prompt, fault);
    if (status != TENON_OK) {
        answer_free(*answer);
        *answer = NULL;
    }
    return status;
}

void answer_free(struct answer *answer)
{
    if (!answer)
        return;
    if (answer->parser)
        answer->parser->release(answer->parser_state);
    grammar_free(answer->grammar);
    pieces_free(&answer->pieces);
    budget_free(&answer->budget);
    tenon_bytes_free(&answer->decoded);
    tenon_bytes_free(&answer->scratch);
    tenon_free(answer);
}

bool answer_is_free(const struct answer *answer)
{
    return !answer->grammar && answer->budget.most_tokens == NO_BUDGET;
}

static const char *reasoning_end(const struct answer *answer)
{
    return answer->parser && answer->parser->reasoning_end ? answer->parser->reasoning_end(answer->parser_state) : NULL;
}

uint32_t answer_reasoning_tokens(const struct answer *answer)
{
    return answer->budget.spent_tokens;
}

tenon_status answer_allowed(struct answer *answer, const uint64_t **allowed, tenon_fault *fault)
{
    *allowed = NULL;
    const bool is_between_characters = answer->decoded.length == 0;
    TENON_TRY(budget_enforce(&answer->budget, answer->chat->tokenizer,
                             is_between_characters ? reasoning_end(answer) : NULL, allowed, fault));
    return answer->grammar && !*allowed ? grammar_allowed(answer->grammar, allowed, fault) : TENON_OK;
}

/* Passes on all but the last `kept` of the decoded bytes. */
static tenon_status parse(struct answer *answer, size_t kept, tenon_fault *fault)
{
    tenon_bytes *decoded = &answer->decoded;
    tenon_bytes *text = &answer->scratch;
    const size_t ready = decoded->length - kept;
    if (ready == 0)
        return TENON_OK;
    tenon_bytes_truncate(text, 0);
    if (!tenon_bytes_append_utf8(text, decoded->data, ready))
        return tenon_fail_memory(fault, "the reply's text");
    memmove(decoded->data, decoded->data + ready, kept);
    tenon_bytes_truncate(decoded, kept);

    struct pieces *pieces = &answer->pieces;
    if (answer->parser)
        TENON_TRY(answer->parser->take(answer->parser_state, text->data, text->length, fault));
    else
        pieces->parsing.emit_text(&pieces->parsing, text->data, text->length);
    return pieces->status;
}

/* `is_whole` if the model itself has ended the reply. */
static tenon_status conclude(struct answer *answer, bool is_whole, tenon_fault *fault)
{
    struct pieces *pieces = &answer->pieces;
    answer->has_ended = true;
    TENON_TRY(parse(answer, 0, fault));
    if (answer->parser)
        TENON_TRY(answer->parser->finish(answer->parser_state, is_whole, fault));
    pieces_release(pieces);
    if (is_whole && !pieces->finish)
        pieces->finish = pieces->has_call ? TENON_FINISH_TOOL_CALLS : TENON_FINISH_STOP;
    return pieces->status;
}

/* A control token has no text. But it may be one of the parser's markers, or spell a stop string. */
static tenon_status take_control(struct answer *answer, int32_t token, tenon_fault *fault)
{
    tenon_bytes *spelling = &answer->scratch;
    tenon_bytes_truncate(spelling, 0);
    TENON_TRY(tokenizer_decode(answer->chat->tokenizer, &token, 1, SPELLED_IN_FULL, spelling, fault));

    /* A first token that is only a space comes here too, since that space is dropped. */
    if (spelling->length == 0 || strcmp(spelling->data, " ") == 0)
        return TENON_OK;
    const tenon_parser *parser = answer->parser;
    if (parser && parser->is_marker && parser->is_marker(answer->parser_state, spelling->data, spelling->length))
        return tokenizer_decode(answer->chat->tokenizer, &token, 1, SPELLED_IN_FULL, &answer->decoded, fault);

    struct pieces *pieces = &answer->pieces;
    const struct stop *stop = stops_find_spelled(&pieces->stops, spelling->data, spelling->length);
    if (!stop)
        return TENON_OK;
    TENON_TRY(conclude(answer, false, fault));
    if (!pieces->finish) {
        pieces->stops.found = stop;
        pieces->finish = TENON_FINISH_STOP_STRING;
    }
    return TENON_OK;
}

tenon_status answer_take(struct answer *answer, int32_t token, tenon_fault *fault)
{
    const struct tokenizer *tokenizer = answer->chat->tokenizer;
    tenon_bytes *decoded = &answer->decoded;
    const uint32_t flags = answer->text_flags;
    answer->text_flags = TENON_TEXT_CONTINUATION;
    answer->pieces.fault = fault;
    budget_take_token(&answer->budget, reasoning_end(answer) != NULL);
    if (tokenizer_is_stop(tokenizer, token))
        return answer->pieces.options.ignore_stops ? TENON_OK : conclude(answer, true, fault);
    if (answer->grammar)
        TENON_TRY(grammar_accept(answer->grammar, token, fault));
    if ((uint32_t)token >= tokenizer_size(tokenizer))
        return TENON_OK;

    const size_t length = decoded->length;
    TENON_TRY(tokenizer_decode(tokenizer, &token, 1, flags, decoded, fault));
    if (decoded->length == length)
        TENON_TRY(take_control(answer, token, fault));
    return parse(answer, tenon_utf8_unfinished_length(tenon_bytes_string(decoded), decoded->length), fault);
}

tenon_status answer_end(struct answer *answer, bool cancelled, tenon_fault *fault)
{
    if (answer->has_ended || answer->pieces.finish)
        return TENON_OK;
    if (cancelled)
        tenon_bytes_truncate(&answer->decoded, 0);
    answer->pieces.fault = fault;
    return conclude(answer, false, fault);
}

uint32_t answer_finish(const struct answer *answer)
{
    return answer->pieces.finish;
}

const char *answer_stop_string(const struct answer *answer, size_t *length)
{
    const struct stop *found = answer->pieces.stops.found;
    *length = found ? found->length : 0;
    return found ? found->text : "";
}
