#include "sdk/arch/markup/stream.h"

#include <string.h>

tenon_status tenon_stream_append(tenon_stream *stream, const char *text, size_t length, tenon_fault *fault)
{
    tenon_bytes *bytes = &stream->bytes;
    const size_t kept = bytes->length - stream->start;

    /* Moving the rest only once it is the lesser part keeps the cost linear. */
    if (stream->start > kept) {
        memmove(bytes->data, bytes->data + stream->start, kept);
        tenon_bytes_truncate(bytes, kept);
        stream->at -= stream->start;
        stream->start = 0;
    }
    return tenon_bytes_append(bytes, text, length) ? TENON_OK : tenon_fail_memory(fault, "the reply's text");
}

tenon_slice tenon_stream_held(const tenon_stream *stream)
{
    return (tenon_slice){tenon_bytes_string(&stream->bytes) + stream->start, stream->at - stream->start};
}

void tenon_stream_drop(tenon_stream *stream)
{
    stream->start = stream->at;
}

void tenon_stream_emit_text(tenon_stream *stream)
{
    const tenon_slice held = tenon_stream_held(stream);
    stream->parsing->emit_text(stream->parsing, held.text, held.length);
    tenon_stream_drop(stream);
}

tenon_match tenon_stream_peek(const tenon_stream *stream, const char *marker)
{
    if (!marker)
        return TENON_MATCH_NO;
    for (size_t at = stream->at; *marker; at++, marker++) {
        if (at == stream->bytes.length)
            return stream->has_ended ? TENON_MATCH_NO : TENON_MATCH_UNDECIDED;
        if (stream->bytes.data[at] != *marker)
            return TENON_MATCH_NO;
    }
    return TENON_MATCH_YES;
}

tenon_match tenon_stream_peek_any(const tenon_stream *stream, const char *const *markers)
{
    tenon_match match = TENON_MATCH_NO;
    for (; *markers && match == TENON_MATCH_NO; markers++)
        match = tenon_stream_peek(stream, *markers);
    return match;
}

tenon_match tenon_stream_read(tenon_stream *stream, const char *marker)
{
    const tenon_match match = tenon_stream_peek(stream, marker);
    if (marker && match == TENON_MATCH_YES)
        stream->at += strlen(marker);
    return match;
}

bool tenon_stream_read_space(tenon_stream *stream)
{
    while (stream->at < stream->bytes.length && tenon_is_space(stream->bytes.data[stream->at]))
        stream->at++;
    return stream->at < stream->bytes.length;
}

bool tenon_stream_pass(tenon_stream *stream, const char *const *markers, unsigned flags)
{
    size_t end = stream->start;
    tenon_match match = TENON_MATCH_NO;
    while (stream->at < stream->bytes.length && (match = tenon_stream_peek_any(stream, markers)) == TENON_MATCH_NO) {
        if (!tenon_is_space(stream->bytes.data[stream->at++]))
            end = stream->at;
    }
    if (!(flags & TENON_PASS_HOLDING_SPACE) || (stream->has_ended && match == TENON_MATCH_NO))
        end = stream->at;

    tenon_parsing *parsing = stream->parsing;
    const char *text = tenon_stream_held(stream).text;
    if (flags & TENON_PASS_REASONING)
        parsing->emit_reasoning(parsing, text, end - stream->start);
    else
        parsing->emit_text(parsing, text, end - stream->start);
    stream->start = end;
    return match == TENON_MATCH_YES;
}

/* What one step through a call has come to. */
enum step { GOES_ON, WAITS, CLOSES, BREAKS };

static enum step step_in_string(tenon_stream *stream, const tenon_enclosure *enclosure)
{
    static const char *const escapes[] = {"\\\\", "\\\"", NULL};
    const bool is_json = !enclosure->quote_close;
    if (is_json && stream->bytes.data[stream->at] == '\n')
        return BREAKS;
    const tenon_match escape = is_json ? tenon_stream_peek_any(stream, escapes) : TENON_MATCH_NO;
    const tenon_match quote = tenon_stream_read(stream, is_json ? "\"" : enclosure->quote_close);
    if (escape == TENON_MATCH_UNDECIDED || quote == TENON_MATCH_UNDECIDED)
        return WAITS;
    if (quote == TENON_MATCH_YES)
        stream->is_quoted = false;
    else
        stream->at += escape == TENON_MATCH_YES ? 2 : 1;
    return GOES_ON;
}

static enum step step_outside_strings(tenon_stream *stream, const tenon_enclosure *enclosure)
{
    tenon_match match = tenon_stream_read(stream, enclosure->close);
    if (match != TENON_MATCH_NO)
        return match == TENON_MATCH_YES ? CLOSES : WAITS;
    match = tenon_stream_peek(stream, enclosure->open);
    if (match != TENON_MATCH_NO)
        return match == TENON_MATCH_YES ? BREAKS : WAITS;
    match = tenon_stream_read(stream, enclosure->quote_open ? enclosure->quote_open : "\"");
    stream->is_quoted = match == TENON_MATCH_YES;
    if (match != TENON_MATCH_NO)
        return match == TENON_MATCH_YES ? GOES_ON : WAITS;

    const char byte = stream->bytes.data[stream->at++];
    stream->depth += byte == '{';
    if (enclosure->close || byte != '}')
        return GOES_ON;
    return stream->depth-- <= 1 ? CLOSES : GOES_ON;
}

tenon_extent tenon_stream_read_call(tenon_stream *stream, const tenon_enclosure *enclosure)
{
    enum step step = GOES_ON;
    while (step == GOES_ON && stream->at < stream->bytes.length)
        step = stream->is_quoted ? step_in_string(stream, enclosure) : step_outside_strings(stream, enclosure);
    if (step != CLOSES && step != BREAKS && !stream->has_ended)
        return TENON_EXTENT_UNDECIDED;
    stream->is_quoted = false;
    stream->depth = 0;
    return step == CLOSES ? TENON_EXTENT_CLOSED : TENON_EXTENT_BROKEN;
}

bool tenon_find_tool(const tenon_parsing *parsing, tenon_slice name, uint64_t *tool)
{
    for (*tool = 0; *tool < parsing->tool_count; ++*tool) {
        if (tenon_slice_is(name, parsing->tool_names[*tool]))
            return true;
    }
    return false;
}
