/* A request's prompt as tokens, cut to fit if the request allows that. */
#ifndef TENON_CORE_TEXT_PROMPT_PROMPT_H
#define TENON_CORE_TEXT_PROMPT_PROMPT_H

#include "text/prompt/images.h"

struct prompt_room {
    uint32_t context_length; /* the prompt must be shorter */
    uint32_t max_tokens;  /* of the reply, or UINT32_MAX; cutting leaves room for it, up to a quarter of the context */
    uint32_t logit_count; /* a prompt that is given as ids must have smaller ones */
    const struct prompt_images *images; /* NULL if none came with the request */
};

struct chat_prompt {
    const int32_t *ids;
    uint32_t count; /* at least 1 */

    /* How many come before the generation prompt; less than `count`. The next turn's prompt starts with these. */
    uint32_t history_tokens;
    uint32_t cut_tokens;
    bool ends_with_user; /* if not, a template may yet drop the reasoning since the user's last message */

    tenon_bytes id_bytes;
    tenon_bytes image_spans; /* of struct image_span, in order. Their ids are the placeholder's */
};

/* `prompt` starts zeroed and needs chat_prompt_free() either way. One that doesn't fit is TENON_ERR_LIMIT.
 * [any thread, concurrently] */
tenon_status chat_prompt_make(const struct chat *chat, json_t *request, const struct prompt_room *room,
                              struct chat_prompt *prompt, tenon_fault *fault);

/* The first image that ends after the token at `index`, or NULL. */
const struct image_span *chat_prompt_next_image(const struct chat_prompt *prompt, uint32_t index);

void chat_prompt_free(struct chat_prompt *prompt);

#endif
