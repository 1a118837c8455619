#include "text/template/request.h"

#include "json/read.h"
#include "sdk/c_strings.h"
#include "text/fields.h"
#include "text/template/values/dict.h"
#include "text/template/values/list.h"
#include "text/template/values/strings.h"

/* The parts of a request that are not passed on as they are, and those on the way to them. */
enum place { ELSEWHERE, MESSAGES, MESSAGE, ROLE, ASSISTANT_WORDS, TOOL_CALLS, TOOL_CALL, FUNCTION, ARGUMENTS };

static bool is_assistant_words(const json_t *message, const char *key)
{
    static const char *const keys[] = {"content", "reasoning_content", "reasoning", "thinking", NULL};
    return tenon_is_listed(keys, key) && is_json_text(json_object_get(message, "role"), "assistant");
}

/* `key` is NULL for the items of an array. */
static enum place place_within(enum place outer, const json_t *container, const char *key)
{
    if (!key)
        return outer == MESSAGES ? MESSAGE : outer == TOOL_CALLS ? TOOL_CALL : ELSEWHERE;
    if (outer == MESSAGE && strcmp(key, "role") == 0)
        return ROLE;
    if (outer == MESSAGE && is_assistant_words(container, key))
        return ASSISTANT_WORDS;
    if (outer == MESSAGE && strcmp(key, "tool_calls") == 0)
        return TOOL_CALLS;
    if ((outer == TOOL_CALL && strcmp(key, "function") == 0) || (outer == MESSAGE && strcmp(key, "function_call") == 0))
        return FUNCTION;
    return (outer == TOOL_CALL || outer == FUNCTION) && strcmp(key, "arguments") == 0 ? ARGUMENTS : ELSEWHERE;
}

static struct value import_json(struct render *render, json_t *json, enum place place);

static struct value import_text(struct render *render, const char *bytes, size_t length, enum mark mark)
{
    struct value text = value_string("");
    render_grant(render, length * TEMPLATE_STEPS_PER_BYTE);
    string_append_marked(render, &text, bytes, length, mark);
    return text;
}

static void fail_nesting(struct render *render)
{
    render_fail(render, TENON_ERR_LIMIT, "the request nests more than %d deep", TEMPLATE_MAX_REQUEST_DEPTH);
}

/* json_read() recurses, and its own limit is too deep for a small stack. */
static bool nests_too_deep(struct value text)
{
    int64_t depth = 0;
    bool in_string = false;
    for (uint32_t i = 0; i < text.length && depth <= TEMPLATE_MAX_REQUEST_DEPTH; i++) {
        const char byte = text.bytes[i];
        if (byte == '"')
            in_string = !in_string;
        else if (in_string)
            i += byte == '\\';
        else
            depth += (byte == '[' || byte == '{') - (byte == ']' || byte == '}');
    }
    return depth > TEMPLATE_MAX_REQUEST_DEPTH;
}

/* Models do write broken calls, and clients send them back; those stay strings. */
static struct value import_arguments(struct render *render, struct value text)
{
    if (text.length == 0)
        return value_of_kind(VALUE_DICT);
    if (nests_too_deep(text)) {
        fail_nesting(render);
        return text;
    }
    struct json_trouble trouble;
    json_t *parsed = json_read(text.bytes, text.length, 0, &trouble);
    if (!parsed)
        return trouble.kind == JSON_NO_MEMORY ? render_fail_memory(render) : text;
    const struct value arguments = import_json(render, parsed, ELSEWHERE);
    json_decref(parsed);
    return arguments;
}

static struct value import_string(struct render *render, json_t *json, enum place place)
{
    /* Templates build control tokens from these, as in '<|' + role + '|>', so they count as template text. */
    static const char *const standard_roles[] = {"system", "developer", "user",     "assistant",
                                                 "tool",   "ipython",   "function", "model"};
    const enum mark mark = place == ASSISTANT_WORDS ? MARK_ASSISTANT : MARK_REQUEST;
    const struct value text = import_text(render, json_string_value(json), json_string_length(json), mark);
    for (size_t i = 0; place == ROLE && i < TENON_COUNT(standard_roles); i++) {
        if (string_is(text, standard_roles[i]))
            return value_string(standard_roles[i]);
    }
    return place == ARGUMENTS ? import_arguments(render, text) : text;
}

static void import_members(struct render *render, struct value *entries, json_t *object, enum place place)
{
    for (void *at = json_object_iter(object); at && render_ok(render); at = json_object_iter_next(object, at)) {
        const char *key = json_object_iter_key(at);
        list_push(render, entries, import_text(render, key, json_object_iter_key_len(at), MARK_REQUEST));
        list_push(render, entries, import_json(render, json_object_iter_value(at), place_within(place, object, key)));
    }
}

static struct value import_container(struct render *render, json_t *json, enum place place)
{
    if (render->depth >= TEMPLATE_MAX_REQUEST_DEPTH)
        fail_nesting(render);
    struct value list = list_with_room(render, VALUE_LIST, json_array_size(json) + 2 * json_object_size(json));
    if (!render_enter(render))
        return list;
    import_members(render, &list, json, place);
    for (size_t i = 0; i < json_array_size(json) && render_ok(render); i++)
        list_push(render, &list, import_json(render, json_array_get(json, i), place_within(place, json, NULL)));
    render_leave(render);
    return json_is_object(json) ? dict_from_entries(render, list) : list;
}

