/* What a vocabulary knows about conversations: its template and its markup (docs/chat.md). */
#ifndef TENON_CORE_TEXT_CHAT_CHAT_H
#define TENON_CORE_TEXT_CHAT_CHAT_H

#include <tenon/plugin/parser.h>

#include "text/template/prompt.h"
#include "text/tokenizer/tokenizer.h"

/* The fields of a request that chat_prompt_make() and answer_create() check and honour; NULL after the last. */
extern const char *const chat_fields[];

struct chat;

/* The source, the tokenizer and the parser, which may be NULL, must outlive the result. That may be used from any
 * thread, concurrently. */
tenon_status chat_create(tenon_source *source, const struct tokenizer *tokenizer, const tenon_parser *parser,
                         struct chat **chat, tenon_fault *fault);

/* Accepts NULL. */
void chat_free(struct chat *chat);

/* Renders `request` with the Jinja text `source`, or for NULL with the chat's own template. `chat` may be NULL if
 * `source` is not. `prompt` starts zeroed and needs prompt_free() either way. */
tenon_status chat_render(const struct chat *chat, const char *source, size_t source_length, json_t *request,
                         struct prompt *prompt, tenon_fault *fault);

#endif
