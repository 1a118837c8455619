/* Templates differ in what they refuse or silently leave out. Where a request has such a thing, a small sample chat is
 * rendered to find out. */
#include "text/chat/conversation.h"

#include <string.h>

#include "model/source.h"
#include "text/chat/messages.h"
#include "text/chat/parts.h"
#include "json/read.h"
#include "json/report.h"

#define MOST_ROLES 64
#define SAMPLE_STEPS 1000000
#define SAMPLE_BYTES (UINT64_C(16) << 20)

#define FIRST_MARK "firstmark"
#define SECOND_MARK "secondmark"
#define CUT_MARK "TENONCONTINUESHERE"
#define SAYS(role, content) "{\"role\": \"" role "\", \"content\": \"" content "\"}"
#define CALL(id, name)                                                                                                 \
    "{\"id\": \"" id "\", \"type\": \"function\", \"function\": {\"name\": \"" name "\", \"arguments\": {}}}"
#define CALLS(calls) "{\"role\": \"assistant\", \"content\": \"\", \"tool_calls\": [" calls "]}"
#define CHAT(messages) "{\"messages\": [" messages "]}"

// clang-format off
static const char plain_sample[] = CHAT(SAYS("user", FIRST_MARK SECOND_MARK));
static const char system_sample[] = CHAT(SAYS("system", FIRST_MARK) "," SAYS("user", SECOND_MARK));
static const char late_system_sample[] = CHAT(
    SAYS("system", FIRST_MARK) "," SAYS("user", "a") "," SAYS("assistant", "b") ","
    SAYS("system", SECOND_MARK) "," SAYS("user", "c"));
static const char one_call_sample[] = CHAT(
    SAYS("user", FIRST_MARK) "," CALLS(CALL("call00001", SECOND_MARK)));
static const char two_calls_sample[] = CHAT(
    SAYS("user", "a") "," CALLS(CALL("call00001", FIRST_MARK) "," CALL("call00002", SECOND_MARK)));
static const char bare_tool_sample[] =
    "{\"messages\": [" SAYS("user", FIRST_MARK) "], \"tools\": [{\"type\": \"function\", \"function\": "
    "{\"name\": \"" SECOND_MARK "\", \"parameters\": {\"type\": \"object\", \"properties\": {}}}}]}";
static const char image_sample[] = CHAT(
    "{\"role\": \"user\", \"content\": [{\"type\": \"image\"}, {\"type\": \"text\", \"text\": \"" SECOND_MARK "\"}]}");
// clang-format on

/* Whether the prompt for `request` has `first` and the second mark. Releases it, and takes NULL for a failed
 * allocation. */
static tenon_status shows_request(const struct conversation *conversation, json_t *request, const char *first,
                                  bool *shown, tenon_fault *fault)
{
    if (!request)
        return tenon_fail_memory(fault, "the messages");
    struct prompt prompt = {0};
    tenon_fault refusal = {0};
    const struct prompt_budget budget = {SAMPLE_STEPS, SAMPLE_BYTES};
    const tenon_status status = prompt_render_within(&conversation->chat_template, request, budget, &prompt, &refusal);
    const char *text = tenon_bytes_string(&prompt.text);
    *shown = status == TENON_OK && strstr(text, first) && strstr(text, SECOND_MARK);
    prompt_free(&prompt);
    json_decref(request);
    return status == TENON_ERR_NO_MEMORY ? tenon_fail_memory(fault, "the messages") : TENON_OK;
}

static json_t *read_sample(const char *sample)
{
    return json_read(sample, strlen(sample), 0, &(struct json_trouble){0});
}

static tenon_status shows(const struct conversation *conversation, const char *sample, bool *shown, tenon_fault *fault)
{
    return shows_request(conversation, read_sample(sample), FIRST_MARK, shown, fault);
}

/* Whether the template fails on `sample` although it shows the `simpler` one, so that simplifying would help. */
static tenon_status lacks(const struct conversation *conversation, const char *sample, const char *simpler,
                          bool *lacking, tenon_fault *fault)
{
    bool shown = false;
    *lacking = false;
    TENON_TRY(shows(conversation, sample, &shown, fault));
    return shown ? TENON_OK : shows(conversation, simpler, lacking, fault);
}

static tenon_status check_role(const struct conversation *conversation, size_t index, json_t *role, tenon_fault *fault)
{
    json_t *request = json_pack("{s[{ss ss}{sO ss}]}", "messages", "role", "user", "content", FIRST_MARK, "role", role,
                                "content", SECOND_MARK);
    bool shown = false;
    bool shows_users = false;
    TENON_TRY(shows_request(conversation, request, FIRST_MARK, &shown, fault));
    if (!shown)
        TENON_TRY(shows(conversation, plain_sample, &shows_users, fault));
    if (shown || !shows_users)
        return TENON_OK;
    return tenon_fail(fault, TENON_ERR_INVALID, "use system, user, assistant or tool",
                      "messages[%zu].role is \"%s\", which the chat template does not show", index,
                      json_string_value(role));
}

