#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/commands/run/answer.h"
#include "cli/commands/run/pictures.h"
#include "cli/commands/run/request.h"
#include "cli/companions.h"
#include "cli/input.h"
#include "cli/terminal.h"

/* PROMPT, then the file or standard input. */
static bool read_prompt(struct job *job, struct text *prompt)
{
    const struct options *options = &job->options;
    *prompt = text_of(options->prompt ? options->prompt : "");
    if (!check_text(*prompt, "the prompt", &job->failure))
        return false;
    if (options->prompt && !options->file)
        return true;

    struct text rest;
    const char *path = options->file ? options->file : "-";
    if (!(options->raw ? read_text : read_message)(path, &rest, &job->pool, &job->failure))
        return false;
    const char *gap = prompt->length > 0 && !options->raw ? "\n\n" : "";
    *prompt = text_of(pool_format(&job->pool, "%s%s%.*s", prompt->data, gap, (int)rest.length, rest.data));
    return prompt->length > 0 || fail(&job->failure, "Give a prompt, or run on a terminal to chat.",
                                      "the prompt from %s is empty", options->file ? options->file : "standard input");
}

/* Waiting for standard input would hang a script that merely left it open, so it is only pointed out. */
static void notice_unread_input(const struct options *options)
{
    int waiting = 0;
    if (options->prompt && !options->file && !isatty(STDIN_FILENO) && ioctl(STDIN_FILENO, FIONREAD, &waiting) == 0 &&
        waiting > 0)
        print_notice("standard input is not read when there is a prompt; add `-f -` to append it");
}

static bool answer_once(struct job *job, json_t *request, struct text prompt)
{
    if (job->options.raw)
        set_field(request, "prompt", json_stringn(prompt.data, prompt.length));
    else
        append_question(json_object_get(request, "messages"), prompt, job->image_count);

    tenon_reply *reply = NULL;
    struct answer answer = {0};
    const bool answered = answer_start(job, request, &reply) && answer_stream(job, reply, &answer);
    tenon_reply_free(reply);
    if (answer.cut_tokens > 0)
        print_notice("the model did not see the first %u tokens of the prompt", answer.cut_tokens);
    return answered;
}

bool command_run(struct job *job)
{
    const struct options *options = &job->options;
    const bool chatting = !options->prompt && !options->file && isatty(STDIN_FILENO);
    if (options->raw && chatting)
        return fail_usage(&job->failure, "--raw needs a prompt to continue");

    json_t *request = read_request(job);
    struct text prompt = text_of("");
    const tenon_vocab *vocab = NULL;
    const tenon_context_options context = job_context_options(job);
    if (!request || (!chatting && !read_prompt(job, &prompt)) || !open_with_companions(job, chatting) ||
        !attach_given_pictures(job) || !job_check(job, tenon_model_vocab(job->model, &vocab, &job->error)) ||
        !job_open_context(job, &context))
        return false;
    notice_unread_input(options);
    return chatting ? chat(job, request) : answer_once(job, request, prompt);
}
