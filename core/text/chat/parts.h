/* What a chat is made of, for the files of this folder. */
#ifndef TENON_CORE_TEXT_CHAT_PARTS_H
#define TENON_CORE_TEXT_CHAT_PARTS_H

#include <string.h>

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

/* NULL if the field is absent or null. */
static inline json_t *chat_field(const json_t *object, const char *name)
{
    json_t *field = json_object_get(object, name);
    return json_is_null(field) ? NULL : field;
}

static inline bool chat_string_is(const json_t *value, const char *text)
{
    return json_is_string(value) && json_string_length(value) == strlen(text) &&
           strcmp(json_string_value(value), text) == 0;
}

#endif