/* Many templates skip a message whose role they don't know. */
static tenon_status check_roles(const struct conversation *conversation, tenon_fault *fault)
{
    const char *known[MOST_ROLES] = {"system", "user", "assistant", "tool", "ipython"};
    for (size_t i = 0; i < json_array_size(conversation->messages); i++) {
        json_t *role = json_object_get(json_array_get(conversation->messages, i), "role");
        size_t at = 0;
        while (at < MOST_ROLES && known[at] && strcmp(known[at], json_string_value(role)) != 0)
            at++;
        if (at == MOST_ROLES)
            return tenon_fail(fault, TENON_ERR_LIMIT, "use fewer", "the chat has more than %d roles", MOST_ROLES);
        if (!known[at])
            TENON_TRY(check_role(conversation, i, role, fault));
        known[at] = json_string_value(role);
    }
    return TENON_OK;
}

static tenon_status place_system(struct conversation *conversation, tenon_fault *fault)
{
    size_t end = json_array_size(conversation->messages);
    while (end > 0 && !message_has_role(json_array_get(conversation->messages, end - 1), "system"))
        end--;
    bool lacks_any = false;
    bool lacks_late = false;
    if (end > 0)
        TENON_TRY(lacks(conversation, system_sample, plain_sample, &lacks_any, fault));
    if (end > 1 && !lacks_any)
        TENON_TRY(lacks(conversation, late_system_sample, system_sample, &lacks_late, fault));
    conversation->system_place = lacks_any ? SYSTEM_IN_USER : lacks_late ? SYSTEM_FIRST : SYSTEM_AS_SENT;
    return TENON_OK;
}

static tenon_status separate_calls(struct conversation *conversation, tenon_fault *fault)
{
    bool has_several = false;
    for (size_t i = 0; !has_several && i < json_array_size(conversation->messages); i++)
        has_several = json_array_size(json_object_get(json_array_get(conversation->messages, i), "tool_calls")) > 1;
    bool lacking = false;
    if (has_several)
        TENON_TRY(lacks(conversation, two_calls_sample, one_call_sample, &lacking, fault));
    if (!lacking)
        return TENON_OK;
    json_t *separated = messages_with_single_calls(conversation->messages);
    json_decref(conversation->messages);
    conversation->messages = separated;
    return separated ? TENON_OK : tenon_fail_memory(fault, "the messages");
}

static bool lacks_description(const json_t *tool)
{
    const json_t *function = json_object_get(tool, "function");
    return json_is_object(function) && !chat_field(function, "description");
}

static bool append_described(json_t *tools, json_t *tool)
{
    if (!lacks_description(tool))
        return json_array_append(tools, tool) == 0;
    json_t *copy = report_copy_object(tool);
    if (json_array_append_new(tools, copy) != 0)
        return false;
    json_t *function = report_copy_object(json_object_get(tool, "function"));
    return json_object_set_new(copy, "function", function) == 0 &&
           json_object_set_new(function, "description", json_string("")) == 0;
}

/* Clients may leave a description out, but some templates need one. */
static tenon_status describe_tools(struct conversation *conversation, const json_t *tools, tenon_fault *fault)
{
    bool all_described = true;
    for (size_t i = 0; all_described && i < json_array_size(tools); i++)
        all_described = !lacks_description(json_array_get(tools, i));
    bool shown = true;
    if (!all_described)
        TENON_TRY(shows(conversation, bare_tool_sample, &shown, fault));
    if (shown)
        return TENON_OK;

    json_t *described = json_array();
    bool ok = json_object_set_new(conversation->request, "tools", described) == 0;
    for (size_t i = 0; ok && i < json_array_size(tools); i++)
        ok = append_described(described, json_array_get(tools, i));
    return ok ? TENON_OK : tenon_fail_memory(fault, "the tools");
}

static tenon_status adapt_tools(const struct chat *chat, struct conversation *conversation, const json_t *tools,
                                tenon_fault *fault)
{
    /* Some templates take any list, even an empty one, as a reason to ask for a call. */
    if (json_array_size(tools) == 0) {
        json_object_del(conversation->request, "tools");
        return TENON_OK;
    }
    const struct chat_template *chat_template = &conversation->chat_template;
    if (!memmem(chat_template->source, chat_template->source_length, "tools", strlen("tools")))
        tenon_notice(chat->source->core, "the chat template of %s has no place for tools, so the model won't see them",
                     source_path(chat->source));
    return describe_tools(conversation, tools, fault);
}

static tenon_status read_messages(struct conversation *conversation, json_t *messages, tenon_fault *fault)
{
    const struct image_marks *marks = conversation->marks;
    if (!marks)
        return messages_make_plain(messages, conversation->messages, fault);
    TENON_TRY(shows_request(conversation, read_sample(image_sample), marks->images->markers[MARKER_PLACEHOLDER],
                            &conversation->shows_images, fault));
    json_t *marked = json_array();
    tenon_status status =
        marked ? images_mark(marks, messages, marked, fault) : tenon_fail_memory(fault, "the messages");
    if (status == TENON_OK)
        status = messages_make_plain(marked, conversation->messages, fault);
    json_decref(marked);
    return status;
}

