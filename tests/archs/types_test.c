/* One model with every tensor type in it, against the same weights stored as F32. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "host/host.h"
#include "host/references.h"
#include "sdk/shape.h"
#include "sdk/types/types.h"
#include "support/gguf_writer.h"
#include "support/random.h"
#include "support/texts.h"

#define WIDTH 256
#define BLOCKS 4
#define TOKENS 12
#define MATRIX_WEIGHTS ((size_t)WIDTH * WIDTH)
#define DISTINCT_BLOCKS 61
#define QUANTISED_BOUND 6e-2

struct pair_of_files {
    struct gguf_writer mixed;
    struct gguf_writer plain;
    uint32_t next_type;
    uint32_t rounds; /* through the list of types */
    uint64_t seed;
};

static const tenon_type *next_type(struct pair_of_files *files)
{
    for (;;) {
        const tenon_type *type = tenon_type_at(files->next_type++);
        if (!type) {
            files->next_type = 0;
            files->rounds++;
        } else if (!tenon_type_is_integer(type)) {
            return type;
        }
    }
}

/* Random bits, drawn again until the weights are of a sensible size and have no large mean. */
static void draw_block(const tenon_type *type, uint8_t *block, uint64_t *seed)
{
    float weights[WIDTH];
    for (;;) {
        for (uint32_t i = 0; i < type->block_bytes; i++)
            block[i] = (uint8_t)random_bits(seed);
        type->decode(block, 1, weights);
        double sum = 0;
        double squares = 0;
        for (uint32_t i = 0; i < type->block_weights; i++) {
            sum += weights[i];
            squares += (double)weights[i] * weights[i];
        }
        const double spread = sqrt(squares / type->block_weights);
        if (spread > 0.02 && spread < 0.06 &&
            (type->block_weights == 1 || fabs(sum) < 0.2 * spread * type->block_weights))
            return;
    }
}

static void add_matrix(struct pair_of_files *files, const char *name)
{
    const tenon_type *type = next_type(files);
    const size_t blocks = MATRIX_WEIGHTS / type->block_weights;
    uint8_t *stored = calloc(blocks, type->block_bytes);
    float *weights = calloc(MATRIX_WEIGHTS, sizeof *weights);
    for (size_t block = 0; block < blocks; block++) {
        uint8_t *to = stored + block * type->block_bytes;
        if (block < DISTINCT_BLOCKS)
            draw_block(type, to, &files->seed);
        else
            memcpy(to, stored + random_below(&files->seed, DISTINCT_BLOCKS) * type->block_bytes, type->block_bytes);
    }
    type->decode(stored, blocks, weights);
    gguf_add_tensor(&files->mixed, name, type->id, TENON_SHAPE(WIDTH, WIDTH), stored, blocks * type->block_bytes);
    gguf_add_tensor(&files->plain, name, TENON_TYPE_F32, TENON_SHAPE(WIDTH, WIDTH), weights,
                    MATRIX_WEIGHTS * sizeof *weights);
    free(stored);
    free(weights);
}

static void add_settings_and_norms(struct gguf_writer *writer)
{
    gguf_add_string(writer, "general.architecture", "llama");
    gguf_add_u32(writer, "llama.block_count", BLOCKS);
    gguf_add_u32(writer, "llama.embedding_length", WIDTH);
    gguf_add_u32(writer, "llama.feed_forward_length", WIDTH);
    gguf_add_u32(writer, "llama.attention.head_count", 4);
    gguf_add_f32(writer, "llama.attention.layer_norm_rms_epsilon", 1e-5F);
    float ones[WIDTH];
    for (int i = 0; i < WIDTH; i++)
        ones[i] = 1;
    gguf_add_tensor(writer, "output_norm.weight", TENON_TYPE_F32, TENON_SHAPE(WIDTH), ones, sizeof ones);
    for (int norm = 0; norm < 2 * BLOCKS; norm++)
        gguf_add_tensor(writer, format_text("blk.%d.%s_norm.weight", norm / 2, norm % 2 ? "ffn" : "attn"),
                        TENON_TYPE_F32, TENON_SHAPE(WIDTH), ones, sizeof ones);
}

static tenon_context *open_file(struct gguf_writer *writer, const char *name)
{
    tenon_model *model = open_model(gguf_save(writer, name));
    return open_sole_context(model, (tenon_context_options){.length = TOKENS, .step_outputs = TOKENS});
}

Test(types, any_mix_runs_and_stays_as_small_as_the_file)
{
    static const char *const matrices[] = {"attn_q",   "attn_k", "attn_v",  "attn_output",
                                           "ffn_gate", "ffn_up", "ffn_down"};
    struct pair_of_files files = {.seed = 1};
    add_settings_and_norms(&files.mixed);
    add_settings_and_norms(&files.plain);
    for (int block = 0; block < BLOCKS; block++) {
        for (size_t i = 0; i < TENON_COUNT(matrices); i++)
            add_matrix(&files, format_text("blk.%d.%s.weight", block, matrices[i]));
    }
    add_matrix(&files, "token_embd.weight");
    cr_assert_gt(files.rounds, 0);

    const size_t stored_bytes = files.mixed.data.length;
    tenon_context *mixed = open_file(&files.mixed, "mixed.gguf");
    tenon_context *plain = open_file(&files.plain, "plain.gguf");
    cr_assert_leq((double)planned_bytes(mixed, "cpu", "weights"), 1.02 * (double)stored_bytes);

    static float logits[TOKENS * WIDTH];
    const int32_t ids[TOKENS] = {3, 141, 59, 26, 53, 58, 97, 93, 238, 46, 26, 43};
    const tenon_run run = {
        .size = sizeof run, .tokens = ids, .token_count = TOKENS, .logit_rows = TOKENS, .logits = logits};
    ASSERT_OK(tenon_evaluate(plain, &run, 1, sizeof run, &error));
    const struct reference reference = {.ids = ids, .count = TOKENS, .logits = logits, .width = WIDTH};
    for (uint32_t batch = 1; batch <= TOKENS; batch += TOKENS - 1) {
        ASSERT_OK(tenon_sequence_truncate(mixed, 0, 0, NULL, &error));
        const double error = feed_reference(mixed, 0, &reference, 0, TOKENS, batch);
        cr_assert_leq(error, QUANTISED_BOUND, "batch %u: the error is %g", batch, error);
    }
    tenon_context_free(mixed);
    tenon_context_free(plain);
}
