/* Reading a text that arrives in parts. Each byte is looked at a bounded number of times, and nothing is decided
 * before enough has arrived, so the cuts don't matter. */
#ifndef TENON_SDK_ARCH_MARKUP_STREAM_H
#define TENON_SDK_ARCH_MARKUP_STREAM_H

#include <tenon/plugin/parser.h>

#include "sdk/arch/markup/slice.h"
#include "sdk/bytes.h"

/* Zeroed but for `parsing`, it is ready. */
typedef struct tenon_stream {
    tenon_parsing *parsing;
    tenon_bytes bytes;
    size_t start; /* the bytes from here to `at` are held: read, but neither handed over nor dropped */
    size_t at;
    bool has_ended;

    /* Within a call. */
    bool is_quoted;
    size_t depth;
} tenon_stream;

typedef enum tenon_match { TENON_MATCH_NO, TENON_MATCH_UNDECIDED, TENON_MATCH_YES } tenon_match;

tenon_status tenon_stream_append(tenon_stream *stream, const char *text, size_t length, tenon_fault *fault);

tenon_slice tenon_stream_held(const tenon_stream *stream);
void tenon_stream_drop(tenon_stream *stream);
void tenon_stream_emit_text(tenon_stream *stream);

/* Whether `marker` is next. NULL never is. */
tenon_match tenon_stream_peek(const tenon_stream *stream, const char *marker);

/* The same for the first that applies of `markers`, which end with NULL. */
tenon_match tenon_stream_peek_any(const tenon_stream *stream, const char *const *markers);

/* The same for one marker, which is read if it is there. */
tenon_match tenon_stream_read(tenon_stream *stream, const char *marker);

/* Reads whitespace. False if nothing else has arrived. */
bool tenon_stream_read_space(tenon_stream *stream);

enum { TENON_PASS_REASONING = 1, TENON_PASS_HOLDING_SPACE = 2 };

/* Hands over text, or reasoning, up to the first of `markers`, and returns whether one is next. Whitespace that may
 * turn out to stand before a marker can be held instead; nothing else may be held on entry. */
bool tenon_stream_pass(tenon_stream *stream, const char *const *markers, unsigned flags);

/* What stands around a call, and around the strings in it, where markers mean nothing. */
typedef struct tenon_enclosure {
    const char *open;
    const char *close;                    /* NULL if a call ends where its braces balance */
    const char *quote_open, *quote_close; /* NULL for JSON's strings */
} tenon_enclosure;

typedef enum tenon_extent {
    TENON_EXTENT_UNDECIDED,
    TENON_EXTENT_CLOSED, /* the closing marker has been read */
    TENON_EXTENT_BROKEN  /* by the end of the text, another opening marker, or a line break in a JSON string */
} tenon_extent;

/* Reads on in a call whose opening marker has been read. */
tenon_extent tenon_stream_read_call(tenon_stream *stream, const tenon_enclosure *enclosure);

bool tenon_find_tool(const tenon_parsing *parsing, tenon_slice name, uint64_t *tool);

#endif
