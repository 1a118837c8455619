/* The tools of a request, and which of them its reply may or must call (docs/tools.md). */
#ifndef TENON_CORE_TEXT_ANSWER_TOOLS_H
#define TENON_CORE_TEXT_ANSWER_TOOLS_H

#include <stdbool.h>

#include <jansson.h>

#include <tenon/plugin/parser.h>

#include "sdk/arena.h"

#define MOST_TOOLS 4096

struct tool {
    json_t *parameters; /* its own copy of the schema; NULL if it takes no arguments */
    size_t position;    /* in the request's list */
    bool is_wrapped;    /* in a "function" */
    bool is_strict;
};

/* Only those that may be called. */
struct tools {
    uint32_t calls; /* TENON_CALLS_NONE, _ALLOWED or _REQUIRED */
    bool single_call;
    bool any_is_strict;
    size_t count;
    const char **names;
    struct tool *list;
    tenon_arena arena;
};

/* Reads "tools", "tool_choice" and "parallel_tool_calls". `tools` starts zeroed and needs tools_free() either way. */
tenon_status tools_read(struct tools *tools, const json_t *request, tenon_fault *fault);

void tools_free(struct tools *tools);

#endif
