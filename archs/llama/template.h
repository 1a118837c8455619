/* The chat templates for a file that has none. The wording is what the models are trained on. */
#ifndef TENON_ARCHS_LLAMA_TEMPLATE_H
#define TENON_ARCHS_LLAMA_TEMPLATE_H

// clang-format off
static const char llama3_template[] =
    "{% macro header(role) %}{{ '<|start_header_id|>' + role + '<|end_header_id|>\\n\\n' }}{% endmacro %}"
    "{% set chat = namespace(unsaid_tools=tools) %}"
    "{{ bos_token }}"
    "{% if tools and messages[0].role != 'system' %}"
    "{{ header('system') + 'Environment: ipython\\n\\n<|eot_id|>' }}{% endif %}"
    "{% for message in messages %}"
    "{{ header('ipython' if message.role == 'tool' else message.role) }}"
    "{% if tools and loop.first and message.role == 'system' %}{{ 'Environment: ipython\\n\\n' }}{% endif %}"
    "{% if chat.unsaid_tools and message.role == 'user' %}{% set chat.unsaid_tools = none %}"
    "Given the following functions, please respond with a JSON for a function call with its proper arguments"
    "{{ ' that best answers the given prompt.\\n\\nRespond in the format {\"name\": function name, ' }}"
    "{{ '\"parameters\": dictionary of argument name and its value}.Do not use variables.\\n\\n' }}"
    "{% for tool in tools %}{{ tool | tojson(indent=4) + '\\n\\n' }}{% endfor %}"
    "{% endif %}"
    "{% if message.tool_calls %}"
    "{% if message.tool_calls | length > 1 %}{{ raise_exception('this format has one call a message') }}{% endif %}"
    "{% set function = message.tool_calls[0].function or message.tool_calls[0] %}"
    "{{ {'name': function.name, 'parameters': function.arguments or {} } | tojson }}"
    "{% elif message.role in ('tool', 'ipython') %}{{ message.content | tojson }}"
    "{% else %}{{ (message.content or '') | trim }}"
    "{% endif %}<|eot_id|>"
    "{% endfor %}"
    "{% if add_generation_prompt %}{{ header('assistant') }}{% endif %}";

static const char llama2_template[] =
    "{% if tools %}{{ raise_exception('this chat format has no way to call tools') }}{% endif %}"
    "{% set pending = namespace(system='') %}"
    "{% for message in messages %}"
    "{% if message.role == 'system' %}"
    "{% set pending.system = pending.system + '<<SYS>>\\n' + message.content + '\\n<</SYS>>\\n\\n' %}"
    "{% elif message.role == 'assistant' %}{{ ' ' + message.content + eos_token }}"
    "{% else %}{{ bos_token + '[INST] ' + pending.system + message.content + ' [/INST]' }}"
    "{% set pending.system = '' %}"
    "{% endif %}"
    "{% endfor %}";
// clang-format on

#endif
