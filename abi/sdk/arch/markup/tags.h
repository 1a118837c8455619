/* A parser for replies that are reasoning between two tags, then text with calls in it. A plugin describes its tags and
 * how one call is read, and exposes TENON_TAG_PARSER (docs/writing-an-architecture.md). */
#ifndef TENON_SDK_ARCH_MARKUP_TAGS_H
#define TENON_SDK_ARCH_MARKUP_TAGS_H

#include "sdk/arch/markup/stream.h"

typedef struct tenon_reasoning_tags {
    const char *open;
    const char *close;
    const char *gap;       /* the whitespace between `close` and the answer */
    const char *requested; /* if set, the model reasons only when the prompt has this in it */
} tenon_reasoning_tags;

typedef struct tenon_call {
    uint64_t tool;
    tenon_bytes arguments; /* a JSON object */
} tenon_call;

typedef struct tenon_call_tags {
    /* Without a closing marker, a JSON object that starts the answer may be a call with no opening marker either. */
    tenon_enclosure enclosure;

    /* Reads what stands between the markers into an empty `call`. False if it is no call to one of the tools. */
    bool (*read)(tenon_parsing *parsing, tenon_slice body, tenon_call *call);

    /* A constrained call is: before_name NAME after_name ARGUMENTS after_arguments. */
    const char *before_name, *after_name, *after_arguments;
    const tenon_value_syntax *syntax; /* NULL for JSON */
    const char *separator;            /* between calls; NULL if the model makes only one */
} tenon_call_tags;

typedef struct tenon_tags {
    const tenon_reasoning_tags *reasoning; /* or NULL */
    bool rarely_reasons;                   /* so a constrained reply starts with its answer */
    const tenon_call_tags *calls;
} tenon_tags;

/* <tool_call>{"name": NAME, "arguments": {…}}</tool_call> */
extern const tenon_call_tags tenon_json_calls;

/* {"name": NAME, "parameters": {…}}, which may follow <|python_tag|> */
extern const tenon_call_tags tenon_bare_calls;

/* <tool_call><function=NAME><parameter=KEY>VALUE</parameter></function></tool_call> */
extern const tenon_call_tags tenon_xml_calls;

/* Chooses among those three, and whether there is <think>, by the model's templates and then its vocabulary. `usual`
 * holds where they don't tell. The result is in memory from the source, or NULL. */
const tenon_tags *tenon_choose_tags(tenon_source *source, const tenon_call_tags *usual);

/* The table, given a function that returns a model's tenon_tags. */
#define TENON_TAG_PARSER(open_tags)                                                                                    \
    {                                                                                                                  \
        .size = sizeof(tenon_parser), .open = (open_tags), .start = tenon_tags_start, .release = tenon_tags_release,   \
        .constrain = tenon_tags_constrain, .is_marker = tenon_tags_is_marker, .take = tenon_tags_take,                 \
        .finish = tenon_tags_finish, .reasoning_end = tenon_tags_reasoning_end                                         \
    }

tenon_status tenon_tags_start(const void *tags, tenon_parsing *parsing, void **state, tenon_fault *fault);
void tenon_tags_release(void *state);
void tenon_tags_constrain(const void *state, tenon_grammar_writer *writer);
uint32_t tenon_tags_is_marker(const void *state, const char *spelling, uint64_t spelling_len);
tenon_status tenon_tags_take(void *state, const char *text, uint64_t text_len, tenon_fault *fault);
tenon_status tenon_tags_finish(void *state, uint32_t is_whole, tenon_fault *fault);
const char *tenon_tags_reasoning_end(const void *state);

#endif
