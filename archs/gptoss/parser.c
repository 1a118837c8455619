/* The harmony format. A reply is several messages, <|start|>HEADER<|message|>BODY<|end|>, and begins within the first
 * header. A header's channel and recipient tell whether the body is reasoning, text or a call. */
#include "parser.h"

#include "harmony.h"
#include "sdk/arch/markup/json.h"
#include "sdk/arch/markup/stream.h"
#include "sdk/os/memory.h"

#define LONGEST_HEADER 1024

/* Each function from here to step() reads on in one place, and returns false if it needs more text. */

static bool move_to(struct harmony *state, enum place place)
{
    state->place = place;
    return true;
}

static bool give_up(struct harmony *state)
{
    tenon_stream_emit_text(&state->stream);
    return move_to(state, ASTRAY);
}

static bool start_header(struct harmony *state)
{
    static const char *const starts[] = {START, CHANNEL, MESSAGE, "to=", NULL};
    tenon_stream *stream = &state->stream;
    tenon_stream_read_space(stream);
    const tenon_match match = tenon_stream_peek_any(stream, starts);
    if (match != TENON_MATCH_YES)
        return match == TENON_MATCH_NO && give_up(state);
    tenon_stream_read(stream, START);
    return move_to(state, IN_HEADER);
}

static bool read_stray_text(struct harmony *state)
{
    static const char *const starts[] = {START, CHANNEL, NULL};
    return tenon_stream_pass(&state->stream, starts, 0) && move_to(state, BEFORE_HEADER);
}

/* Empty if the header has no such field. */
static tenon_slice field_of(tenon_slice header, const char *label)
{
    size_t length = 0;
    if (tenon_take_through(&header, label, NULL)) {
        while (length < header.length && !tenon_is_space(header.text[length]) && header.text[length] != '<')
            length++;
    }
    return (tenon_slice){header.text, length};
}

static bool start_body(struct harmony *state)
{
    const tenon_slice header = tenon_stream_held(&state->stream);
    const tenon_slice channel = field_of(header, CHANNEL);
    tenon_slice recipient = field_of(header, "to=");
    if (recipient.length > 0) {
        tenon_take(&recipient, "functions.");
        state->header_length = header.length;
        const bool is_tool = tenon_find_tool(state->stream.parsing, recipient, &state->tool);
        return is_tool ? move_to(state, IN_CALL) : give_up(state);
    }
    const bool is_reasoning = tenon_slice_is(channel, "analysis");
    const bool is_text =
        tenon_slice_is(channel, "final") || tenon_slice_is(channel, "commentary") || !tenon_slice_has(header, CHANNEL);
    if (!is_reasoning && !is_text)
        return give_up(state);
    tenon_stream_drop(&state->stream);
    return move_to(state, is_reasoning ? IN_REASONING : IN_TEXT);
}

static bool read_header(struct harmony *state)
{
    static const char *const ends[] = {MESSAGE, END, START, NULL};
    tenon_stream *stream = &state->stream;
    for (; stream->at < stream->bytes.length; stream->at++) {
        const tenon_match match = tenon_stream_peek_any(stream, ends);
        if (match == TENON_MATCH_UNDECIDED)
            return false;
        if (match == TENON_MATCH_YES)
            return tenon_stream_read(stream, MESSAGE) == TENON_MATCH_YES ? start_body(state) : give_up(state);
        const bool starts_character = (stream->bytes.data[stream->at] & 0xC0) != 0x80;
        if (tenon_stream_held(stream).length >= LONGEST_HEADER && starts_character)
            return give_up(state);
    }
    return stream->has_ended && give_up(state);
}

static bool read_body(struct harmony *state)
{
    static const char *const never[] = {NULL};
    tenon_stream *stream = &state->stream;
    const bool is_reasoning = state->place == IN_REASONING;
    const bool is_exact = !is_reasoning && stream->parsing->exact_answer;
    if (!tenon_stream_pass(stream, is_exact ? never : body_ends, is_reasoning ? TENON_PASS_REASONING : 0))
        return false;
    tenon_stream_read(stream, END);
    tenon_stream_drop(stream);
    return move_to(state, BEFORE_HEADER);
}

/* What usually ends a call is <|call|>, a stop token. */
static bool read_call(struct harmony *state)
{
    static const tenon_enclosure message = {.open = START, .close = END};
    tenon_stream *stream = &state->stream;
    const tenon_extent extent = tenon_stream_read_call(stream, &message);
    if (extent == TENON_EXTENT_UNDECIDED)
        return false;
    tenon_slice body = tenon_stream_held(stream);
    tenon_take_bytes(&body, state->header_length);
    tenon_take_last(&body, END);
    body = tenon_slice_trimmed(body);
    if ((stream->has_ended && !state->is_whole) || !tenon_is_json_object(body))
        return give_up(state);
    stream->parsing->emit_call(stream->parsing, state->tool, body.text, body.length);
    tenon_stream_drop(stream);
    return move_to(state, BEFORE_HEADER);
}

static bool step(struct harmony *state)
{
    switch (state->place) {
    case BEFORE_HEADER:
        return start_header(state);
    case IN_HEADER:
        return read_header(state);
    case IN_CALL:
        return read_call(state);
    case ASTRAY:
        return read_stray_text(state);
    default:
        return read_body(state);
    }
}

/* A template may go as far as the body of the first message. */
static enum place place_after(tenon_slice prompt)
{
    if (tenon_take_last(&prompt, CHANNEL "analysis" MESSAGE))
        return IN_REASONING;
    return tenon_take_last(&prompt, CHANNEL "final" MESSAGE) ? IN_TEXT : BEFORE_HEADER;
}

static tenon_status start(const void *markup, tenon_parsing *parsing, void **state, tenon_fault *fault)
{
    (void)markup;
    struct harmony *made = tenon_allocate(1, sizeof *made);
    if (!made)
        return tenon_fail_memory(fault, "a parser");
    made->stream.parsing = parsing;
    made->place = place_after((tenon_slice){parsing->prompt, parsing->prompt_len});
    *state = made;
    return TENON_OK;
}

static void release(void *state)
{
    struct harmony *own = state;
    tenon_bytes_free(&own->stream.bytes);
    tenon_free(own);
}

static tenon_status take(void *state, const char *text, uint64_t text_len, tenon_fault *fault)
{
    struct harmony *own = state;
    TENON_TRY(tenon_stream_append(&own->stream, text, text_len, fault));
    while (step(own))
        continue;
    return TENON_OK;
}

static tenon_status finish(void *state, uint32_t is_whole, tenon_fault *fault)
{
    struct harmony *own = state;
    own->stream.has_ended = true;
    own->is_whole = is_whole;
    return take(own, "", 0, fault);
}

/* With tools, the model chooses what its next message is. */
static const char *reasoning_end(const void *state)
{
    const struct harmony *own = state;
    if (own->place != IN_REASONING)
        return NULL;
    return own->stream.parsing->calls == TENON_CALLS_NONE ? END START "assistant" CHANNEL "final" MESSAGE
                                                          : END START "assistant";
}

const tenon_parser parser = {.size = sizeof parser,
                             .start = start,
                             .release = release,
                             .constrain = constrain,
                             .take = take,
                             .finish = finish,
                             .reasoning_end = reasoning_end};
