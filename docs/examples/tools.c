/* tools MODEL: the model must call a tool, and then answers from its result. */
#include <stdbool.h>
#include <string.h>
#include <time.h>

#include "hosting.h"

#define SETTINGS                                                                                                       \
    "\"chat_template_kwargs\": {\"enable_thinking\": false}, \"max_tokens\": 200,"                                     \
    "\"tools\": [{\"type\": \"function\", \"function\": {"                                                             \
    "  \"name\": \"clock\", \"description\": \"Tells the time.\", \"parameters\": {"                                   \
    "    \"type\": \"object\", \"properties\": {\"zone\": {\"type\": \"string\", \"enum\": [\"utc\", \"local\"]}},"    \
    "    \"required\": [\"zone\"], \"additionalProperties\": false}}}]"

#define QUESTION "{\"role\": \"user\", \"content\": \"What time is it in UTC?\"}"

static const char first_request[] =
    "{" SETTINGS ", \"tool_choice\": \"required\", \"parallel_tool_calls\": false, \"messages\": [" QUESTION "]}";

/* The history again, with the call's arguments and the tool's result. */
#define SECOND_REQUEST                                                                                                 \
    "{" SETTINGS ", \"tool_choice\": \"none\", \"messages\": [" QUESTION ","                                           \
    "  {\"role\": \"assistant\", \"tool_calls\": ["                                                                    \
    "    {\"id\": \"1\", \"type\": \"function\", \"function\": {\"name\": \"clock\", \"arguments\": %s}}]},"           \
    "  {\"role\": \"tool\", \"tool_call_id\": \"1\", \"content\": \"%02d:%02d\"}]}"

struct call {
    char arguments[256]; /* empty if the model made none */
};

static bool converse(tenon_context *context, const char *request, struct call *call, tenon_error **error)
{
    tenon_reply *reply = NULL;
    const tenon_event *event = NULL;
    if (tenon_reply_start(context, request, strlen(request), &reply, error) != TENON_OK)
        return false;
    while (tenon_reply_next(reply, &event, error) == TENON_OK && event->kind != TENON_EVENT_DONE) {
        if (event->kind == TENON_EVENT_TEXT)
            fputs(event->text, stdout);
        if (event->kind == TENON_EVENT_TOOL_CALL) {
            printf("%s %s", event->tool_name, event->text);
            snprintf(call->arguments, sizeof call->arguments, "%s", event->text);
        }
    }
    putchar('\n');
    tenon_reply_free(reply);
    return *error == NULL;
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fputs("usage: tools MODEL\n", stderr);
        return 2;
    }
    tenon_error *error = NULL;
    struct call call = {""};
    const tenon_context_options options = {.size = sizeof options, .length = 2048};
    tenon_context *context = open_context(argv[1], &options, &error);
    if (context && converse(context, first_request, &call, &error) && call.arguments[0]) {
        const time_t now = time(NULL);
        const struct tm *clock = strstr(call.arguments, "utc") ? gmtime(&now) : localtime(&now);
        char request[2048];
        snprintf(request, sizeof request, SECOND_REQUEST, call.arguments, clock->tm_hour, clock->tm_min);
        converse(context, request, &call, &error);
    }
    tenon_context_free(context);
    return report(error);
}
