/* The targets whose inputs are grammars and schemas. */
#include "engine/vocab.h"
#include "fuzz/harness.h"
#include "sdk/checksum.h"
#include "support/random.h"
#include "text/grammar/grammar.h"
#include "text/grammar/schema/schema.h"

#define WALKED_TOKENS 24

struct lexicon {
    tenon_vocab *vocab;
    struct token_index *index;
};

static const struct lexicon *shared_lexicon(void)
{
    static struct lexicon lexicon;
    tenon_fault fault;
    if (!lexicon.index)
        require(tenon_vocab_open(shared_runtime(), MODELS "/qwen3/model.gguf", &lexicon.vocab, NULL) == TENON_OK &&
                    token_index_create(lexicon.vocab->tokenizer, tenon_vocab_size(lexicon.vocab), &lexicon.index,
                                       &fault) == TENON_OK,
                "a test vocabulary opens");
    return &lexicon;
}

static bool is_allowed(const uint64_t *bits, uint32_t token)
{
    return bits[token / 64] >> (token % 64) & 1;
}

/* Takes random tokens that the grammar allows, and appends their text. True if that came to a whole match. */
static bool walk(struct grammar *grammar, uint64_t seed, tenon_bytes *text)
{
    const tenon_vocab *vocab = shared_lexicon()->vocab;
    const uint32_t size = tenon_vocab_size(vocab);
    tenon_fault fault = {0};
    for (int step = 0; step < WALKED_TOKENS; step++) {
        const uint64_t *bits = NULL;
        if (!passed(grammar_allowed(grammar, &bits, &fault), &fault))
            return false;
        uint32_t token = random_below(&seed, size);
        const bool is_first_allowed = is_allowed(bits, token);
        const uint32_t first = token;
        for (uint32_t tried = 0; !is_allowed(bits, token); tried++, token = (token + 1) % size)
            require(tried < size, "some token is always allowed");
        if (!is_first_allowed)
            require(grammar_accept(grammar, (int32_t)first, &fault) != TENON_OK, "a masked token is not accepted");
        const int32_t id = (int32_t)token;
        if (tenon_vocab_is_stop(vocab, id))
            break;
        const tenon_status status = grammar_accept(grammar, id, &fault);
        require(status != TENON_ERR_INVALID, "an allowed token is accepted");
        if (!passed(status, &fault))
            return false;
        tokenizer_decode(vocab->tokenizer, &id, 1, TENON_TEXT_CONTINUATION, text, &fault);
    }
    return grammar_may_end(grammar);
}

bool fuzz_grammar(struct input input)
{
    struct grammar *grammar = NULL;
    tenon_fault fault = {0};
    if (!passed(grammar_create(shared_lexicon()->index, input.data, input.length, "root", &grammar, &fault), &fault))
        return false;
    tenon_bytes text = {0};
    walk(grammar, tenon_checksum(input.data, input.length, 0), &text);
    tenon_bytes_free(&text);
    grammar_free(grammar);
    return true;
}

static void require_json(const tenon_bytes *text)
{
    json_error_t error;
    json_t *value = json_loadb(text->data, text->length, JSON_DECODE_ANY | JSON_ALLOW_NUL, &error);
    const enum json_error_code code = value ? json_error_unknown : json_error_code(&error);
    require(value || code == json_error_numeric_overflow || code == json_error_null_byte_in_key,
            "what a schema's grammar matches is JSON");
    json_decref(value);
}

static void try_schema_grammar(const tenon_bytes *gbnf, bool is_json, uint64_t seed)
{
    struct grammar *grammar = NULL;
    tenon_fault fault = {0};
    const tenon_status status =
        grammar_create(shared_lexicon()->index, gbnf->data, gbnf->length, "root", &grammar, &fault);
    require(status != TENON_ERR_INVALID, fault.cause);
    tenon_bytes text = {0};
    if (status == TENON_OK && walk(grammar, seed, &text) && is_json)
        require_json(&text);
    tenon_bytes_free(&text);
    grammar_free(grammar);
}

/* The length chooses between JSON and the other ways in which models write their arguments. */
bool fuzz_schema(struct input input)
{
    static const struct value_syntax syntaxes[] = {
        {0},
        {.compact = true},
        {.string_quote = "<q>", .bare_keys = true, .sorted_keys = true, .compact = true},
        {.member_open = "<p=", .member_middle = ">\n", .member_close = "\n</p>\n"},
    };
    const struct value_syntax *syntax = &syntaxes[input.length % TENON_COUNT(syntaxes)];
    json_t *schema = json_loadb(input.data, input.length, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    tenon_bytes gbnf = {0};
    tenon_fault fault = {0};
    const bool is_accepted = schema && passed(schema_to_gbnf(schema, syntax, "root", "schema", &gbnf, &fault), &fault);
    if (is_accepted)
        try_schema_grammar(&gbnf, !syntax->string_quote && !syntax->member_open,
                           tenon_checksum(input.data, input.length, 0));
    tenon_bytes_free(&gbnf);
    json_decref(schema);
    return is_accepted;
}
