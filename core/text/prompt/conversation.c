#include "text/prompt/conversation.h"

#include <string.h>

#include "json/report.h"
#include "model/source.h"
#include "text/chat/parts.h"
#include "text/fields.h"
#include "text/prompt/abilities.h"
#include "text/prompt/messages.h"

#define MOST_ROLES 64

#define CUT_MARK "TENONCONTINUESHERE"

static tenon_status check_role(const struct conversation *conversation, size_t index, json_t *role, tenon_fault *fault)
{
    bool lacking = false;
    TENON_TRY(template_lacks_role(&conversation->chat_template, role, &lacking, fault));
    if (!lacking)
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
        TENON_TRY(template_lacks(&conversation->chat_template, SHOWS_SYSTEM, &lacks_any, fault));
    if (end > 1 && !lacks_any)
        TENON_TRY(template_lacks(&conversation->chat_template, SHOWS_LATE_SYSTEM, &lacks_late, fault));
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
        TENON_TRY(template_lacks(&conversation->chat_template, SHOWS_SEVERAL_CALLS, &lacking, fault));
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
    return json_is_object(function) && !field_of(function, "description");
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
    bool lacking = false;
    if (!all_described)
        TENON_TRY(template_lacks(&conversation->chat_template, SHOWS_BARE_TOOLS, &lacking, fault));
    if (!lacking)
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
    TENON_TRY(template_shows_images(&conversation->chat_template, marks->images->markers[MARKER_PLACEHOLDER],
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
    TENON_TRY(field_read_flag(request, "continue_final_message", &conversation->continues, fault));
    if (!conversation->continues)
        return TENON_OK;
    const size_t last = json_array_size(conversation->messages) - 1;
    json_t *message = json_array_get(conversation->messages, last);
    const json_t *content = json_object_get(message, "content");
    if (!message_has_role(message, "assistant") || !json_is_string(content) || field_of(message, "tool_calls") ||
        json_is_true(field_of(request, "add_generation_prompt")))
        return tenon_fail(fault, TENON_ERR_INVALID, TENON_REMEDY_REQUEST,
                          "\"continue_final_message\" needs a last message of the assistant's with no calls, and no "
                          "generation prompt");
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
