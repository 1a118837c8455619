#include "cli/answer.h"

#include <stdlib.h>
#include <string.h>

#include "cli/terminal.h"

void append_message(json_t *messages, const char *role, struct text content)
{
    json_array_append_new(messages,
                          must_have(json_pack("{s:s, s:s%}", "role", role, "content", content.data, content.length)));
}

json_t *opening_messages(const struct job *job)
{
    json_t *messages = must_have(json_array());
    if (job->options.system)
        append_message(messages, "system", text_of(job->options.system));
    return messages;
}

/* On the command line, -1 asks for the default. */
static void set_integer(json_t *request, const char *key, struct integer option)
{
    if (option.given && option.value >= 0)
        json_object_set_new(request, key, must_have(json_integer(option.value)));
}

static void set_real(json_t *request, const char *key, struct real option)
{
    if (option.given)
        json_object_set_new(request, key, must_have(json_real(option.value)));
}

bool answer_start(struct job *job, const char *field, json_t *input, tenon_reply **reply)
{
    json_t *request = must_have(json_pack("{s:O}", field, input));
    set_integer(request, "max_tokens", job->options.max_tokens);
    set_real(request, "temperature", job->options.temperature);
    set_integer(request, "top_k", job->options.top_k);
    set_real(request, "top_p", job->options.top_p);
    set_real(request, "min_p", job->options.min_p);
    set_integer(request, "seed", job->options.seed);
    char *text = must_have(json_dumps(request, JSON_COMPACT));
    json_decref(request);

    const tenon_status status = tenon_reply_start(job->context, text, strlen(text), reply, &job->error);
    free(text);
    return job_check(job, status);
}

bool answer_stream(struct job *job, tenon_reply *reply, FILE *copy)
{
    const tenon_event *event = NULL;
    bool inside_line = false;
    bool going = true;
    while (going) {
        going = job_check(job, tenon_reply_next(reply, &event, &job->error));
        if (!going || event->kind == TENON_EVENT_DONE)
            break;
        if (event->kind != TENON_EVENT_TEXT || event->text_len == 0)
            continue;
        print_result((struct text){event->text, event->text_len});
        if (copy)
            fwrite(event->text, 1, event->text_len, copy);
        inside_line = event->text[event->text_len - 1] != '\n';
        if (!flush_results(&job->failure))
            return false;
    }
    if (inside_line)
        putchar('\n');
    if (!flush_results(&job->failure))
        return false;
    if (going && event->finish == TENON_FINISH_CONTEXT)
        print_notice("the answer stops here because the context of %u tokens is full; -c sets a larger one",
                     tenon_context_length(job->context));
    return going;
}
