/* A model: a file, the graph that its architecture plugin built, and the devices that run it. */
#ifndef TENON_MODEL_H
#define TENON_MODEL_H

#include <tenon/vocab.h>

typedef struct tenon_model tenon_model;

/* The memory that a model and all its contexts may take on one device. It replaces what the device reports as free,
 * whether it is larger or smaller. This struct never grows. */
typedef struct tenon_budget {
    const char *device;
    uint64_t bytes;
} tenon_budget;

/* A LoRA adapter: a GGUF file or a PEFT folder (docs/lora.md). This struct never grows. */
typedef struct tenon_adapter {
    const char *path;
    double scale; /* 1 applies it as it was trained, and 0 not at all */
} tenon_adapter;

/* What guesses a reply's next tokens, so that the model can check several in one step (docs/drafts.md). */
enum {
    TENON_DRAFT_FILE = 0,   /* the file or folder at `draft`; nothing if that is NULL */
    TENON_DRAFT_LOOKUP = 1, /* what followed the same tokens earlier in the sequence */
    TENON_DRAFT_OWN = 2     /* the prediction layer in the model's own file */
};

/* For a count of layers: as many as the model has. So does any other count above that. */
#define TENON_ALL_LAYERS 0x7FFFFFFFu

/* What is set here is honoured or refused. What is left zero is fitted to the memory, along with the first context. */
typedef struct tenon_model_options {
    uint32_t size;
    uint32_t threads; /* 0: as many as affinity and the cgroup quota allow; at most 1,024 */

    /* "cpu", "cuda:0", or up to 16 with commas between them, in the order in which they take layers.
     * NULL: the best, joined by others of its kind if it is too small or `split` calls for them. */
    const char *device;

    uint32_t device_layers;      /* how many of the last layers run off the host; TENON_ZERO for none */
    uint32_t host_expert_layers; /* how many of the first layers keep their experts on the host; TENON_ZERO for none */

    const float *split; /* each device's share of the layers that are off the host, in any unit */
    uint32_t split_count;

    uint32_t budget_count;
    const tenon_budget *budgets;

    /* For images (<tenon/image.h>): the path of an mmproj file, or NULL. */
    const char *projector;
    uint32_t own_projector; /* 1: without `projector`, use the one inside the model's file or folder, if there is one */
    uint32_t image_tokens;  /* the most that an image becomes; 0: the projector's own limit */

    const char *quant; /* a mix such as "Q4_K_M": the weights are quantised as they load, as tenon_convert() would */

    const tenon_adapter *adapters; /* computed beside the weights, for every context of the model */
    uint32_t adapter_count;

    uint32_t allow_zeros; /* 1: zeros in the weights are never taken for a region that was not written */

    /* A draft that cannot start, or does not fit, is an error. Events report how many of its guesses were right. */
    const char *draft;     /* a draft made for this model, or any smaller model with its vocabulary; or NULL */
    uint32_t draft_kind;   /* TENON_DRAFT_* */
    uint32_t draft_tokens; /* how many are guessed in each step, at most 63; 0: as many as are measured to pay */

    /* 1: work from a nameless copy of each file on the disk, so that truncating or rewriting the original does no harm
     * once tenon_model_open() has returned (docs/files.md). */
    uint32_t private_copy;
    uint32_t reserved;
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

/* The length of a row of logits; 0 for a model that gives none. [any thread, concurrently] */
TENON_API uint32_t tenon_model_logit_count(const tenon_model *model);

/* The sequence length that the model was trained for; 0 if it doesn't say. [any thread, concurrently] */
TENON_API uint32_t tenon_model_trained_length(const tenon_model *model);

#endif
