#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands/run/answer.h"
#include "cli/commands/run/editor.h"
#include "cli/commands/run/pictures.h"
#include "cli/commands/run/request.h"
#include "cli/input.h"
#include "cli/terminal.h"

#define CHAT_HELP                                                                                                      \
    "Ctrl-C stops an answer, \\ continues a line, /image FILE shows a picture, /clear starts afresh, /exit leaves."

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

static bool stream_until_interrupted(struct job *job, tenon_reply *reply, struct answer *answer)
{
    const struct sigaction action = {.sa_handler = cancel_running_reply, .sa_flags = SA_RESTART};
    atomic_store(&running_reply, reply);
    sigaction(SIGINT, &action, NULL);
    const bool streamed = answer_stream(job, reply, answer);
    while (!atomic_exchange(&running_reply, NULL)) {
        /* The handler has it, on another thread. */
    }
    return streamed;
}

/* The library forgets the oldest turns, so the request keeps them all. */
struct conversation {
    json_t *request;
    json_t *messages;
    size_t opening_count; /* the system message, if there is one */
    uint32_t cut_tokens;
    size_t shown_pictures; /* the job's others go with the next message */
};

static void keep_first(json_t *messages, size_t count)
{
    while (json_array_size(messages) > count)
        json_array_remove(messages, json_array_size(messages) - 1);
}

/* Adds the answer to the conversation. The template decides whether later turns see its reasoning. */
static bool answer_last(struct job *job, struct conversation *conversation)
{
    char *text = NULL;
    char *reasoning = NULL;
    size_t text_length = 0;
    size_t reasoning_length = 0;
    struct answer answer = {.text_copy = must_have(open_memstream(&text, &text_length)),
                            .reasoning_copy = must_have(open_memstream(&reasoning, &reasoning_length))};
    tenon_reply *reply = NULL;
    const bool answered =
        answer_start(job, conversation->request, &reply) && stream_until_interrupted(job, reply, &answer);
    tenon_reply_free(reply);
    fclose(answer.text_copy);
    fclose(answer.reasoning_copy);

    if (answered) {
        json_t *message = append_message(conversation->messages, "assistant", (struct text){text, text_length});
        if (reasoning_length > 0)
            set_field(message, "reasoning_content", json_stringn(reasoning, reasoning_length));
        if (answer.cut_tokens > conversation->cut_tokens)
            print_notice("the context is full, so the model forgets the oldest turns (%u tokens)", answer.cut_tokens);
        conversation->cut_tokens = answer.cut_tokens;
    }
    free(text);
    free(reasoning);
    return answered;
}

/* A failure leaves the conversation as it was. */
static bool take_turn(struct job *job, struct conversation *conversation, const char *question)
{
    if (!check_text(text_of(question), "the message", &job->failure))
        return false;
    const size_t count = json_array_size(conversation->messages);
    append_question(conversation->messages, text_of(question), job->image_count - conversation->shown_pictures);
    const bool answered = answer_last(job, conversation);
    if (!answered) {
        keep_first(conversation->messages, count);
        keep_pictures(job, conversation->shown_pictures);
    }
    conversation->shown_pictures = job->image_count;
    return answered;
}

/* One word after a slash: a message may well start with a path. */
static bool is_chat_command(const char *line)
{
    return line[0] == '/' && !strpbrk(line + 1, "/ \n");
}

static void respond(struct job *job, struct conversation *conversation, const char *line)
{
    if (strcmp(line, "/clear") == 0) {
        fputs("The chat starts afresh.\n", stderr);
        keep_first(conversation->messages, conversation->opening_count);
        keep_pictures(job, 0);
        conversation->cut_tokens = 0;
        conversation->shown_pictures = 0;
    } else if (after_prefix(line, "/image ")) {
        if (attach_picture(job, after_prefix(line, "/image ")))
            fputs("It goes with your next message.\n", stderr);
        else
            print_failure(&job->failure);
    } else if (is_chat_command(line)) {
        fputs(CHAT_HELP "\n", stderr);
    } else if (take_turn(job, conversation, line)) {
        putchar('\n');
    } else if (!ferror(stdout)) {
        print_failure(&job->failure);
    }
}

bool chat(struct job *job, json_t *request)
{
    struct editor editor;
    editor_open(&editor);
    set_field(request, "truncate", json_true());
    json_t *messages = json_object_get(request, "messages");
    struct conversation conversation = {request, messages, json_array_size(messages), 0, 0};
    fputs(CHAT_HELP "\n", stderr);

    while (!ferror(stdout)) {
        const char *line = editor_read(&editor, &job->pool);
        if (!line || strcmp(line, "/exit") == 0 || strcmp(line, "/bye") == 0 || strcmp(line, "/quit") == 0)
            break;
        if (line[strspn(line, " \t\n")])
            respond(job, &conversation, line);
    }
    editor_close(&editor);
    return !ferror(stdout) || (!job->failure.cause && flush_results(&job->failure));
}
