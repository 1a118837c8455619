/* answer MODEL REQUEST: streams the reply to a request such as {"messages": [{"role": "user", "content": "Hi"}]}. */
#include <stdio.h>
#include <string.h>

#include <tenon/tenon.h>

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: answer MODEL REQUEST\n", stderr);
        return 2;
    }
    tenon_runtime *runtime = NULL;
    tenon_model *model = NULL;
    tenon_context *context = NULL;
    tenon_reply *reply = NULL;
    const tenon_event *event = NULL;
    tenon_error *error = NULL;

    if (tenon_runtime_create(NULL, &runtime, &error) == TENON_OK &&
        tenon_model_open(runtime, argv[1], NULL, &model, &error) == TENON_OK &&
        tenon_context_create(model, NULL, &context, &error) == TENON_OK &&
        tenon_reply_start(context, argv[2], strlen(argv[2]), &reply, &error) == TENON_OK) {
        while (tenon_reply_next(reply, &event, &error) == TENON_OK && event->kind != TENON_EVENT_DONE) {
            fwrite(event->text, 1, event->text_len, stdout);
            fflush(stdout);
        }
    }
    const int failed = error != NULL;
    if (failed)
        fprintf(stderr, "%s; %s\n", tenon_error_cause(error), tenon_error_remedy(error));

    tenon_error_free(error);
    tenon_reply_free(reply);
    tenon_context_free(context);
    tenon_model_free(model);
    tenon_runtime_free(runtime);
    return failed;
}
