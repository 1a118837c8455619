#include "sdk/arch/markup/reader.h"

#include <string.h>

tenon_status tenon_reader_append(tenon_reader *reader, const char *text, size_t length, tenon_fault *fault)
{
    tenon_bytes *bytes = &reader->bytes;
    const size_t kept = bytes->length - reader->start;

    /* Moving the rest only once it is the lesser part keeps the cost linear. */
    if (reader->start > kept) {
        memmove(bytes->data, bytes->data + reader->start, kept);
        tenon_bytes_truncate(bytes, kept);
        reader->at -= reader->start;
        reader->start = 0;
    }
    return tenon_bytes_append(bytes, text, length) ? TENON_OK : tenon_fail_memory(fault, "the reply's text");
}

tenon_slice tenon_reader_held(const tenon_reader *reader)
{
    return (tenon_slice){tenon_bytes_string(&reader->bytes) + reader->start, reader->at - reader->start};
}

void tenon_reader_drop(tenon_reader *reader)
{
    reader->start = reader->at;
}

void tenon_reader_emit_text(tenon_reader *reader)
{
    const tenon_slice held = tenon_reader_held(reader);
    reader->parsing->emit_text(reader->parsing, held.text, held.length);
    tenon_reader_drop(reader);
}

tenon_match tenon_reader_peek(const tenon_reader *reader, const char *marker)
{
    if (!marker)
        return TENON_MATCH_NO;
    for (size_t at = reader->at; *marker; at++, marker++) {
        if (at == reader->bytes.length)
            return reader->has_ended ? TENON_MATCH_NO : TENON_MATCH_UNDECIDED;
        if (reader->bytes.data[at] != *marker)
            return TENON_MATCH_NO;
    }
    return TENON_MATCH_YES;
}

tenon_match tenon_reader_peek_any(const tenon_reader *reader, const char *const *markers)
{
    tenon_match match = TENON_MATCH_NO;
    for (; *markers && match == TENON_MATCH_NO; markers++)
        match = tenon_reader_peek(reader, *markers);
    return match;
}

tenon_match tenon_reader_read(tenon_reader *reader, const char *marker)
{
    const tenon_match match = tenon_reader_peek(reader, marker);
    if (marker && match == TENON_MATCH_YES)
        reader->at += strlen(marker);
    return match;
}

bool tenon_reader_read_space(tenon_reader *reader)
{
    while (reader->at < reader->bytes.length && tenon_is_space(reader->bytes.data[reader->at]))
        reader->at++;
    return reader->at < reader->bytes.length;
}

bool tenon_reader_pass(tenon_reader *reader, const char *const *markers, unsigned flags)
{
    size_t end = reader->start;
    tenon_match match = TENON_MATCH_NO;
    while (reader->at < reader->bytes.length && (match = tenon_reader_peek_any(reader, markers)) == TENON_MATCH_NO) {
        if (!tenon_is_space(reader->bytes.data[reader->at++]))
            end = reader->at;
    }
    if (!(flags & TENON_PASS_HOLDING_SPACE) || (reader->has_ended && match == TENON_MATCH_NO))
        end = reader->at;

    tenon_parsing *parsing = reader->parsing;
    const char *text = tenon_reader_held(reader).text;
    if (flags & TENON_PASS_REASONING)
        parsing->emit_reasoning(parsing, text, end - reader->start);
    else
        parsing->emit_text(parsing, text, end - reader->start);
    reader->start = end;
    return match == TENON_MATCH_YES;
}

/* What one step through a call has come to. */
enum step { GOES_ON, WAITS, CLOSES, BREAKS };

static enum step step_in_string(tenon_reader *reader, const tenon_enclosure *enclosure)
{
    static const char *const escapes[] = {"\\\\", "\\\"", NULL};
    const bool is_json = !enclosure->quote_close;
    if (is_json && reader->bytes.data[reader->at] == '\n')
        return BREAKS;
    const tenon_match escape = is_json ? tenon_reader_peek_any(reader, escapes) : TENON_MATCH_NO;
    const tenon_match quote = tenon_reader_read(reader, is_json ? "\"" : enclosure->quote_close);
    if (escape == TENON_MATCH_UNDECIDED || quote == TENON_MATCH_UNDECIDED)
        return WAITS;
    if (quote == TENON_MATCH_YES)
        reader->is_quoted = false;
    else
        reader->at += escape == TENON_MATCH_YES ? 2 : 1;
    return GOES_ON;
}

static enum step step_outside_strings(tenon_reader *reader, const tenon_enclosure *enclosure)
{
    tenon_match match = tenon_reader_read(reader, enclosure->close);
    if (match != TENON_MATCH_NO)
        return match == TENON_MATCH_YES ? CLOSES : WAITS;
    match = tenon_reader_peek(reader, enclosure->open);
    if (match != TENON_MATCH_NO)
        return match == TENON_MATCH_YES ? BREAKS : WAITS;
    match = tenon_reader_read(reader, enclosure->quote_open ? enclosure->quote_open : "\"");
    reader->is_quoted = match == TENON_MATCH_YES;
    if (match != TENON_MATCH_NO)
        return match == TENON_MATCH_YES ? GOES_ON : WAITS;

    const char byte = reader->bytes.data[reader->at++];
    reader->depth += byte == '{';
    if (enclosure->close || byte != '}')
        return GOES_ON;
    return reader->depth-- <= 1 ? CLOSES : GOES_ON;
}

tenon_extent tenon_reader_read_call(tenon_reader *reader, const tenon_enclosure *enclosure)
{
    enum step step = GOES_ON;
    while (step == GOES_ON && reader->at < reader->bytes.length)
        step = reader->is_quoted ? step_in_string(reader, enclosure) : step_outside_strings(reader, enclosure);
    if (step != CLOSES && step != BREAKS && !reader->has_ended)
        return TENON_EXTENT_UNDECIDED;
    reader->is_quoted = false;
    reader->depth = 0;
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
