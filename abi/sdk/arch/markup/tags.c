#include "sdk/arch/markup/tags_state.h"
#include "sdk/os/memory.h"

static void read_prompt(struct tags_state *state, const tenon_tags *tags, const tenon_parsing *parsing)
{
    const tenon_reasoning_tags *reasoning = tags->reasoning;
    tenon_slice prompt = tenon_slice_trimmed((tenon_slice){parsing->prompt, parsing->prompt_len});
    if (tenon_take_last(&prompt, reasoning->open)) {
        state->place = BEFORE_REASONING;
        state->expects_reasoning = true;
    } else if (!tags->rarely_reasons && !tenon_take_last(&prompt, reasoning->close)) {
        state->expects_reasoning = !reasoning->requested || tenon_slice_has(prompt, reasoning->requested);
    }
    if (state->expects_reasoning || !parsing->exact_answer)
        state->reasoning = reasoning;
}

tenon_status tenon_tags_start(const void *tags, tenon_parsing *parsing, void **state, tenon_fault *fault)
{
    const tenon_tags *chosen = tags;
    struct tags_state *made = tenon_allocate(1, sizeof *made);
    if (!made)
        return tenon_fail_memory(fault, "a parser");
    made->stream.parsing = parsing;
    made->calls = parsing->calls == TENON_CALLS_NONE ? NULL : chosen->calls;
    if (chosen->reasoning)
        read_prompt(made, chosen, parsing);
    *state = made;
    return TENON_OK;
}

void tenon_tags_release(void *state)
{
    struct tags_state *own = state;
    tenon_bytes_free(&own->stream.bytes);
    tenon_bytes_free(&own->call.arguments);
    tenon_free(own);
}

uint32_t tenon_tags_is_marker(const void *state, const char *spelling, uint64_t spelling_len)
{
    const struct tags_state *own = state;
    const tenon_reasoning_tags reasoning = own->reasoning ? *own->reasoning : (tenon_reasoning_tags){0};
    const tenon_enclosure call = own->calls ? own->calls->enclosure : (tenon_enclosure){0};
    const char *const markers[] = {reasoning.open, reasoning.close, call.open,
                                   call.close,     call.quote_open, call.quote_close};
    for (size_t i = 0; i < TENON_COUNT(markers); i++) {
        /* A marker may be a token and a word. */
        for (size_t length = 0; markers[i] && markers[i][length] && markers[i][length] == spelling[length];) {
            if (++length == spelling_len)
                return 1;
        }
    }
    return 0;
}

const char *tenon_tags_reasoning_end(const void *state)
{
    const struct tags_state *own = state;
    return own->place == BEFORE_REASONING || own->place == IN_REASONING ? own->reasoning->close : NULL;
}

/* Each function from here to step() reads on in one place, and returns false if it needs more text. */

static bool move_to(struct tags_state *state, enum place place)
{
    state->place = place;
    return true;
}

/* Whitespace that only sets markup off from the answer is dropped. */
static bool read_space_before_part(struct tags_state *state)
{
    tenon_stream *stream = &state->stream;
    if (stream->parsing->exact_answer && !state->has_call)
        return stream->at < stream->bytes.length;

    const bool skips_semicolons = state->has_call && !state->calls->enclosure.close;
    while (tenon_stream_read_space(stream) && skips_semicolons && tenon_stream_read(stream, ";") == TENON_MATCH_YES)
        continue;
    const bool follows_markup = state->has_reasoning || state->has_call;
    if (follows_markup && !state->has_text)
        tenon_stream_drop(stream);
    if (stream->at < stream->bytes.length)
        return true;
    if (stream->has_ended && !follows_markup)
        tenon_stream_emit_text(stream);
    return false;
}

static bool choose_part(struct tags_state *state)
{
    tenon_stream *stream = &state->stream;
    if (!read_space_before_part(state))
        return false;
    const bool may_reason = state->reasoning && !(state->has_reasoning && stream->parsing->exact_answer);
    tenon_match match = tenon_stream_read(stream, may_reason ? state->reasoning->open : NULL);
    if (match != TENON_MATCH_NO)
        return match == TENON_MATCH_YES && move_to(state, BEFORE_REASONING);
    if (state->calls) {
        const tenon_enclosure *enclosure = &state->calls->enclosure;
        match = tenon_stream_read(stream, enclosure->open);
        if (match == TENON_MATCH_NO && !enclosure->close)
            match = tenon_stream_peek(stream, "{");
        if (match != TENON_MATCH_NO)
            return match == TENON_MATCH_YES && move_to(state, IN_CALL);
    }
    return move_to(state, IN_TEXT);
}

