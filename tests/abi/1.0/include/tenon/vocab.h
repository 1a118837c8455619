/* A vocabulary: text to token ids and back, and the chat template. It never changes once open. */
#ifndef TENON_VOCAB_H
#define TENON_VOCAB_H

#include <tenon/runtime.h>

typedef struct tenon_vocab tenon_vocab;

/* Reads the vocabulary of a GGUF file or a safetensors folder. Needs no weights, and no plugin unless
 * the architecture brings its own tokenizer. [any thread, concurrently] */
TENON_API tenon_status tenon_vocab_open(tenon_runtime *runtime, const char *path, tenon_vocab **vocab,
                                        tenon_error **error);

/* For the result of tenon_vocab_open() only. Accepts NULL. [any thread] */
TENON_API void tenon_vocab_free(tenon_vocab *vocab);

/* Ids run from 0 to this, exclusive. [any thread, concurrently] */
TENON_API uint32_t tenon_vocab_size(const tenon_vocab *vocab);

/* 1 if generation ends at `id`, else 0. [any thread, concurrently] */
TENON_API uint32_t tenon_vocab_is_stop(const tenon_vocab *vocab, int32_t id);

enum {
    TENON_TEXT_CONTROL = 1 << 0,     /* control tokens are matched in text, and spelled out from ids */
    TENON_TEXT_ADD_BOS = 1 << 1,     /* tokenize: add BOS (and EOS) where the model expects them */
    TENON_TEXT_CONTINUATION = 1 << 2 /* detokenize: the ids continue a text, so keep a leading space */
};

/* Turns `text` into token ids, in time that is linear in its length.
 *
 * Sets `*count` to the number of ids in the whole text and stores the first `capacity` of them in
 * `ids`, which may be NULL if `capacity` is 0. With `flags` 0 no BOS is added, and text that spells
 * a control token stays ordinary text.
 *
 * Returns TENON_ERR_TOO_SMALL if `*count` exceeds `capacity`. After other failures `*count` is 0.
 * [any thread, concurrently] */
TENON_API tenon_status tenon_tokenize(const tenon_vocab *vocab, const char *text, uint64_t text_len, uint32_t flags,
                                      int32_t *ids, uint64_t capacity, uint64_t *count, tenon_error **error);

/* Turns ids into their bytes, which may end inside a character. An id out of range is
 * TENON_ERR_INVALID. [any thread, concurrently] */
TENON_API tenon_status tenon_detokenize(const tenon_vocab *vocab, const int32_t *ids, uint64_t count, uint32_t flags,
                                        tenon_text **text, tenon_error **error);

/* Renders the prompt for a chat `request` (JSON, as in reply.h). With `source` NULL the vocabulary's
 * own Jinja template is used. With `vocab` NULL, BOS and EOS are empty. [any thread, concurrently] */
TENON_API tenon_status tenon_render_prompt(const tenon_vocab *vocab, const char *source, uint64_t source_len,
                                           const char *request, uint64_t request_len, tenon_text **prompt,
                                           tenon_error **error);

/* Reports, as JSON, the prompt that a reply to `request` would get in a context without a limit:
 *   {"text", "tokens": [ID]}
 * Unlike tenon_render_prompt(), this adapts the messages to the template (docs/chat.md). For a raw "prompt", `text` is
 * null. Fields that don't bear on the prompt are passed over. [any thread, concurrently] */
TENON_API tenon_status tenon_preview_prompt(const tenon_vocab *vocab, const char *request, uint64_t request_len,
                                            tenon_text **json, tenon_error **error);

#endif
