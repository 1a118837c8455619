/* Messages as clients send them, put in the form that templates expect. The request itself never changes. */
#ifndef TENON_CORE_TEXT_PROMPT_MESSAGES_H
#define TENON_CORE_TEXT_PROMPT_MESSAGES_H

#include <jansson.h>

#include "sdk/bytes.h"

bool message_has_role(const json_t *message, const char *role);

/* Appends to `plain` a copy of each of `messages`, which prompt_check() has passed: without null members, with a
 * string for content, "system" for "developer", reasoning under all its names, and the tool's name on a result. */
tenon_status messages_make_plain(json_t *messages, json_t *plain, tenon_fault *fault);

/* The functions below take plain messages and give a new array, or NULL if memory is short. */

/* An assistant's message with several calls becomes one for each, followed by its result. */
json_t *messages_with_single_calls(json_t *messages);

/* The system messages before `first`, and all messages from there on. */
json_t *messages_from(json_t *messages, size_t first);

/* All system messages become one at the start, or with `into_user` the start of the first user's message. */
json_t *messages_with_merged_system(json_t *messages, bool into_user);

#endif
