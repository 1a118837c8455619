/* concurrent MODEL PROMPT...: answers each prompt on its own thread. The replies share every step of the model. */
#include <pthread.h>
#include <string.h>

#include "hosting.h"

#define MOST_CLIENTS 64
#define SEQUENCES 4 /* further replies wait for one */

static const char settings[] =
    "{\"max_tokens\": 40, \"temperature\": 0, \"chat_template_kwargs\": {\"enable_thinking\": false}}";

struct client {
    pthread_t thread;
    tenon_context *context;
    const char *prompt;
    char answer[4096];
    tenon_error *error;
};

static void *run_client(void *argument)
{
    struct client *client = argument;
    tenon_reply *reply = NULL;
    const tenon_event *event = NULL;
    if (tenon_ask(client->context, client->prompt, strlen(client->prompt), settings, strlen(settings), &reply,
                  &client->error) != TENON_OK)
        return NULL;
    while (tenon_reply_next(reply, &event, &client->error) == TENON_OK && event->kind != TENON_EVENT_DONE) {
        const size_t length = strlen(client->answer);
        if (event->kind == TENON_EVENT_TEXT)
            snprintf(client->answer + length, sizeof client->answer - length, "%s", event->text);
    }
    tenon_reply_free(reply);
    return NULL;
}

int main(int argc, char **argv)
{
    static struct client clients[MOST_CLIENTS];
    const int count = argc - 2;
    if (count < 1 || count > MOST_CLIENTS) {
        fprintf(stderr, "usage: concurrent MODEL PROMPT... (at most %d)\n", MOST_CLIENTS);
        return 2;
    }
    tenon_error *error = NULL;
    const tenon_context_options options = {.size = sizeof options, .length = 2048, .sequences = SEQUENCES};
    tenon_context *context = open_context(argv[1], &options, &error);
    if (!context)
        return report(error);

    int started = 0;
    for (; started < count; started++) {
        clients[started].context = context;
        clients[started].prompt = argv[2 + started];
        if (pthread_create(&clients[started].thread, NULL, run_client, &clients[started]) != 0) {
            fputs("cannot start a thread\n", stderr);
            break;
        }
    }
    int status = started < count;
    for (int c = 0; c < started; c++) {
        pthread_join(clients[c].thread, NULL);
        printf("> %s\n%s\n", clients[c].prompt, clients[c].answer);
        status |= report(clients[c].error);
    }
    tenon_context_free(context);
    return status;
}
