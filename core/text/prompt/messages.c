#include "text/prompt/messages.h"

#include <string.h>

#include "sdk/checked.h"
#include "text/chat/parts.h"
#include "text/fields.h"
#include "text/prompt/images.h"

#define MERGED_GAP "\n\n"

bool message_has_role(const json_t *message, const char *role)
{
    return is_json_text(json_object_get(message, "role"), role);
}

static bool is_result(const json_t *message)
{
    return message_has_role(message, "tool") || message_has_role(message, "ipython");
}

static void append_text(tenon_bytes *text, const json_t *string)
{
    if (json_string_length(string) > 0)
        tenon_bytes_append(text, json_string_value(string), json_string_length(string));
}

/* Frees `text`. */
static bool set_content(json_t *message, tenon_bytes *text)
{
    json_t *content = text->failed ? NULL : json_stringn_nocheck(tenon_bytes_string(text), text->length);
    tenon_bytes_free(text);
    return json_object_set_new(message, "content", content) == 0;
}

/* NULL if the part is of another kind. */
static const json_t *text_of_part(const json_t *part)
{
    const json_t *type = json_object_get(part, "type");
    const json_t *text = json_object_get(part, is_json_text(type, "refusal") ? "refusal" : "text");
    const bool holds_text = is_json_text(type, "text") || is_json_text(type, "input_text") ||
                            is_json_text(type, "output_text") || is_json_text(type, "refusal");
    return holds_text && json_is_string(text) ? text : NULL;
}

static tenon_status refuse_part(size_t index, size_t part_index, const json_t *part, tenon_fault *fault)
{
    const json_t *type = json_object_get(part, "type");
    if (is_image_part(part))
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "give its pixels to tenon_reply_start_with_images()",
                          "messages[%zu].content[%zu] is of type \"%s\", but no image came with the request", index,
                          part_index, json_string_value(type));
    if (json_is_string(type) && !is_json_text(type, "text"))
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "send only parts of type \"text\"",
                          "messages[%zu].content[%zu] is of type \"%s\", which is not supported", index, part_index,
                          json_string_value(type));
    return tenon_fail(fault, TENON_ERR_INVALID, TENON_REMEDY_REQUEST,
                      "messages[%zu].content[%zu] must be like {\"type\": \"text\", \"text\": \"...\"}", index,
                      part_index);
}

/* The result of a tool may be any JSON, which stays as it is. */
static tenon_status join_content(json_t *message, size_t index, tenon_fault *fault)
{
    const json_t *content = json_object_get(message, "content");
    if (content && !json_is_array(content)) {
        if (json_is_string(content) || is_result(message))
            return TENON_OK;
        return tenon_fail(fault, TENON_ERR_INVALID, TENON_REMEDY_REQUEST,
                          "messages[%zu].content must be a string, an array of parts or null", index);
    }
    if (is_result(message) && content && !text_of_part(json_array_get(content, 0)))
        return TENON_OK;

    tenon_bytes text = {0};
    for (size_t i = 0; i < json_array_size(content); i++) {
        const json_t *part = json_array_get(content, i);
        if (!text_of_part(part)) {
            tenon_bytes_free(&text);
            return refuse_part(index, i, part, fault);
        }
        append_text(&text, text_of_part(part));
    }
    return set_content(message, &text) ? TENON_OK : tenon_fail_memory(fault, "the messages");
}

static bool spread_reasoning(json_t *message)
{
    static const char *const names[] = {"reasoning_content", "reasoning", "thinking"};
    json_t *reasoning = NULL;
    for (size_t i = 0; i < TENON_COUNT(names) && json_string_length(reasoning) == 0; i++)
        reasoning = json_object_get(message, names[i]);
    if (json_string_length(reasoning) == 0)
        return true;
    for (size_t i = 0; i < TENON_COUNT(names); i++) {
        if (json_object_set(message, names[i], reasoning) != 0)
            return false;
    }

    /* Templates that read "thinking" have room for only one text before a call. */
    if (json_object_get(message, "tool_calls") && json_string_length(json_object_get(message, "content")) > 0)
        json_object_del(message, "thinking");
    return true;
}

/* `names` has the tool of each call so far, by its id. */
static bool name_results(json_t *message, json_t *names)
{
    const json_t *calls = json_object_get(message, "tool_calls");
    for (size_t i = 0; i < json_array_size(calls); i++) {
        const json_t *call = json_array_get(calls, i);
        const char *id = json_string_value(json_object_get(call, "id"));
        json_t *name = json_object_get(json_object_get(call, "function"), "name");
        if (id && name && json_object_set(names, id, name) != 0)
            return false;
    }
    const char *id = json_string_value(json_object_get(message, "tool_call_id"));
    json_t *name = id ? json_object_get(names, id) : NULL;
    return !name || json_object_get(message, "name") || json_object_set(message, "name", name) == 0;
}

/* Templates ask whether a member is there, not whether it says anything. */
static bool copy_members(json_t *to, json_t *message)
{
    for (void *at = json_object_iter(message); at; at = json_object_iter_next(message, at)) {
        const char *key = json_object_iter_key(at);
        json_t *value = json_object_iter_value(at);
        const bool is_empty = json_is_null(value) || (strcmp(key, "tool_calls") == 0 && json_array_size(value) == 0);
        if (!is_empty && json_object_set(to, key, value) != 0)
            return false;
    }
    return !message_has_role(to, "developer") || json_object_set_new(to, "role", json_string("system")) == 0;
}

