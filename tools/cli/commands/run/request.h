/* The options of `run`, as a request. */
#ifndef TENON_TOOLS_CLI_COMMANDS_RUN_REQUEST_H
#define TENON_TOOLS_CLI_COMMANDS_RUN_REQUEST_H

#include "cli/job.h"
#include "common/json.h"

/* All but the prompt. Unless --raw, its "messages" hold the system message, if any. Kept by the pool; NULL on
 * failure. */
json_t *read_request(struct job *job);

/* `content` is valid UTF-8. Returns the message. */
json_t *append_message(json_t *messages, const char *role, struct text content);

#endif
