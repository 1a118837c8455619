/* A model: a file, the graph that its architecture plugin built, and the devices that run it. */
#ifndef TENON_MODEL_H
#define TENON_MODEL_H

#include <tenon/vocab.h>

typedef struct tenon_model tenon_model;

typedef struct tenon_model_options {
    uint32_t size;
    uint32_t threads;   /* 0: as many as affinity and the cgroup quota allow; at most 1,024 */
    const char *device; /* "cpu", "cuda:0"; NULL: the best. A named device is used or refused */
} tenon_model_options;

/* Opens a GGUF file (any shard of a split one) or a Hugging Face safetensors folder, from headers
 * alone: weights are loaded with the first context, once the whole plan is known to fit. The files
 * stay mapped until the model is freed. `options` may be NULL. [any thread, concurrently] */
TENON_API tenon_status tenon_model_open(tenon_runtime *runtime, const char *path, const tenon_model_options *options,
                                        tenon_model **model, tenon_error **error);

/* Gives up the caller's handle. The model's contexts stay usable. Accepts NULL. [any thread] */
TENON_API void tenon_model_free(tenon_model *model);

/* Sets `*vocab` to the model's vocabulary, which lives as long as the model. Fails with the reason if
 * the file has none that can be used; such a model still evaluates ids. [any thread, concurrently] */
TENON_API tenon_status tenon_model_vocab(tenon_model *model, const tenon_vocab **vocab, tenon_error **error);

/* The length of a row of logits, and the bound on token ids. [any thread, concurrently] */
TENON_API uint32_t tenon_model_logit_count(const tenon_model *model);

/* The sequence length that the model was trained for; 0 if it doesn't say. [any thread, concurrently] */
TENON_API uint32_t tenon_model_trained_length(const tenon_model *model);

#endif
