/* An architecture plugin: everything that is new about a model. */
#ifndef TENON_PLUGIN_ARCH_H
#define TENON_PLUGIN_ARCH_H

#include <tenon/plugin/graph.h>

#define TENON_ARCH_TABLE "tenon.arch/1"

/* The functions report failure through the source. [any thread, concurrently for different models] */
typedef struct tenon_arch {
    uint32_t size;
    uint32_t reserved;

    /* Turns whichever dialect the source is in into the plugin's own: sets "general.architecture" (ARCH) and
     * "ARCH.context_length", renames keys and tensors, and mends the tokenizer's keys (docs/tokenizers.md).
     * Also called for a vocabulary alone, so missing tensors are for build() to report. And for the tensors of a
     * PEFT adapter: that source has the key "adapter.type" and the translated model's keys, perhaps with no "config."
     * among them. May be NULL. */
    void (*translate)(tenon_source *source);

    /* Builds the forward pass from the translated source. */
    void (*build)(tenon_graph *graph);

    /* Before the translated source is written as GGUF: sets the keys that other readers need and build() does not. If
     * it changes "general.architecture", the keys under that name follow. May be NULL. */
    void (*prepare_file)(tenon_source *source);
} tenon_arch;

/* Optional, for text that none of the core's algorithms can split. The core still cuts out special
 * tokens, and reads "tokenizer.ggml.tokens" and the other keys for everything but these two steps. */
#define TENON_TOKENIZER_TABLE "tenon.tokenizer/1"

typedef struct tenon_tokenizer {
    uint32_t size;
    uint32_t reserved;

    /* Returns what the other functions need, in memory from the source, which also takes any failure. */
    const void *(*open)(tenon_source *source);

    /* Encodes ordinary text. Stores at most `capacity` ids, and sets `*count` to how many there are.
     * [any thread, concurrently] */
    tenon_status (*encode)(const void *tokenizer, const char *text, uint64_t text_len, int32_t *ids, uint64_t capacity,
                           uint64_t *count, tenon_fault *fault);

    /* The bytes of an ordinary token, which live as long as the source. [any thread, concurrently] */
    const char *(*token_bytes)(const void *tokenizer, int32_t id, uint64_t *length);
} tenon_tokenizer;

#endif
