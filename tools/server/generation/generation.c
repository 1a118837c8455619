#include "server/generation/generation.h"

#include <stdlib.h>
#include <string.h>

#include <tenon/reply.h>

#include "common/clock.h"

/* A stream's status waits so long for the first event, and a silent stream gets a sign of life so often. */
#define SILENT_MILLISECONDS 10000

static void forget_blocks(struct answer *answer)
{
    while (answer->block_count > 0)
        buffer_free(&answer->blocks[--answer->block_count].text);
}

static void discard(void *state)
{
    struct answer *answer = state;
    forget_blocks(answer);
    free(answer->blocks);
    json_decref(answer->tokens);
}

static bool begin_choice(struct answer *answer)
{
    const struct order *order = &answer->order;
    forget_blocks(answer);
    answer->has_begun = false;
    answer->ending = NULL;
    json_t *request = must_have(json_copy(order->request));
    if (order->prompts)
        set_field(request, "prompt", json_incref(json_array_get(order->prompts, answer->choice / order->repeats)));
    const json_t *seed = json_object_get(request, "seed");
    const json_int_t repeat = (json_int_t)(answer->choice % order->repeats);
    if (repeat > 0 && json_is_integer(seed) && json_integer_value(seed) >= 0)
        set_field(request, "seed", json_integer(json_integer_value(seed) ^ repeat));

    json_t *question = must_have(json_copy(order->extras));
    set_field(question, "ask", json_string("reply"));
    set_field(question, "request", request);
    return call_begin(answer->exchange, question);
}

static void begin_stream_once(struct answer *answer)
{
    if (!answer->has_begun && answer->order.is_streamed && answer->dialect->begin)
        answer->dialect->begin(answer);
    answer->has_begun = true;
}

static void close_block(struct answer *answer)
{
    if (answer->block_count > 0 && answer->order.is_streamed && answer->dialect->close)
        answer->dialect->close(answer, &answer->blocks[answer->block_count - 1]);
}

static void take_piece(struct answer *answer, enum block_kind kind, const json_t *event)
{
    struct exchange *exchange = answer->exchange;
    const struct dialect *dialect = answer->dialect;
    const struct text piece = text_in(json_object_get(event, "text"));
    if (answer->block_count == 0 || kind == BLOCK_CALL || answer->blocks[answer->block_count - 1].kind != kind) {
        close_block(answer);
        answer->blocks = must_have(reallocarray(answer->blocks, answer->block_count + 1, sizeof *answer->blocks));
        answer->blocks[answer->block_count++] =
            (struct block){.kind = kind,
                           .id = fresh_id(exchange, ""),
                           .tool = pool_format(&exchange->pool, "%s", string_field(event, "tool"))};
        if (answer->order.is_streamed && dialect->open)
            dialect->open(answer, &answer->blocks[answer->block_count - 1]);
    }
    struct block *block = &answer->blocks[answer->block_count - 1];
    buffer_append(&block->text, piece.data, piece.length);
    if (answer->order.is_streamed && dialect->extend)
        dialect->extend(answer, block, piece);
}

static void count_ending(struct answer *answer, const json_t *ending)
{
    struct counters *counters = &answer->exchange->server->counters;
    const double prompt_seconds = json_number_value(json_object_get(ending, "prompt_seconds"));
    const double generated_seconds = json_number_value(json_object_get(ending, "generated_seconds"));
    const json_int_t cached = integer_field(ending, "cached");
    answer->usage.generated_tokens += integer_field(ending, "generated");
    answer->usage.reasoning_tokens += integer_field(ending, "reasoning");
    answer->usage.prompt_seconds += prompt_seconds;
    answer->usage.generated_seconds += generated_seconds;
    counters->prompt_tokens += (unsigned long long)(integer_field(ending, "prompt") - cached);
    counters->cached_tokens += (unsigned long long)cached;
    counters->generated_tokens += (unsigned long long)integer_field(ending, "generated");
    counters->drafted_tokens += (unsigned long long)integer_field(ending, "drafted");
    counters->accepted_tokens += (unsigned long long)integer_field(ending, "accepted");
    counters->prompt_microseconds += (unsigned long long)(1e6 * prompt_seconds);
    counters->generated_microseconds += (unsigned long long)(1e6 * generated_seconds);
}

