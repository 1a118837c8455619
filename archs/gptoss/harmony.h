/* What parser.c and grammar.c share. */
#ifndef TENON_GPTOSS_HARMONY_H
#define TENON_GPTOSS_HARMONY_H

#include "sdk/arch/markup/stream.h"

#define START "<|start|>"
#define CHANNEL "<|channel|>"
#define CONSTRAIN "<|constrain|>"
#define MESSAGE "<|message|>"
#define END "<|end|>"

enum place { BEFORE_HEADER, IN_HEADER, IN_REASONING, IN_TEXT, IN_CALL, ASTRAY };

struct harmony {
    tenon_stream stream;
    enum place place;
    uint64_t tool;        /* of the call that is being read */
    size_t header_length; /* likewise; its header is held too, in case it turns out to be text */
    bool is_whole;
};

static const char *const body_ends[] = {END, START, CHANNEL, NULL};

void constrain(const void *state, tenon_grammar_writer *writer);

#endif