static tenon_status add_plain(json_t *message, json_t *plain, json_t *names, tenon_fault *fault)
{
    const size_t index = json_array_size(plain);
    json_t *copy = json_object();
    if (json_array_append_new(plain, copy) != 0 || !copy_members(copy, message))
        return tenon_fail_memory(fault, "the messages");
    TENON_TRY(join_content(copy, index, fault));
    return spread_reasoning(copy) && name_results(copy, names) ? TENON_OK : tenon_fail_memory(fault, "the messages");
}

tenon_status messages_make_plain(json_t *messages, json_t *plain, tenon_fault *fault)
{
    json_t *names = json_object();
    tenon_status status = names ? TENON_OK : tenon_fail_memory(fault, "the messages");
    for (size_t i = 0; status == TENON_OK && i < json_array_size(messages); i++)
        status = add_plain(json_array_get(messages, i), plain, names, fault);
    json_decref(names);
    return status;
}

static json_t *complete_or_null(json_t *list, bool is_complete)
{
    if (is_complete)
        return list;
    json_decref(list);
    return NULL;
}

/* The first call of `message` keeps its words. */
static bool append_call(json_t *list, json_t *message, size_t index)
{
    json_t *call = json_array_get(json_object_get(message, "tool_calls"), index);
    json_t *single = json_pack("{ss ss}", "role", "assistant", "content", "");
    return json_array_append_new(list, single) == 0 && (index > 0 || json_object_update(single, message) == 0) &&
           json_object_set_new(single, "tool_calls", json_pack("[O]", call)) == 0;
}

/* Results may come in any order. Each goes behind the call with its id, or else behind the call at its own place. */
static bool append_calls_and_results(json_t *list, json_t *messages, size_t caller, size_t result_count)
{
    json_t *message = json_array_get(messages, caller);
    const json_t *calls = json_object_get(message, "tool_calls");
    const size_t call_count = json_array_size(calls);
    json_t *groups = json_array();
    json_t *by_id = json_object();
    bool ok = groups && by_id;
    for (size_t i = 0; ok && i < call_count; i++) {
        const char *id = json_string_value(json_object_get(json_array_get(calls, i), "id"));
        json_t *group = json_array();
        ok = json_array_append_new(groups, group) == 0 && append_call(group, message, i) &&
             (!id || json_object_set(by_id, id, group) == 0);
    }
    const bool ids_differ = json_object_size(by_id) == call_count;
    for (size_t i = 0; ok && i < result_count; i++) {
        json_t *result = json_array_get(messages, caller + 1 + i);
        const char *id = json_string_value(json_object_get(result, "tool_call_id"));
        json_t *group = id && ids_differ ? json_object_get(by_id, id) : NULL;
        ok = json_array_append(group ? group : json_array_get(groups, tenon_min(i, call_count - 1)), result) == 0;
    }
    for (size_t i = 0; ok && i < call_count; i++)
        ok = json_array_extend(list, json_array_get(groups, i)) == 0;
    json_decref(groups);
    json_decref(by_id);
    return ok;
}

json_t *messages_with_single_calls(json_t *messages)
{
    json_t *list = json_array();
    bool ok = list != NULL;
    for (size_t i = 0; ok && i < json_array_size(messages); i++) {
        json_t *message = json_array_get(messages, i);
        if (json_array_size(json_object_get(message, "tool_calls")) < 2) {
            ok = json_array_append(list, message) == 0;
            continue;
        }
        size_t result_count = 0;
        while (is_result(json_array_get(messages, i + 1 + result_count)))
            result_count++;
        ok = append_calls_and_results(list, messages, i, result_count);
        i += result_count;
    }
    return complete_or_null(list, ok);
}

json_t *messages_from(json_t *messages, size_t first)
{
    json_t *list = json_array();
    bool ok = list != NULL;
    for (size_t i = 0; ok && i < json_array_size(messages); i++) {
        json_t *message = json_array_get(messages, i);
        if (i >= first || message_has_role(message, "system"))
            ok = json_array_append(list, message) == 0;
    }
    return complete_or_null(list, ok);
}

static void append_paragraph(tenon_bytes *text, const json_t *message)
{
    const json_t *content = json_object_get(message, "content");
    if (text->length > 0 && json_string_length(content) > 0)
        tenon_bytes_append_string(text, MERGED_GAP);
    append_text(text, content);
}

json_t *messages_with_merged_system(json_t *messages, bool into_user)
{
    json_t *merged = json_pack("{ss}", "role", into_user ? "user" : "system");
    json_t *list = json_array();
    tenon_bytes text = {0};
    bool ok = json_array_append_new(list, merged) == 0;
    for (size_t i = 0; ok && i < json_array_size(messages); i++) {
        json_t *message = json_array_get(messages, i);
        if (message_has_role(message, "system"))
            append_paragraph(&text, message);
        else
            ok = json_array_append(list, message) == 0;
    }
    if (ok && into_user && message_has_role(json_array_get(list, 1), "user")) {
        append_paragraph(&text, json_array_get(list, 1));
        json_array_remove(list, 1);
    }
    ok = ok && set_content(merged, &text);
    tenon_bytes_free(&text);
    return complete_or_null(list, ok);
}
