/* An architecture that brings a tensor type and a tokenizer of its own. Its logits are the token's row of a table,
 * times a matrix. Its vocabulary is the letters a to z, and it reads text backwards. */
#include "sdk/arch/arch.h"

#define SIGNS_TYPE_ID 1000
#define SIGNS_PER_BLOCK 8
#define LETTERS 26

/* A block is one byte: +1 for each bit that is set, else -1. */
static void decode_signs(const void *blocks, uint64_t block_count, float *weights)
{
    const unsigned char *bytes = blocks;
    for (uint64_t i = 0; i < block_count * SIGNS_PER_BLOCK; i++)
        weights[i] = (bytes[i / SIGNS_PER_BLOCK] >> (i % SIGNS_PER_BLOCK)) & 1 ? 1.0F : -1.0F;
}

static void translate(tenon_source *source)
{
    static const tenon_type signs = {.size = sizeof signs,
                                     .id = SIGNS_TYPE_ID,
                                     .name = "SIGNS",
                                     .block_weights = SIGNS_PER_BLOCK,
                                     .block_bytes = 1,
                                     .decode = decode_signs};
    source->api->define_type(source, &signs);
}

static void build(tenon_graph *g)
{
    const tenon_part top = tenon_top_level(g);
    const uint64_t width = tenon_weight_dim(&top, "token_embd", 1);
    const tenon_linear table = tenon_load_linear(&top, "token_embd", LETTERS, width);
    tenon_output(g, "logits", tenon_matmul(g, tenon_lookup(g, table.matrix, tenon_tokens(g)), table));
}

static const void *open_tokenizer(tenon_source *source)
{
    (void)source;
    return "abcdefghijklmnopqrstuvwxyz";
}

static tenon_status encode(const void *letters, const char *text, uint64_t text_len, int32_t *ids, uint64_t capacity,
                           uint64_t *count, tenon_fault *fault)
{
    *count = text_len;
    for (uint64_t i = 0; i < text_len && i < capacity; i++) {
        const char *letter = memchr(letters, text[text_len - 1 - i], LETTERS);
        if (!letter)
            return tenon_fail(fault, TENON_ERR_INVALID, "use a to z", "the text has something other than letters");
        ids[i] = (int32_t)(letter - (const char *)letters);
    }
    return TENON_OK;
}

static const char *token_bytes(const void *letters, int32_t id, uint64_t *length)
{
    *length = 1;
    return (const char *)letters + id % LETTERS;
}

const void *tenon_plugin_table(const char *name)
{
    static const tenon_arch arch = {.size = sizeof arch, .translate = translate, .build = build};
    static const tenon_tokenizer tokenizer = {
        .size = sizeof tokenizer, .open = open_tokenizer, .encode = encode, .token_bytes = token_bytes};
    if (strcmp(name, TENON_TOKENIZER_TABLE) == 0)
        return &tokenizer;
    return strcmp(name, TENON_ARCH_TABLE) == 0 ? &arch : NULL;
}
