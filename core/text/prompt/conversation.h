/* A chat request, adapted to what its template can show (docs/chat.md). */
#ifndef TENON_CORE_TEXT_PROMPT_CONVERSATION_H
#define TENON_CORE_TEXT_PROMPT_CONVERSATION_H

#include "text/prompt/images.h"

enum system_place { SYSTEM_AS_SENT, SYSTEM_FIRST, SYSTEM_IN_USER };

struct conversation {
    struct chat_template chat_template;
    json_t *request; /* what the template gets; each render sets its messages */
    json_t *messages;
    enum system_place system_place;
    bool adds_generation_prompt;
    bool continues; /* the prompt ends within the last message */

    const struct image_marks *marks; /* NULL unless the caller sets it, for a request with images */
    bool shows_images;               /* the template takes them as parts */
};

/* `conversation` starts zeroed and needs conversation_free() either way. */
tenon_status conversation_read(const struct chat *chat, json_t *request, struct conversation *conversation,
                               tenon_fault *fault);

/* Renders the messages from `first` on, and the system messages before it. */
tenon_status conversation_render(struct conversation *conversation, size_t first, bool adds_generation_prompt,
                                 struct prompt *prompt, tenon_fault *fault);

void conversation_free(struct conversation *conversation);

#endif
