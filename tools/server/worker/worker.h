/* The process that holds one model, and answers each of the server's questions on a thread of its own. */
#ifndef TENON_TOOLS_SERVER_WORKER_WORKER_H
#define TENON_TOOLS_SERVER_WORKER_WORKER_H

#include <pthread.h>

#include "cli/job.h"
#include "server/models/channel.h"

struct worker {
    struct job *job; /* has the model, and its context for replies unless it only embeds */
    const tenon_vocab *vocab;
    uint32_t pooling;
    pthread_rwlock_t context_lock; /* written to replace the job's context with a longer one */
    pthread_mutex_t embedder_lock;
    tenon_context *embedder; /* made for the first embedding */
};

struct question {
    struct worker *worker;
    struct channel channel;
    struct pool pool;
    json_t *message;
    tenon_error *error; /* for library calls to fill, and passes() to read */
};

/* Sends the error if `status` is one. */
bool passes(struct question *question, tenon_status status);

/* Returns false. */
bool send_error(const struct channel *channel, tenon_status code, const char *cause, const char *remedy);

/* Takes over `text`. A new reference. */
json_t *parsed_report(tenon_text *text);

/* An array of the ids; a new reference, or NULL after sending the error. */
json_t *tokenized(struct question *question, struct text text, uint32_t flags);

/* The reverse, as a string. */
json_t *detokenized(struct question *question, const json_t *tokens);

/* Kept by the pool. */
struct text request_text(struct question *question, const json_t *request);

/* The ids of an array, kept by the pool; NULL after sending the error. */
int32_t *ids_in(struct question *question, const json_t *array);

/* {"id", "token", "bytes"} */
json_t *describe_token(const tenon_vocab *vocab, int32_t id);

/* {"text", "tokens"} for a request, kept by the pool; NULL after sending the error. */
json_t *preview(struct question *question, const json_t *request);

/* The question's pictures, which the caller frees even after a failure. */
struct pictures {
    tenon_image **list;
    uint32_t count;
};
bool decode_pictures(struct question *question, struct pictures *pictures);
void free_pictures(struct pictures *pictures);

/* Loads the model that the task names. Sends the report that it is ready, or the error. */
bool worker_load(struct worker *worker, const json_t *task, const struct channel *control);
tenon_context_options reply_context_options(struct job *job);
tenon_status make_embedder(struct worker *worker, tenon_error **error);

void answer_reply(struct question *question);
void answer_embed(struct question *question);
void answer_tokenize(struct question *question);
void answer_detokenize(struct question *question);
void answer_preview(struct question *question);

/* Tasks that need no model. */
void run_pull(struct job *job, const json_t *task, const struct channel *control);
void run_survey(struct job *job, const struct channel *control);

#endif
