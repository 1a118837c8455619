/* From a word to its tokens, by one of the core's algorithms. */
#ifndef TENON_CORE_TEXT_TOKENIZER_WORDS_H
#define TENON_CORE_TEXT_TOKENIZER_WORDS_H

#include "text/tokenizer/parts.h"

/* Set the first two members and zero the rest. A lack of memory shows as a failure of `ids`. */
struct word_encoder {
    const struct tokenizer *tokenizer;
    tenon_bytes *ids;

    tenon_bytes symbols; /* of int32_t: the part of the word that is not merged yet */
    tenon_bytes scratch;
    bool after_unknown;
};

/* `receiver` is a word_encoder, as a splitter hands it back. */
void encode_word(void *receiver, const char *word, size_t length);

void word_encoder_free(struct word_encoder *encoder);

#endif
