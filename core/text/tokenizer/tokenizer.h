/* Text to token ids and back, as a source's "tokenizer." keys describe it (docs/tokenizers.md). */
#ifndef TENON_CORE_TEXT_TOKENIZER_TOKENIZER_H
#define TENON_CORE_TEXT_TOKENIZER_TOKENIZER_H

#include <tenon/plugin/arch.h>

#include "sdk/bytes.h"
#include "text/span.h"

#define NO_TOKEN (-1)

struct tokenizer;

/* For a safetensors folder: sets the source's "tokenizer." keys, the chat template among them, from the
 * folder's files. Does nothing to GGUF. */
tenon_status vocab_import(tenon_source *source, tenon_fault *fault);

/* The same for the chat templates alone, which is far quicker. */
tenon_status vocab_import_templates(tenon_source *source, tenon_fault *fault);

/* The source must outlive the result. `custom` is the architecture's own tokenizer, or NULL. Once made, a
 * tokenizer may be used from any thread, concurrently. */
tenon_status tokenizer_create(tenon_source *source, const tenon_tokenizer *custom, struct tokenizer **tokenizer,
                              tenon_fault *fault);

/* Accepts NULL. */
void tokenizer_free(struct tokenizer *tokenizer);

uint32_t tokenizer_size(const struct tokenizer *tokenizer);
int32_t tokenizer_bos(const struct tokenizer *tokenizer); /* or NO_TOKEN */
int32_t tokenizer_eos(const struct tokenizer *tokenizer); /* or NO_TOKEN */
bool tokenizer_is_stop(const struct tokenizer *tokenizer, int32_t id);

struct encode_request {
    const char *text;
    size_t length;
    bool match_control;
    bool add_bos; /* and EOS, where the model expects them; never a second BOS before a matched one */
    bool omit_eos;

    struct spans literal; /* no control token may overlap these, even with `match_control` */
    struct spans plain;   /* nor may markup overlap these */
};

/* Appends int32_t ids to `ids`. */
tenon_status tokenizer_encode(const struct tokenizer *tokenizer, const struct encode_request *request, tenon_bytes *ids,
                              tenon_fault *fault);

static inline size_t id_count(const tenon_bytes *ids)
{
    return ids->length / sizeof(int32_t);
}

/* Appends the bytes of `ids`. `flags` are TENON_TEXT_CONTROL and TENON_TEXT_CONTINUATION. */
tenon_status tokenizer_decode(const struct tokenizer *tokenizer, const int32_t *ids, size_t count, uint32_t flags,
                              tenon_bytes *text, tenon_fault *fault);

/* The flags that leave nothing of a token out. */
#define SPELLED_IN_FULL (TENON_TEXT_CONTROL | TENON_TEXT_CONTINUATION)

#endif