/* Takes over the event. */
static void take_event(struct answer *answer, json_t *event)
{
    if (field_is(event, "kind", "prompt") && answer->choice % answer->order.repeats == 0) {
        answer->usage.prompt_tokens += integer_field(event, "prompt");
        answer->usage.cached_tokens += integer_field(event, "cached");
    }
    if (json_object_get(event, "plan"))
        residents_note_plan(&answer->exchange->server->residents, answer->exchange->resident,
                            json_object_get(event, "plan"));
    begin_stream_once(answer);
    if (field_is(event, "kind", "token")) {
        add_item(answer->tokens, json_incref(event));
    } else if (field_is(event, "kind", "text")) {
        take_piece(answer, BLOCK_TEXT, event);
    } else if (field_is(event, "kind", "reasoning")) {
        take_piece(answer, BLOCK_REASONING, event);
    } else if (field_is(event, "kind", "call")) {
        take_piece(answer, BLOCK_CALL, event);
    } else if (field_is(event, "kind", "done")) {
        answer->ending = pool_json(&answer->exchange->pool, json_incref(event));
        count_ending(answer, event);
        close_block(answer);
        answer->dialect->finish(answer);
    }
    json_decref(event);
}

/* Takes one event, or a silence. False once there is nothing more to wait for. */
static bool advance(struct answer *answer)
{
    struct exchange *exchange = answer->exchange;
    json_t *event = call_next(exchange, answer->order.is_streamed ? SILENT_MILLISECONDS : FOREVER);
    if (event) {
        take_event(answer, event);
    } else if (!has_failed(exchange)) {
        begin_stream_once(answer);
        if (answer->dialect->idle)
            answer->dialect->idle(answer);
        else if (exchange->style != OLLAMA)
            buffer_print(&exchange->output, ":\n\n");
    }
    if (!answer->ending || has_failed(exchange))
        return !has_failed(exchange);
    if (is_last_choice(answer))
        return false;
    answer->choice++;
    return begin_choice(answer);
}

static bool stream_more(struct exchange *exchange)
{
    struct answer *answer = exchange->state;
    const bool goes_on = !answer->ending && advance(answer);
    if (has_failed(exchange) && answer->dialect->fail)
        answer->dialect->fail(answer);
    else if (has_failed(exchange))
        stream_json(exchange, exchange->style == ANTHROPIC ? "error" : NULL, describe_error(exchange));
    return goes_on;
}

void generate(struct exchange *exchange, struct order order, const struct dialect *dialect)
{
    const double started = clock_seconds();
    const struct entry *entry = requested_model(exchange);
    if (!hold_model(exchange, entry))
        return;
    const struct text asked = text_in(json_object_get(exchange->body, "model"));
    struct answer *answer = pool_allocate(&exchange->pool, 1, sizeof *answer);
    *answer =
        (struct answer){.exchange = exchange,
                        .dialect = dialect,
                        .order = order,
                        .id = fresh_id(exchange, ""),
                        .model = pool_json(&exchange->pool, string_of(asked.length ? asked : text_of(entry->name))),
                        .created = time(NULL),
                        .started = started,
                        .loading_seconds = clock_seconds() - started,
                        .tokens = pack("[]"),
                        .choices = pool_json(&exchange->pool, pack("[]"))};
    exchange->state = answer;
    exchange->discard = discard;
    apply_stored_settings(&order, entry);
    bool goes_on = begin_choice(answer) && advance(answer);
    while (goes_on && !order.is_streamed)
        goes_on = advance(answer);
    if (order.is_streamed && !has_failed(exchange))
        begin_stream(exchange, stream_more);
}

const json_t *preview_order(struct exchange *exchange, struct order order)
{
    const struct entry *entry = requested_model(exchange);
    if (!hold_model(exchange, entry))
        return NULL;
    apply_stored_settings(&order, entry);
    return ask_model(exchange, pack("{s:s, s:O, s:O}", "ask", "preview", "request", order.request, "images",
                                    json_object_get(order.extras, "images")));
}
