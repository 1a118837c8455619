/* schema MODEL PROMPT: describes a city as JSON that cannot break its schema. */
#include <string.h>

#include "hosting.h"

static const char settings[] =
    "{\"chat_template_kwargs\": {\"enable_thinking\": false},"
    " \"response_format\": {\"type\": \"json_schema\", \"json_schema\": {\"name\": \"city\", \"schema\": {"
    "   \"type\": \"object\","
    "   \"properties\": {"
    "     \"name\": {\"type\": \"string\", \"maxLength\": 24},"
    "     \"country_code\": {\"type\": \"string\", \"pattern\": \"^[A-Z]{2}$\"},"
    "     \"population\": {\"type\": \"integer\", \"minimum\": 1000, \"maximum\": 50000000}},"
    "   \"required\": [\"name\", \"country_code\", \"population\"],"
    "   \"additionalProperties\": false}}}}";

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: schema MODEL PROMPT\n", stderr);
        return 2;
    }
    tenon_error *error = NULL;
    tenon_reply *reply = NULL;
    const tenon_event *event = NULL;
    const tenon_context_options options = {.size = sizeof options, .length = 2048};
    tenon_context *context = open_context(argv[1], &options, &error);
    if (context &&
        tenon_ask(context, argv[2], strlen(argv[2]), settings, strlen(settings), &reply, &error) == TENON_OK) {
        while (tenon_reply_next(reply, &event, &error) == TENON_OK && event->kind != TENON_EVENT_DONE) {
            if (event->kind == TENON_EVENT_TEXT)
                fputs(event->text, stdout);
        }
        putchar('\n');
    }

    /* Only an answer that the model itself ended is whole. */
    const int is_cut_short = event && event->finish != TENON_FINISH_STOP;
    if (is_cut_short)
        fputs("the context is full, so the JSON is unfinished\n", stderr);
    tenon_reply_free(reply);
    tenon_context_free(context);
    return report(error) || is_cut_short;
}
