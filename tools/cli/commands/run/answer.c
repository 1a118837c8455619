#include "cli/commands/run/answer.h"

#include <stdlib.h>
#include <string.h>

#include "cli/terminal.h"

struct display {
    bool inside_text_line;
    bool inside_reasoning;
    bool inside_reasoning_line;
};

bool answer_start(struct job *job, const json_t *request, tenon_reply **reply)
{
    char *text = must_have(json_dumps(request, JSON_COMPACT));
    const tenon_status status = tenon_reply_start_with_images(job->context, text, strlen(text), job->images,
                                                              (uint32_t)job->image_count, reply, &job->error);
    free(text);
    return job_check(job, status);
}

/* A blank line parts the reasoning from the answer. */
static void end_reasoning(struct display *display)
{
    if (display->inside_reasoning)
        fputs(display->inside_reasoning_line ? "\n\n" : "\n", stderr);
    display->inside_reasoning = false;
}

static void show(struct display *display, const tenon_event *event, const struct answer *answer)
{
    const struct text text = {event->text, event->text_len};
    const bool inside_line = text.data[text.length - 1] != '\n';
    FILE *copy = event->kind == TENON_EVENT_TEXT ? answer->text_copy : answer->reasoning_copy;
    if (copy)
        fwrite(text.data, 1, text.length, copy);
    if (event->kind == TENON_EVENT_TEXT) {
        end_reasoning(display);
        print_result(text);
        display->inside_text_line = inside_line;
    } else {
        print_aside(text);
        display->inside_reasoning = true;
        display->inside_reasoning_line = inside_line;
    }
}

bool answer_stream(struct job *job, tenon_reply *reply, struct answer *answer)
{
    const tenon_event *event = NULL;
    struct display display = {0};
    bool going = true;
    while (going) {
        going = job_check(job, tenon_reply_next(reply, &event, &job->error));
        if (!going || event->kind == TENON_EVENT_DONE)
            break;
        if ((event->kind == TENON_EVENT_TEXT || event->kind == TENON_EVENT_REASONING) && event->text_len > 0)
            show(&display, event, answer);
        if (!flush_results(&job->failure))
            return false;
    }
    const bool ended_in_reasoning = display.inside_reasoning;
    end_reasoning(&display);
    if (display.inside_text_line)
        putchar('\n');
    if (!flush_results(&job->failure) || !going)
        return false;

    answer->cut_tokens = event->cut_tokens;
    if (event->drafted_tokens > 0)
        print_notice("draft: %u of %u guesses accepted (%.0f%%), for %u tokens", event->accepted_tokens,
                     event->drafted_tokens, 100.0 * event->accepted_tokens / event->drafted_tokens,
                     event->generated_tokens);
    if (event->finish == TENON_FINISH_CONTEXT)
        print_notice("the answer stops here because the context of %u tokens is full; -c sets a larger one",
                     tenon_context_length(job->context));
    if (event->finish == TENON_FINISH_MAX_TOKENS && ended_in_reasoning)
        print_notice("the model was still reasoning after %u tokens; raise -n, or try --reasoning off",
                     event->generated_tokens);
    return true;
}
