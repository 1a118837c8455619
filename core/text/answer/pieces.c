#include "text/answer/pieces.h"

#include <tenon/reply.h>

#include "text/answer/argument_type.h"
#include "text/chat/parts.h"
#include "text/fields.h"

static bool is_open(const struct pieces *pieces)
{
    return pieces->status == TENON_OK && !pieces->finish;
}

static void hand_over(struct pieces *pieces, uint32_t kind, const tenon_bytes *text, const char *tool_name)
{
    const struct answer_piece piece = {kind, text->data, text->length, tool_name};
    if (pieces->status == TENON_OK && (pieces->valid.failed || pieces->ready.failed || pieces->stops.held.failed))
        pieces->status = tenon_fail_memory(pieces->fault, "the reply's text");
    if (pieces->status == TENON_OK && piece.length > 0)
        pieces->status = pieces->options.receive(pieces->options.receiver, &piece, pieces->fault);
}

/* Hosts are promised UTF-8 and a NUL, whatever a plugin does. */
static const tenon_bytes *make_valid(struct pieces *pieces, const char *text, uint64_t length)
{
    tenon_bytes_truncate(&pieces->valid, 0);
    tenon_bytes_append_utf8(&pieces->valid, text, length);
    return &pieces->valid;
}

void pieces_release(struct pieces *pieces)
{
    if (!is_open(pieces))
        return;
    tenon_bytes_truncate(&pieces->ready, 0);
    stops_release(&pieces->stops, &pieces->ready);
    hand_over(pieces, TENON_EVENT_TEXT, &pieces->ready, "");
}

static void emit_text(tenon_parsing *parsing, const char *text, uint64_t length)
{
    struct pieces *pieces = (struct pieces *)parsing;
    if (!is_open(pieces) || length == 0)
        return;
    const tenon_bytes *valid = make_valid(pieces, text, length);
    tenon_bytes_truncate(&pieces->ready, 0);
    stops_take(&pieces->stops, valid->data, valid->length, &pieces->ready);
    hand_over(pieces, TENON_EVENT_TEXT, &pieces->ready, "");
    if (pieces->stops.found)
        pieces->finish = TENON_FINISH_STOP_STRING;
}

static void emit_reasoning(tenon_parsing *parsing, const char *text, uint64_t length)
{
    struct pieces *pieces = (struct pieces *)parsing;
    if (!is_open(pieces) || length == 0)
        return;
    pieces_release(pieces);
    hand_over(pieces, TENON_EVENT_REASONING, make_valid(pieces, text, length), "");
}

/* On one line and spaced alike, whichever markup it came from. Numbers and strings stay as they were written. */
static const tenon_bytes *respace_json(struct pieces *pieces, const tenon_bytes *json)
{
    tenon_bytes *spaced = &pieces->ready;
    bool is_quoted = false;
    tenon_bytes_truncate(spaced, 0);
    for (size_t at = 0; at < json->length; at++) {
        const char byte = json->data[at];
        if (is_quoted && byte == '\\')
            tenon_bytes_append(spaced, &json->data[at++], 1);
        else if (byte == '"')
            is_quoted = !is_quoted;
        if (is_quoted || (unsigned char)byte > ' ')
            tenon_bytes_append(spaced, &json->data[at], 1);
        if (!is_quoted && (byte == ',' || byte == ':'))
            tenon_bytes_append_string(spaced, " ");
    }
    return spaced;
}

static void emit_call(tenon_parsing *parsing, uint64_t tool, const char *arguments, uint64_t length)
{
    struct pieces *pieces = (struct pieces *)parsing;
    if (!is_open(pieces))
        return;
    if (tool >= pieces->tools.count || length == 0) {
        pieces->status = tenon_fail(pieces->fault, TENON_ERR_PLUGIN, TENON_REMEDY_ARCH_PLUGIN,
                                    "the parser reports a call with no tool or no arguments");
        return;
    }
    pieces_release(pieces);
    const tenon_bytes *json = respace_json(pieces, make_valid(pieces, arguments, length));
    hand_over(pieces, TENON_EVENT_TOOL_CALL, json, pieces->tools.names[tool]);
    pieces->has_call = true;
    if (pieces->tools.single_call)
        pieces->finish = TENON_FINISH_TOOL_CALLS;
}

static uint32_t is_string(tenon_parsing *parsing, uint64_t tool, const char *key, uint64_t key_len, const char *json,
                          uint64_t json_len)
{
    struct pieces *pieces = (struct pieces *)parsing;
    const struct argument argument = {.key = key, .key_length = key_len, .json = json, .json_length = json_len};
    bool verdict = false;
    if (tool < pieces->tools.count && is_open(pieces))
        pieces->status = argument_is_string(pieces->tools.list[tool].parameters, &argument, &verdict, pieces->fault);
    return verdict;
}

tenon_status pieces_start(struct pieces *pieces, const json_t *request, const struct answer_options *options,
                          tenon_fault *fault)
{
    TENON_TRY(stops_read(&pieces->stops, field_of(request, "stop"), fault));
    TENON_TRY(tools_read(&pieces->tools, request, fault));
    pieces->options = *options;
    pieces->fault = fault;
    pieces->parsing = (tenon_parsing){.size = sizeof pieces->parsing,
                                      .calls = pieces->tools.calls,
                                      .single_call = pieces->tools.single_call,
                                      .tool_names = pieces->tools.names,
                                      .tool_count = pieces->tools.count,
                                      .emit_text = emit_text,
                                      .emit_reasoning = emit_reasoning,
                                      .emit_call = emit_call,
                                      .is_string = is_string};
    return TENON_OK;
}

void pieces_free(struct pieces *pieces)
{
    tools_free(&pieces->tools);
    stops_free(&pieces->stops);
    tenon_bytes_free(&pieces->valid);
    tenon_bytes_free(&pieces->ready);
}
