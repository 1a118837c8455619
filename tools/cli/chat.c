#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "cli/answer.h"
#include "cli/editor.h"
#include "cli/input.h"
#include "cli/terminal.h"

#define CHAT_HELP "Ctrl-C stops an answer, \\ continues a line, /clear starts afresh, /exit leaves."

/* A signal handler can be told of the reply in no other way. Whoever uses the pointer takes it out first. */
static _Atomic(tenon_reply *) running_reply;

static void cancel_running_reply(int number)
{
    (void)number;
    tenon_reply *reply = atomic_exchange(&running_reply, NULL);
    if (reply) {
        tenon_reply_cancel(reply);
        atomic_store(&running_reply, reply);
    }
}

static bool stream_until_interrupted(struct job *job, tenon_reply *reply, FILE *copy)
{
    const struct sigaction action = {.sa_handler = cancel_running_reply, .sa_flags = SA_RESTART};
    atomic_store(&running_reply, reply);
    sigaction(SIGINT, &action, NULL);
    const bool streamed = answer_stream(job, reply, copy);
    while (!atomic_exchange(&running_reply, NULL)) {
        /* The handler has it, on another thread. */
    }
    return streamed;
}

/* 0 if the messages cannot be rendered; starting the reply then says why. */
static uint64_t count_prompt_tokens(struct job *job, json_t *messages)
{
    json_t *request = must_have(json_pack("{s:O}", "messages", messages));
    char *text = must_have(json_dumps(request, JSON_COMPACT));
    const tenon_vocab *vocab = NULL;
    tenon_text *prompt = NULL;
    uint64_t count = 0;
    if (tenon_model_vocab(job->model, &vocab, NULL) == TENON_OK &&
        tenon_render_prompt(vocab, NULL, 0, text, strlen(text), &prompt, NULL) == TENON_OK)
        tenon_tokenize(vocab, tenon_text_data(prompt), tenon_text_length(prompt), TENON_TEXT_CONTROL, NULL, 0, &count,
                       NULL);
    tenon_text_free(prompt);
    free(text);
    json_decref(request);
    return count;
}

/* Forgets the oldest turns until the answer has a quarter of the context, or as much as -n allows it. */
static bool start_fitting(struct job *job, json_t *messages, tenon_reply **reply)
{
    const uint64_t length = tenon_context_length(job->context);
    const int64_t most_tokens = job->options.max_tokens.value;
    const uint64_t room = most_tokens > 0 ? MIN((uint64_t)most_tokens, length / 4) : length / 4;
    const size_t oldest = job->options.system ? 1 : 0;
    size_t forgotten = 0;
    while (json_array_size(messages) > oldest + 1 && count_prompt_tokens(job, messages) + room >= length) {
        json_array_remove(messages, oldest);
        json_array_remove(messages, oldest);
        forgotten++;
    }
    const bool started = answer_start(job, "messages", messages, reply);
    if (started && forgotten > 0)
        print_notice("the context is full, so the model forgets the oldest %zu of this chat's turns", forgotten);
    return started;
}

/* The conversation with one more question and its answer, or NULL. */
static json_t *take_turn(struct job *job, json_t *before, const char *question)
{
    if (!check_text(text_of(question), "the message", &job->failure))
        return NULL;
    json_t *messages = must_have(json_copy(before));
    append_message(messages, "user", text_of(question));

    char *answer = NULL;
    size_t length = 0;
    FILE *copy = must_have(open_memstream(&answer, &length));
    tenon_reply *reply = NULL;
    const bool answered = start_fitting(job, messages, &reply) && stream_until_interrupted(job, reply, copy);
    tenon_reply_free(reply);
    fclose(copy);
    if (answered)
        append_message(messages, "assistant", (struct text){answer, length});
    else
        json_decref(messages);
    free(answer);
    return answered ? messages : NULL;
}

/* One word after a slash: a message may well start with a path. */
static bool is_chat_command(const char *line)
{
    return line[0] == '/' && !strpbrk(line + 1, "/ \n");
}

/* What the conversation becomes after `line`; NULL if it stays as it is. */
static json_t *respond(struct job *job, json_t *messages, const char *line)
{
    if (strcmp(line, "/clear") == 0) {
        fputs("The chat starts afresh.\n", stderr);
        return opening_messages(job);
    }
    if (is_chat_command(line)) {
        fputs(CHAT_HELP "\n", stderr);
        return NULL;
    }
    json_t *after = take_turn(job, messages, line);
    if (after)
        putchar('\n');
    else if (!ferror(stdout))
        print_failure(&job->failure);
    return after;
}

bool chat(struct job *job)
{
    struct editor editor;
    editor_open(&editor);
    json_t *messages = opening_messages(job);
    fputs(CHAT_HELP "\n", stderr);

    while (!ferror(stdout)) {
        const char *line = editor_read(&editor, &job->pool);
        if (!line || strcmp(line, "/exit") == 0 || strcmp(line, "/bye") == 0 || strcmp(line, "/quit") == 0)
            break;
        json_t *after = line[strspn(line, " \t\n")] ? respond(job, messages, line) : NULL;
        if (after) {
            json_decref(messages);
            messages = after;
        }
    }
    json_decref(messages);
    editor_close(&editor);
    return !ferror(stdout) || (!job->failure.cause && flush_results(&job->failure));
}
