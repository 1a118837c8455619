#include <sys/ioctl.h>
#include <unistd.h>

#include "cli/answer.h"
#include "cli/commands.h"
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
    if (!read_text(options->file ? options->file : "-", &rest, &job->pool, &job->failure))
        return false;
    if (!options->raw) {
        /* Line ends are the editor's doing, not part of the message. */
        rest = with_plain_line_ends(rest, &job->pool);
        while (rest.length > 0 && rest.data[rest.length - 1] == '\n')
            rest.length--;
    }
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

static bool answer_once(struct job *job, struct text prompt)
{
    const bool raw = job->options.raw;
    json_t *input =
        pool_json(&job->pool, raw ? must_have(json_stringn(prompt.data, prompt.length)) : opening_messages(job));
    if (!raw)
        append_message(input, "user", prompt);

    tenon_reply *reply = NULL;
    const bool answered =
        answer_start(job, raw ? "prompt" : "messages", input, &reply) && answer_stream(job, reply, NULL);
    tenon_reply_free(reply);
    return answered;
}

bool command_run(struct job *job)
{
    const struct options *options = &job->options;
    const bool chatting = !options->prompt && !options->file && isatty(STDIN_FILENO);
    if (options->raw && options->system)
        return fail_usage(&job->failure, "--raw skips the template, so there is no place for --system");
    if (options->raw && chatting)
        return fail_usage(&job->failure, "--raw needs a prompt to continue");
    if (options->system && !check_text(text_of(options->system), "the system message", &job->failure))
        return false;

    struct text prompt = text_of("");
    const tenon_vocab *vocab = NULL;
    if ((!chatting && !read_prompt(job, &prompt)) || !job_open_model(job) ||
        !job_check(job, tenon_model_vocab(job->model, &vocab, &job->error)) ||
        !job_open_context(job, (uint32_t)options->context.value, (uint32_t)options->batch.value, 0))
        return false;
    notice_unread_input(options);
    return chatting ? chat(job) : answer_once(job, prompt);
}