/* Marks where the last message's text ends. That also keeps the template from trimming it. */
static tenon_status read_continuation(struct conversation *conversation, const json_t *request, tenon_fault *fault)
{
    const json_t *wish = chat_field(request, "continue_final_message");
    if (wish && !json_is_boolean(wish))
        return tenon_fail(fault, TENON_ERR_INVALID, TENON_REMEDY_REQUEST,
                          "\"continue_final_message\" must be true or false");
    if (!json_is_true(wish))
        return TENON_OK;
    const size_t last = json_array_size(conversation->messages) - 1;
    json_t *message = json_array_get(conversation->messages, last);
    const json_t *content = json_object_get(message, "content");
    if (!message_has_role(message, "assistant") || !json_is_string(content) || chat_field(message, "tool_calls") ||
        json_is_true(chat_field(request, "add_generation_prompt")))
        return tenon_fail(fault, TENON_ERR_INVALID, TENON_REMEDY_REQUEST,
                          "\"continue_final_message\" needs a last message of the assistant's with no calls, and no "
                          "generation prompt");
    conversation->continues = true;
    conversation->adds_generation_prompt = false;
    json_t *marked = report_copy_object(message);
    json_t *text = json_pack("s%+", json_string_value(content), json_string_length(content), CUT_MARK);
    const bool has_text = json_object_set_new(marked, "content", text) == 0;
    const bool is_placed = json_array_set_new(conversation->messages, last, marked) == 0;
    return has_text && is_placed ? TENON_OK : tenon_fail_memory(fault, "the messages");
}

static tenon_status cut_at_mark(struct prompt *prompt, tenon_fault *fault)
{
    const char *text = tenon_bytes_string(&prompt->text);
    for (size_t end = prompt->text.length; end >= strlen(CUT_MARK); end--) {
        const size_t start = end - strlen(CUT_MARK);
        if (memcmp(text + start, CUT_MARK, strlen(CUT_MARK)) == 0) {
            tenon_bytes_truncate(&prompt->text, start);
            spans_cut(&prompt->literal, start);
            spans_cut(&prompt->plain, start);
            return TENON_OK;
        }
    }
    return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "end the messages with the user's",
                      "the chat template does not show the message that is to be continued");
}

tenon_status conversation_read(const struct chat *chat, json_t *request, struct conversation *conversation,
                               tenon_fault *fault)
{
    TENON_TRY(prompt_check(request, fault));
    json_t *messages = json_object_get(request, "messages");
    if (json_array_size(messages) == 0)
        return tenon_fail(fault, TENON_ERR_INVALID, TENON_REMEDY_REQUEST, "\"messages\" is empty");
    TENON_TRY(chat_choose_template(chat, request, &conversation->chat_template, fault));
    conversation->adds_generation_prompt = !json_is_false(json_object_get(request, "add_generation_prompt"));
    conversation->request = report_copy_object(request);
    conversation->messages = json_array();
    if (!conversation->request || !conversation->messages)
        return tenon_fail_memory(fault, "the messages");
    TENON_TRY(read_messages(conversation, messages, fault));
    TENON_TRY(read_continuation(conversation, request, fault));
    TENON_TRY(check_roles(conversation, fault));
    TENON_TRY(adapt_tools(chat, conversation, json_object_get(request, "tools"), fault));
    TENON_TRY(separate_calls(conversation, fault));
    return place_system(conversation, fault);
}

tenon_status conversation_render(struct conversation *conversation, size_t first, bool adds_generation_prompt,
                                 struct prompt *prompt, tenon_fault *fault)
{
    json_t *messages = messages_from(conversation->messages, first);
    if (messages && conversation->system_place != SYSTEM_AS_SENT) {
        json_t *merged = messages_with_merged_system(messages, conversation->system_place == SYSTEM_IN_USER);
        json_decref(messages);
        messages = merged;
    }
    if (messages && conversation->shows_images) {
        json_t *in_parts = images_restore_parts(conversation->marks, messages);
        json_decref(messages);
        messages = in_parts;
    }
    if (json_object_set_new(conversation->request, "messages", messages) != 0 ||
        json_object_set_new(conversation->request, "add_generation_prompt", json_boolean(adds_generation_prompt)) != 0)
        return tenon_fail_memory(fault, "the messages");
    TENON_TRY(prompt_render(&conversation->chat_template, conversation->request, prompt, fault));
    return conversation->continues ? cut_at_mark(prompt, fault) : TENON_OK;
}

void conversation_free(struct conversation *conversation)
{
    json_decref(conversation->request);
    json_decref(conversation->messages);
}
