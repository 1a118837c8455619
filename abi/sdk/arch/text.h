/* Mending a vocabulary's keys. */
#ifndef TENON_SDK_ARCH_TEXT_H
#define TENON_SDK_ARCH_TEXT_H

#include <stdbool.h>

#include <tenon/plugin/source.h>

#include "sdk/text/keys.h"

/* The Jinja template for a file that has none. */
#define TENON_KEY_DEFAULT_TEMPLATE "tokenizer.tenon.default_template"

/* Takes time in proportion to the vocabulary. */
bool tenon_has_token(const tenon_source *source, const char *spelling);

/* Sets the splitting rule of a GGUF file that names none, or says "default" as Ollama's do. */
void tenon_assume_splitting(tenon_source *source, const char *pre);

#endif
