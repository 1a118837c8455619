#include "server/worker/worker.h"

#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/commands/commands.h"

bool send_error(const struct channel *channel, tenon_status code, const char *cause, const char *remedy)
{
    channel_send(channel,
                 pack("{s:s, s:i, s:o, s:o}", "kind", "error", "code", code, "cause", string_of(text_of(cause)),
                      "remedy", string_of(text_of(remedy ? remedy : "Correct the server's options."))));
    return false;
}

bool passes(struct question *question, tenon_status status)
{
    if (status != TENON_OK)
        send_error(&question->channel, status, tenon_error_cause(question->error), tenon_error_remedy(question->error));
    tenon_error_free(question->error);
    question->error = NULL;
    return status == TENON_OK;
}

json_t *parsed_report(tenon_text *text)
{
    json_t *report = json_loadb(tenon_text_data(text), tenon_text_length(text), JSON_ALLOW_NUL, NULL);
    tenon_text_free(text);
    return report ? report : json_null();
}

static void free_question(struct question *question)
{
    channel_close(&question->channel);
    pool_free(&question->pool);
    free(question);
}

static void *answer(void *user)
{
    static const struct {
        const char *name;
        void (*answer)(struct question *question);
    } kinds[] = {{"reply", answer_reply},
                 {"embed", answer_embed},
                 {"tokenize", answer_tokenize},
                 {"detokenize", answer_detokenize},
                 {"preview", answer_preview}};
    struct question *question = user;
    channel_receive(&question->channel, NO_SOCKET, FOREVER, &question->message);
    pool_json(&question->pool, question->message);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if (field_is(question->message, "ask", kinds[i].name))
            kinds[i].answer(question);
    }
    free_question(question);
    return NULL;
}

static void answer_all(struct worker *worker, const struct channel *control)
{
    for (int socket = channel_accept(control); socket != NO_SOCKET; socket = channel_accept(control)) {
        struct question *question = must_have(calloc(1, sizeof *question));
        *question = (struct question){.worker = worker, .channel = {.socket = socket}};
        pthread_t thread;
        if (pthread_create(&thread, NULL, answer, question) == 0) {
            pthread_detach(thread);
        } else {
            send_error(&question->channel, TENON_ERR_NO_MEMORY, "no thread can be started", "Try again shortly.");
            free_question(question);
        }
    }
}

bool command_worker(struct job *job)
{
    struct stat status;
    if (fstat(CONTROL_SOCKET, &status) != 0 || !S_ISSOCK(status.st_mode))
        return fail(&job->failure, "Run `tenon serve`.", "a worker has no use without its server");
    prctl(PR_SET_NAME, "tenon");
    struct channel control = {.socket = CONTROL_SOCKET};
    struct worker worker = {
        .job = job, .context_lock = PTHREAD_RWLOCK_INITIALIZER, .embedder_lock = PTHREAD_MUTEX_INITIALIZER};
    json_t *task = NULL;
    channel_receive(&control, NO_SOCKET, FOREVER, &task);
    if (field_is(task, "task", "pull"))
        run_pull(job, task, &control);
    else if (field_is(task, "task", "survey"))
        run_survey(job, &control);
    else if (worker_load(&worker, task, &control))
        answer_all(&worker, &control);

    /* The server is done with it, and other threads may still be computing. */
    _exit(EXIT_SUCCESS);
}
