/* Embeddings: texts go in, vectors come out. */
#ifndef TENON_EMBED_H
#define TENON_EMBED_H

#include <tenon/context.h>

/* Set either `text` or `tokens`. */
typedef struct tenon_embed_input {
    uint32_t size;
    uint32_t token_count;
    const int32_t *tokens; /* taken as they are */
    const char *text;      /* gets the BOS and EOS that the model expects */
    uint64_t text_len;
} tenon_embed_input;

/* How the hidden states of an input's tokens become its embedding. */
enum {
    TENON_POOLING_LAST = 1,
    TENON_POOLING_MEAN = 2,
    TENON_POOLING_FIRST = 3,
    TENON_POOLING_NONE = 4 /* a vector for each token */
};

enum {
    TENON_EMBED_UNNORMALIZED = 1 << 0, /* don't scale the vectors to length 1 */
    TENON_EMBED_TRUNCATE = 1 << 1,     /* cut the end off an input that is too long; a final EOS stays */
    TENON_EMBED_CONTROL = 1 << 2       /* text that spells a control token is that token */
};

typedef struct tenon_embed_options {
    uint32_t size;
    uint32_t pooling;    /* 0: the model's own, and an error if it has none */
    uint32_t dimensions; /* keep only the first so many, before normalising; 0: all */
    uint32_t flags;

    /* Called after each step, and must not use the model. A non-zero result cancels. Not kept. */
    int32_t (*progress)(void *user, uint64_t done_tokens, uint64_t total_tokens);
    void *progress_user;
} tenon_embed_options;

typedef struct tenon_embeddings tenon_embeddings;

/* Embeds `input_count` inputs, which are `stride` bytes apart. The context's `output` must be "hidden". As many inputs
 * share a step as it has sequences and room for, and what those sequences held is lost. `options` may be NULL.
 *
 * Every input is checked before any is computed. Returns TENON_OK, or
 *   TENON_ERR_INVALID      an input is empty or has an id out of range, or there is no pooling to go by.
 *   TENON_ERR_LIMIT        an input is longer than the context; the error has both counts.
 *   TENON_ERR_UNSUPPORTED  the model makes its embeddings in some other way.
 * After a failure `*embeddings` is NULL. [any thread; steps take turns] */
TENON_API tenon_status tenon_embed(tenon_context *context, const tenon_embed_input *inputs, uint32_t input_count,
                                   uint32_t stride, const tenon_embed_options *options, tenon_embeddings **embeddings,
                                   tenon_error **error);

typedef struct tenon_embedding {
    uint32_t size;
    uint32_t pooling;
    const float *values; /* `rows` vectors of `dimensions` */
    uint32_t rows;       /* 1, or `tokens` with TENON_POOLING_NONE */
    uint32_t dimensions;
    uint32_t tokens;     /* with BOS and EOS */
    uint32_t cut_tokens; /* how many more the input had */
} tenon_embedding;

/* The embedding of an input, which lives as long as `embeddings`; NULL if there is no such input.
 * [any thread, concurrently] */
TENON_API const tenon_embedding *tenon_embeddings_get(const tenon_embeddings *embeddings, uint32_t input);

/* Accepts NULL. [any thread] */
TENON_API void tenon_embeddings_free(tenon_embeddings *embeddings);

#endif
