/* Mending a vocabulary's keys. */
#ifndef TENON_SDK_ARCH_TEXT_H
#define TENON_SDK_ARCH_TEXT_H

#include <stdbool.h>

#include <tenon/plugin/source.h>

#include "sdk/text/keys.h"

/* The Jinja template for a file that has none. */
#define TENON_KEY_DEFAULT_TEMPLATE "tokenizer.tenon.default_template"

/* The start of a template that has no way to describe tools. */
#define TENON_TEMPLATE_WITHOUT_TOOLS                                                                                   \
    "{% if tools %}{{ raise_exception('tools need a file with its own chat template') }}{% endif %}"

#define TENON_CHATML_TURNS                                                                                             \
    TENON_TEMPLATE_WITHOUT_TOOLS                                                                                       \
    "{% for message in messages %}"                                                                                    \
    "{{ '<|im_start|>' + message.role + '\\n' + message.content + '<|im_end|>\\n' }}"                                  \
    "{% endfor %}"

#define TENON_CHATML_TEMPLATE                                                                                          \
    TENON_CHATML_TURNS "{% if add_generation_prompt %}{{ '<|im_start|>assistant\\n' }}{% endif %}"

/* Takes time in proportion to the vocabulary. */
bool tenon_has_token(const tenon_source *source, const char *spelling);

/* Sets the splitting rule of a GGUF file that names none, or says "default" as Ollama's do. */
void tenon_assume_splitting(tenon_source *source, const char *pre);

#endif
