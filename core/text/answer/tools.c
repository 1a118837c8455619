#include "text/answer/tools.h"

#include <string.h>

#include "text/chat/parts.h"
#include "text/fields.h"

/* {"type": "function", "function": {…}} as in OpenAI's chat requests, or the function itself. */
static const json_t *function_of(const json_t *entry)
{
    const json_t *function = field_of(entry, "function");
    return function ? function : entry;
}

/* NULL unless it is a string with no NUL in it. */
static const char *name_of(const json_t *entry)
{
    const json_t *name = json_object_get(function_of(entry), "name");
    const char *text = json_string_value(name);
    return text && text[0] && strlen(text) == json_string_length(name) ? text : NULL;
}

/* Sets `*only` if one tool is named. */
static tenon_status read_choice(struct tools *tools, const json_t *choice, const char **only, tenon_fault *fault)
{
    if (!choice || is_json_text(choice, "auto"))
        tools->calls = TENON_CALLS_ALLOWED;
    else if (is_json_text(choice, "none"))
        tools->calls = TENON_CALLS_NONE;
    else if (is_json_text(choice, "required") || (*only = name_of(choice)))
        tools->calls = TENON_CALLS_REQUIRED;
    else
        return tenon_fail(fault, TENON_ERR_INVALID, TENON_REMEDY_REQUEST,
                          "\"tool_choice\" must be \"none\", \"auto\", \"required\" or "
                          "{\"type\": \"function\", \"function\": {\"name\": NAME}}");
    return TENON_OK;
}

static tenon_status check_tool(const json_t *list, size_t position, json_t *seen, tenon_fault *fault)
{
    const json_t *entry = json_array_get(list, position);
    const json_t *function = function_of(entry);
    const json_t *parameters = field_of(function, "parameters");
    const json_t *strict = field_of(function, "strict");
    const char *wrapper = function == entry ? "" : ".function";
    const char *name = name_of(entry);
    const char *complaint = NULL;
    if (!name)
        complaint = "name must be a string that is not empty";
    else if (json_object_get(seen, name))
        complaint = "name is that of an earlier tool";
    else if (parameters && !json_is_object(parameters))
        complaint = "parameters must be an object";
    else if (strict && !json_is_boolean(strict))
        complaint = "strict must be true or false";
    if (complaint)
        return tenon_fail(fault, TENON_ERR_INVALID, TENON_REMEDY_REQUEST, "tools[%zu]%s.%s", position, wrapper,
                          complaint);
    return json_object_set_new(seen, name, json_true()) == 0 ? TENON_OK : tenon_fail_memory(fault, "the tools");
}

static tenon_status check_tools(const json_t *list, tenon_fault *fault)
{
    if (list && !json_is_array(list))
        return tenon_fail(fault, TENON_ERR_INVALID, TENON_REMEDY_REQUEST, "\"tools\" must be an array");
    if (json_array_size(list) > MOST_TOOLS)
        return tenon_fail(fault, TENON_ERR_LIMIT, "offer fewer", "there are %zu tools, but the limit is %d",
                          json_array_size(list), MOST_TOOLS);
    json_t *seen = json_object();
    tenon_status status = seen ? TENON_OK : tenon_fail_memory(fault, "the tools");
    for (size_t position = 0; status == TENON_OK && position < json_array_size(list); position++)
        status = check_tool(list, position, seen, fault);
    json_decref(seen);
    return status;
}

static tenon_status add_tool(struct tools *tools, const json_t *entry, size_t position, tenon_fault *fault)
{
    const json_t *function = function_of(entry);
    const json_t *parameters = field_of(function, "parameters");
    const char *name = name_of(entry);
    const size_t index = tools->count++;
    tools->names[index] = tenon_arena_copy(&tools->arena, name, strlen(name));
    tools->list[index] = (struct tool){.parameters = json_deep_copy(parameters),
                                       .position = position,
                                       .is_wrapped = function != entry,
                                       .is_strict = json_is_true(json_object_get(function, "strict"))};
    tools->any_is_strict |= tools->list[index].is_strict;
    if (!tools->names[index] || (parameters && !tools->list[index].parameters))
        return tenon_fail_memory(fault, "the tools");
    return TENON_OK;
}

static tenon_status add_tools(struct tools *tools, const json_t *list, const char *only, tenon_fault *fault)
{
    const size_t count = json_array_size(list);
    tools->names = tenon_arena_allocate(&tools->arena, count, sizeof *tools->names);
    tools->list = tenon_arena_allocate(&tools->arena, count, sizeof *tools->list);
    if (!tools->names || !tools->list)
        return tenon_fail_memory(fault, "the tools");
    for (size_t position = 0; position < count; position++) {
        const json_t *entry = json_array_get(list, position);
        if (!only || strcmp(only, name_of(entry)) == 0)
            TENON_TRY(add_tool(tools, entry, position, fault));
    }
    if (only && tools->count == 0)
        return tenon_fail(fault, TENON_ERR_INVALID, TENON_REMEDY_REQUEST,
                          "\"tool_choice\" names \"%s\", which is not in \"tools\"", only);
    return TENON_OK;
}

tenon_status tools_read(struct tools *tools, const json_t *request, tenon_fault *fault)
{
    const json_t *list = field_of(request, "tools");
    bool is_parallel = true;
    const char *only = NULL;
    TENON_TRY(check_tools(list, fault));
    TENON_TRY(read_choice(tools, field_of(request, "tool_choice"), &only, fault));
    TENON_TRY(field_read_flag(request, "parallel_tool_calls", &is_parallel, fault));
    tools->single_call = only || !is_parallel;

    if (json_array_size(list) == 0 && tools->calls == TENON_CALLS_REQUIRED)
        return tenon_fail(fault, TENON_ERR_INVALID, TENON_REMEDY_REQUEST,
                          "\"tool_choice\" asks for a call, but there are no \"tools\"");
    if (json_array_size(list) == 0)
        tools->calls = TENON_CALLS_NONE;
    return tools->calls == TENON_CALLS_NONE ? TENON_OK : add_tools(tools, list, only, fault);
}

void tools_free(struct tools *tools)
{
    for (size_t i = 0; i < tools->count; i++)
        json_decref(tools->list[i].parameters);
    tenon_arena_free(&tools->arena);
}