static struct value import_json(struct render *render, json_t *json, enum place place)
{
    if (json_is_object(json) || json_is_array(json))
        return import_container(render, json, place);
    if (json_is_string(json))
        return import_string(render, json, place);
    if (json_is_boolean(json))
        return value_bool(json_is_true(json));
    if (!json_is_number(json))
        return value_of_kind(VALUE_NONE);
    struct value number =
        json_is_integer(json) ? value_integer(json_integer_value(json)) : value_float(json_real_value(json));
    number.requested = true;
    return number;
}

static const char *describe(const json_t *json)
{
    static const char *const names[] = {
        [JSON_OBJECT] = "an object", [JSON_ARRAY] = "an array", [JSON_STRING] = "a string", [JSON_INTEGER] = "a number",
        [JSON_REAL] = "a number",    [JSON_TRUE] = "true",      [JSON_FALSE] = "false",     [JSON_NULL] = "null",
    };
    return json ? names[json_typeof(json)] : "missing";
}

static void refuse(struct render *render, const char *path, const char *wanted, const json_t *found)
{
    render_fail(render, TENON_ERR_INVALID, "%s must be %s, but is %s", path, wanted, describe(found));
}

static void refuse_in_message(struct render *render, size_t index, const char *path, const char *wanted,
                              const json_t *found)
{
    render_fail(render, TENON_ERR_INVALID, "messages[%zu]%s must be %s, but is %s", index, path, wanted,
                describe(found));
}

static void check_message(struct render *render, size_t index, const json_t *message)
{
    const json_t *role = json_object_get(message, "role");
    const json_t *content = json_object_get(message, "content");
    const json_t *calls = field_of(message, "tool_calls");
    if (!json_is_object(message))
        refuse_in_message(render, index, "", "an object", message);
    if (!json_is_string(role))
        refuse_in_message(render, index, ".role", "a string", role);

    /* The result of a tool may be any JSON, which templates print with tojson. */
    const bool is_result = json_is_string(role) && (strcmp(json_string_value(role), "tool") == 0 ||
                                                    strcmp(json_string_value(role), "ipython") == 0);
    if (!is_result && (json_is_number(content) || json_is_boolean(content)))
        refuse_in_message(render, index, ".content", "a string, an array of parts or null", content);
    if (calls && !json_is_array(calls))
        refuse_in_message(render, index, ".tool_calls", "an array", calls);
    for (size_t i = 0; i < json_array_size(calls); i++) {
        if (!json_is_object(json_array_get(calls, i)))
            render_fail(render, TENON_ERR_INVALID, "messages[%zu].tool_calls[%zu] must be an object, but is %s", index,
                        i, describe(json_array_get(calls, i)));
    }
}

void request_check(struct render *render, const json_t *request)
{
    const json_t *messages = json_object_get(request, "messages");
    const json_t *tools = field_of(request, "tools");
    const json_t *keywords = field_of(request, "chat_template_kwargs");
    const json_t *add_prompt = field_of(request, "add_generation_prompt");
    const json_t *effort = field_of(request, "reasoning_effort");
    if (!json_is_object(request))
        refuse(render, "the request", "an object", request);
    if (!json_is_array(messages))
        refuse(render, "messages", "an array", messages);
    for (size_t i = 0; i < json_array_size(messages); i++)
        check_message(render, i, json_array_get(messages, i));
    if (tools && !json_is_array(tools))
        refuse(render, "tools", "an array", tools);
    for (size_t i = 0; i < json_array_size(tools); i++) {
        if (!json_is_object(json_array_get(tools, i)))
            render_fail(render, TENON_ERR_INVALID, "tools[%zu] must be an object, but is %s", i,
                        describe(json_array_get(tools, i)));
    }
    if (keywords && !json_is_object(keywords))
        refuse(render, "chat_template_kwargs", "an object", keywords);
    if (json_object_get(keywords, "messages"))
        render_fail(render, TENON_ERR_INVALID, "chat_template_kwargs.messages cannot replace the request's messages");
    if (add_prompt && !json_is_boolean(add_prompt))
        refuse(render, "add_generation_prompt", "true or false", add_prompt);
    if (effort && !json_is_string(effort))
        refuse(render, "reasoning_effort", "a string", effort);
}

static void define(struct render *render, struct value *entries, const char *name, struct value value)
{
    dict_push_entry(render, entries, value_string(name), value);
}

struct value request_variables(struct render *render, const struct chat_template *chat_template, json_t *request)
{
    request_check(render, request);
    render_grant(render, json_array_size(json_object_get(request, "messages")) * TEMPLATE_STEPS_PER_MESSAGE);
    struct value entries = value_of_kind(VALUE_LIST);
    define(render, &entries, "messages", import_json(render, json_object_get(request, "messages"), MESSAGES));
    define(render, &entries, "tools", import_json(render, json_object_get(request, "tools"), ELSEWHERE));
    define(render, &entries, "documents", value_of_kind(VALUE_NONE));
    define(render, &entries, "add_generation_prompt",
           value_bool(!json_is_false(json_object_get(request, "add_generation_prompt"))));
    define(render, &entries, "bos_token", value_string(chat_template->bos_token ? chat_template->bos_token : ""));
    define(render, &entries, "eos_token", value_string(chat_template->eos_token ? chat_template->eos_token : ""));
    json_t *effort = field_of(request, "reasoning_effort");
    if (effort)
        define(render, &entries, "reasoning_effort", import_json(render, effort, ELSEWHERE));
    import_members(render, &entries, json_object_get(request, "chat_template_kwargs"), ELSEWHERE);
    return dict_from_entries(render, entries);
}
