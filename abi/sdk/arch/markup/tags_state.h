/* What tags.c and tags_grammar.c share. */
#ifndef TENON_SDK_ARCH_MARKUP_TAGS_STATE_H
#define TENON_SDK_ARCH_MARKUP_TAGS_STATE_H

#include "sdk/arch/markup/tags.h"

enum place { BEFORE_PART, BEFORE_REASONING, IN_REASONING, AFTER_REASONING, IN_TEXT, IN_CALL };

struct tags_state {
    const tenon_reasoning_tags *reasoning; /* NULL if this reply has none */
    const tenon_call_tags *calls;          /* likewise */
    bool expects_reasoning;
    enum place place;
    bool has_reasoning, has_text, has_call; /* so far */
    tenon_stream stream;
    tenon_call call;
};

#endif
