/* A reply: a request goes in, a stream of events comes out. */
#ifndef TENON_REPLY_H
#define TENON_REPLY_H

#include <tenon/context.h>

typedef struct tenon_reply tenon_reply;

/* Starts a reply to `request`, a JSON object in the manner of OpenAI's chat requests:
 *   "messages"  [{"role", "content"}], rendered by the model's template along with "tools" and
 *               "chat_template_kwargs". Text in a message never becomes a control token. Or:
 *   "prompt"    text to continue as it is, control tokens included.
 *   "max_tokens", "temperature", "top_k", "top_p", "min_p", "seed"
 *               optional; sampling defaults to what the model's file recommends.
 * Any other field is refused by name. The reply takes the free sequence that shares the longest prefix
 * with its prompt, and computes only the rest.
 *
 * Returns TENON_ERR_LIMIT, with both counts, for a prompt that leaves no room in the context, and
 * TENON_ERR_BUSY while every sequence has a reply. [any thread, concurrently] */
TENON_API tenon_status tenon_reply_start(tenon_context *context, const char *request, uint64_t request_len,
                                         tenon_reply **reply, tenon_error **error);

/* Later releases may add kinds: skip an unknown one. */
enum {
    TENON_EVENT_TEXT = 1, /* more of the answer, in whole characters */
    TENON_EVENT_DONE = 2  /* the last event; asking again repeats it */
};

enum {
    TENON_FINISH_STOP = 1,       /* the model ended its answer */
    TENON_FINISH_MAX_TOKENS = 2, /* the request's limit was reached */
    TENON_FINISH_CONTEXT = 3,    /* the context is full */
    TENON_FINISH_CANCELLED = 4
};

typedef struct tenon_event {
    uint32_t size;
    uint32_t kind;
    const char *text; /* never NULL, and followed by a NUL */
    uint64_t text_len;
    uint32_t finish; /* 0 until the reply is done */
    uint32_t prompt_tokens;
    uint32_t cached_tokens; /* how many of the prompt's tokens were already computed */
    uint32_t generated_tokens;
} tenon_event;

/* Computes until there is an event. `*event` belongs to the reply, and lives until the next call.
 * [one thread at a time] */
TENON_API tenon_status tenon_reply_next(tenon_reply *reply, const tenon_event **event, tenon_error **error);

/* Ends the reply within one step. [any thread, and signal handlers] */
TENON_API void tenon_reply_cancel(tenon_reply *reply);

/* Accepts NULL, and a reply that is not done. [one thread at a time] */
TENON_API void tenon_reply_free(tenon_reply *reply);

#endif
