/* What a chat is made of, for the files of this folder. */
#ifndef TENON_CORE_TEXT_CHAT_PARTS_H
#define TENON_CORE_TEXT_CHAT_PARTS_H

#include "text/chat/chat.h"

#define CHAT_REMEDY "correct the request"

struct chat {
    tenon_source *source;
    const struct tokenizer *tokenizer;
    tenon_bytes bos, eos; /* as they are spelled */
};

/* Fills in BOS and EOS, and the source for this request unless `chat_template` has one. */
tenon_status chat_choose_template(const struct chat *chat, const json_t *request, struct chat_template *chat_template,
                                  tenon_fault *fault);

/* NULL if the field is absent or null. */
static inline json_t *chat_field(const json_t *object, const char *name)
{
    json_t *field = json_object_get(object, name);
    return json_is_null(field) ? NULL : field;
}

#endif
