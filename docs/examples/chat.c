#include <stdio.h>
#include <string.h>
#include <tenon/tenon.h>

int main(int argc, char **argv)
{
    const char *settings = "{\"max_tokens\": 100, \"chat_template_kwargs\": {\"enable_thinking\": false}}";
    tenon_runtime *runtime = NULL;
    tenon_model *model = NULL;
    tenon_context *context = NULL;
    tenon_reply *reply = NULL;
    tenon_error *error = NULL;
    const tenon_event *event = NULL;
    if (argc != 3)
        fputs("usage: chat MODEL PROMPT\n", stderr);
    else if (tenon_runtime_create(NULL, &runtime, &error) == TENON_OK &&
             tenon_model_open(runtime, argv[1], NULL, &model, &error) == TENON_OK &&
             tenon_context_create(model, NULL, &context, &error) == TENON_OK &&
             tenon_ask(context, argv[2], strlen(argv[2]), settings, strlen(settings), &reply, &error) == TENON_OK)
        while (fflush(stdout) == 0 && tenon_reply_next(reply, &event, &error) == TENON_OK && !event->finish)
            fputs(event->text, event->kind == TENON_EVENT_TEXT ? stdout : stderr);
    if (error)
        fprintf(stderr, "%s; %s\n", tenon_error_cause(error), tenon_error_remedy(error));
    tenon_reply_free(reply);
    tenon_context_free(context);
    tenon_model_free(model);
    tenon_runtime_free(runtime);
    tenon_error_free(error);
    return event == NULL;
}