static bool start_reasoning(struct tags_state *state)
{
    const bool has_more = tenon_stream_read_space(&state->stream);
    tenon_stream_drop(&state->stream);
    state->has_reasoning = true;
    return has_more && move_to(state, IN_REASONING);
}

static bool read_reasoning(struct tags_state *state)
{
    const char *const markers[] = {state->reasoning->close, NULL};
    if (!tenon_stream_pass(&state->stream, markers, TENON_PASS_REASONING | TENON_PASS_HOLDING_SPACE))
        return false;
    tenon_stream_read(&state->stream, markers[0]);
    tenon_stream_drop(&state->stream);
    return move_to(state, AFTER_REASONING);
}

static bool read_gap(struct tags_state *state)
{
    if (tenon_stream_read(&state->stream, state->reasoning->gap) == TENON_MATCH_UNDECIDED)
        return false;
    tenon_stream_drop(&state->stream);
    return move_to(state, BEFORE_PART);
}

static bool read_text(struct tags_state *state)
{
    const bool may_call = state->calls && !state->stream.parsing->exact_answer;
    const char *const markers[] = {may_call ? state->calls->enclosure.open : NULL, NULL};
    state->has_text = true;
    if (!tenon_stream_pass(&state->stream, markers, may_call ? TENON_PASS_HOLDING_SPACE : 0))
        return false;
    tenon_stream_read(&state->stream, markers[0]);
    return move_to(state, IN_CALL);
}

static bool emit_call(struct tags_state *state)
{
    tenon_parsing *parsing = state->stream.parsing;
    const tenon_enclosure *enclosure = &state->calls->enclosure;
    tenon_slice body = tenon_stream_held(&state->stream);
    while (tenon_take_after_space(&body, ";"))
        continue;
    tenon_take(&body, enclosure->open);
    if (enclosure->close)
        tenon_take_last(&body, enclosure->close);

    tenon_bytes *arguments = &state->call.arguments;
    tenon_bytes_truncate(arguments, 0);
    if (!state->calls->read(parsing, tenon_slice_trimmed(body), &state->call) || arguments->failed)
        return false;
    parsing->emit_call(parsing, state->call.tool, arguments->data, arguments->length);
    return true;
}

static bool read_call(struct tags_state *state)
{
    const tenon_extent extent = tenon_stream_read_call(&state->stream, &state->calls->enclosure);
    if (extent == TENON_EXTENT_UNDECIDED)
        return false;
    if (extent == TENON_EXTENT_CLOSED && emit_call(state)) {
        tenon_stream_drop(&state->stream);
        state->has_call = true;
        return move_to(state, BEFORE_PART);
    }
    if (state->call.arguments.failed)
        return false;
    tenon_stream_emit_text(&state->stream);
    return move_to(state, IN_TEXT);
}

static bool step(struct tags_state *state)
{
    switch (state->place) {
    case BEFORE_PART:
        return choose_part(state);
    case BEFORE_REASONING:
        return start_reasoning(state);
    case IN_REASONING:
        return read_reasoning(state);
    case AFTER_REASONING:
        return read_gap(state);
    case IN_TEXT:
        return read_text(state);
    default:
        return read_call(state);
    }
}

tenon_status tenon_tags_take(void *state, const char *text, uint64_t text_len, tenon_fault *fault)
{
    struct tags_state *own = state;
    TENON_TRY(tenon_stream_append(&own->stream, text, text_len, fault));
    while (step(own))
        continue;
    return own->call.arguments.failed ? tenon_fail_memory(fault, "a tool call") : TENON_OK;
}

tenon_status tenon_tags_finish(void *state, uint32_t is_whole, tenon_fault *fault)
{
    (void)is_whole;
    struct tags_state *own = state;
    own->stream.has_ended = true;
    return tenon_tags_take(own, "", 0, fault);
}
