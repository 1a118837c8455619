/* Calling a plugin's tokenizer, and holding it to its contract. */
#ifndef TENON_CORE_TEXT_TOKENIZER_CUSTOM_H
#define TENON_CORE_TEXT_TOKENIZER_CUSTOM_H

#include "text/tokenizer/parts.h"

tenon_status custom_encode(const struct tokenizer *tokenizer, const char *text, size_t length, tenon_bytes *ids,
                           tenon_fault *fault);

tenon_status custom_append_token(const struct tokenizer *tokenizer, int32_t id, tenon_bytes *text, tenon_fault *fault);

#endif
