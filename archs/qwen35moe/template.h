/* The chat template for a file that has none. The wording is what the models are trained on. */
#ifndef TENON_ARCHS_QWEN35MOE_TEMPLATE_H
#define TENON_ARCHS_QWEN35MOE_TEMPLATE_H

#include "sdk/arch/chatml.h"

// clang-format off
/* The prompt opens the reasoning, so a reply shows only its end. */
static const char default_template[] =
    "{% macro system_with_tools(text) %}"
    "{{ '# Tools\\n\\nYou have access to the following functions:\\n\\n<tools>\\n' }}"
    "{{ tools | map('tojson') | join('\\n') }}{{ '\\n</tools>\\n\\n' }}"
    "{{ 'If you choose to call a function ONLY reply in the following format with NO suffix:\\n\\n' }}"
    "{{ '<tool_call>\\n' + call({'name': 'example_function_name', 'arguments': {'example_parameter_1': 'value_1'} }) }}"
    "{{ '\\n</tool_call>' }}{{ '\\n\\n' + text if text else '' }}"
    "{% endmacro %}"
    "{% macro call(function) %}{{ '<function=' + function.name + '>\\n' }}"
    "{% for name, value in (function.arguments if function.arguments is mapping else {}) | items %}"
    "{{ '<parameter=' + name + '>\\n' }}{{ value | tojson if value is sequence and value is not string else value }}"
    "{{ '\\n</parameter>\\n' }}"
    "{% endfor %}</function>"
    "{% endmacro %}"
    "{% set gap = '\\n\\n' %}"
    TENON_CHATML_TURNS
    "{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n<think>\\n' }}"
    "{% if enable_thinking is false %}{{ '\\n</think>\\n\\n' }}{% endif %}"
    "{% endif %}";
// clang-format on

#endif
