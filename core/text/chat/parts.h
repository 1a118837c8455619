/* What a chat is made of, for the files that make its prompts and its answers. */
#ifndef TENON_CORE_TEXT_CHAT_PARTS_H
#define TENON_CORE_TEXT_CHAT_PARTS_H

#include "text/chat/chat.h"

struct chat {
    tenon_source *source;
    const struct tokenizer *tokenizer;
    tenon_bytes bos, eos;       /* as they are spelled */
    const tenon_parser *parser; /* or NULL */
    const void *markup;         /* what its open() gave */
    struct lazy_index *index;
};

/* Fills in BOS and EOS, and the source for this request unless `chat_template` has one. */
tenon_status chat_choose_template(const struct chat *chat, const json_t *request, struct chat_template *chat_template,
                                  tenon_fault *fault);

#endif
