/* ChatML as a Jinja template, for files that have none. The wording about tools is what such models are trained on. */
#ifndef TENON_SDK_ARCH_CHATML_H
#define TENON_SDK_ARCH_CHATML_H

// clang-format off
/* All but the generation prompt. The template first defines the macros system_with_tools(text) and call(function),
 * and `gap`, which parts an assistant's words from its first call. */
#define TENON_CHATML_TURNS \
    "{% set chat = namespace(question=-1) %}" \
    "{% for message in messages %}" \
    "{% if message.role == 'user' %}{% set chat.question = loop.index0 %}{% endif %}" \
    "{% endfor %}" \
    "{% set has_system = messages[0].role == 'system' %}" \
    "{% if tools %}" \
    "{{ '<|im_start|>system\\n' + system_with_tools(messages[0].content if has_system else '') + '<|im_end|>\\n' }}" \
    "{% endif %}" \
    "{% for message in messages %}" \
    "{% if message.role == 'tool' %}" \
    "{% if loop.first or loop.previtem.role != 'tool' %}<|im_start|>user{% endif %}" \
    "{{ '\\n<tool_response>\\n' }}{{ message.content if message.content is string else message.content | tojson }}" \
    "{{ '\\n</tool_response>' }}" \
    "{% if loop.last or loop.nextitem.role != 'tool' %}{{ '<|im_end|>\\n' }}{% endif %}" \
    "{% elif not (tools and has_system and loop.first) %}" \
    "{{ '<|im_start|>' + message.role + '\\n' }}" \
    "{% if message.reasoning_content and loop.index0 > chat.question %}" \
    "{{ '<think>\\n' + message.reasoning_content | trim + '\\n</think>\\n\\n' }}" \
    "{% endif %}" \
    "{{ message.content or '' }}" \
    "{% for item in message.tool_calls or [] %}" \
    "{{ '\\n' if not loop.first else gap if message.content else '' }}" \
    "{{ '<tool_call>\\n' + call(item.function or item) + '\\n</tool_call>' }}" \
    "{% endfor %}" \
    "{{ '<|im_end|>\\n' }}" \
    "{% endif %}" \
    "{% endfor %}"

/* With calls as JSON. */
#define TENON_CHATML_TEMPLATE \
    "{% macro system_with_tools(text) %}{{ text + '\\n\\n' if text else '' }}" \
    "{{ '# Tools\\n\\nYou may call one or more functions to assist with the user query.\\n\\n' }}" \
    "{{ 'You are provided with function signatures within <tools></tools> XML tags:\\n<tools>\\n' }}" \
    "{{ tools | map('tojson') | join('\\n') }}{{ '\\n</tools>\\n\\nFor each function call, return a json object ' }}" \
    "{{ 'with function name and arguments within <tool_call></tool_call> XML tags:\\n<tool_call>\\n' }}" \
    "{{ '{\"name\": <function-name>, \"arguments\": <args-json-object>}\\n</tool_call>' }}" \
    "{% endmacro %}" \
    "{% macro call(function) %}{{ {'name': function.name, 'arguments': function.arguments or {} } | tojson }}" \
    "{% endmacro %}" \
    "{% set gap = '\\n' %}" \
    TENON_CHATML_TURNS \
    "{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}" \
    "{% if enable_thinking is false %}{{ '<think>\\n\\n</think>\\n\\n' }}{% endif %}" \
    "{% endif %}"
// clang-format on

#endif
