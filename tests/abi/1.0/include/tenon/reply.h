/* A reply: a request goes in, a stream of events comes out. */
#ifndef TENON_REPLY_H
#define TENON_REPLY_H

#include <tenon/context.h>

typedef struct tenon_reply tenon_reply;

/* Starts a reply to `request`, a JSON object in the manner of OpenAI's chat requests. It has "messages" for the
 * model's template, or a "prompt" to continue as it is. docs/requests.md lists the other fields; one that would not be
 * honoured is refused by name.
 *
 * The reply joins the context's batch as soon as a sequence is free, in order of arrival. It may take any sequence
 * that has no reply, and computes only the part of its prompt that no sequence holds.
 *
 * Returns TENON_ERR_LIMIT, with both counts, for a prompt that leaves no room in the context. Never waits for a step.
 * [any thread, concurrently] */
TENON_API tenon_status tenon_reply_start(tenon_context *context, const char *request, uint64_t request_len,
                                         tenon_reply **reply, tenon_error **error);

/* The same for a chat that ends with `message` from the user, which is plain text and needs no escaping. `request`
 * may be NULL, or hold settings and earlier messages. [any thread, concurrently] */
TENON_API tenon_status tenon_ask(tenon_context *context, const char *message, uint64_t message_len, const char *request,
                                 uint64_t request_len, tenon_reply **reply, tenon_error **error);

/* Later releases may add kinds: skip an unknown one. */
enum {
    TENON_EVENT_TEXT = 1,        /* more of the answer */
    TENON_EVENT_DONE = 2,        /* the last event, and asking again repeats it; `text` is the stop string, if any */
    TENON_EVENT_REASONING = 3,   /* more of what the model thinks before it answers */
    TENON_EVENT_TOOL_CALL = 4,   /* one whole call; `text` is its arguments, a JSON object */
    TENON_EVENT_TOKEN = 5,       /* with "logprobs": a generated token, before the events that it causes */
    TENON_EVENT_PROMPT_TOKEN = 6 /* with "prompt_logprobs": each token of the prompt; the first has no odds */
};

enum {
    TENON_FINISH_STOP = 1,       /* the model ended its answer */
    TENON_FINISH_MAX_TOKENS = 2, /* the request's limit was reached */
    TENON_FINISH_CONTEXT = 3,    /* the context is full */
    TENON_FINISH_CANCELLED = 4,
    TENON_FINISH_STOP_STRING = 5,
    TENON_FINISH_TOOL_CALLS = 6 /* the model ended an answer that calls tools */
};

/* No pointer is NULL. */
typedef struct tenon_event {
    uint32_t size;
    uint32_t kind;
    const char *text; /* valid UTF-8, followed by a NUL */
    uint64_t text_len;

    /* So far. */
    uint32_t prompt_tokens;
    uint32_t cached_tokens; /* how many of the prompt's tokens were already computed */
    uint32_t cut_tokens;    /* how many more the prompt had, before "truncate" made it fit */
    uint32_t generated_tokens;

    uint32_t finish;   /* 0 until the reply is done */
    uint32_t sequence; /* of DONE: the one that it used, for tenon_sequence_save(); UINT32_MAX if it had none */

    const char *tool_name; /* of a tool call */

    /* Of a token: natural logarithms of the model's own probabilities, before any sampling setting. */
    int32_t token;
    float logprob;
    const int32_t *top_tokens; /* the likeliest first */
    const float *top_logprobs;
    uint64_t top_count;

    /* So far: the tokens that the model's draft guessed, and how many of them were right. */
    uint32_t drafted_tokens;
    uint32_t accepted_tokens;

    uint32_t reasoning_tokens; /* so far: how many of the generated ones lay within reasoning, or ended it */
    uint32_t reserved;
} tenon_event;

/* Waits for the next event. The library has no scheduling thread: whichever caller is waiting computes a step for all
 * the context's replies, so one thread can drive many. `*event` belongs to the reply, and lives until the next call.
 * A failure comes after the events before it, and repeats. [one thread at a time] */
TENON_API tenon_status tenon_reply_next(tenon_reply *reply, const tenon_event **event, tenon_error **error);

/* Ends the reply within one step. [any thread, and signal handlers] */
TENON_API void tenon_reply_cancel(tenon_reply *reply);

/* Accepts NULL, and a reply that is not done. [one thread at a time] */
TENON_API void tenon_reply_free(tenon_reply *reply);

#endif
