#include "core/text/grammar/rig.h"

#include "sdk/text/keys.h"
#include "support/random.h"
#include "text/tokenizer/spelling.h"

static json_t *spell(const char *text, size_t length)
{
    tenon_bytes spelling = {0};
    for (size_t i = 0; i < length; i++) {
        char letter[4];
        tenon_bytes_append(&spelling, letter, spell_byte((unsigned char)text[i], letter));
    }
    json_t *token = json_stringn(spelling.data, spelling.length);
    tenon_bytes_free(&spelling);
    return token;
}

static json_t *random_piece(uint64_t *seed)
{
    static const char sample[] = "{\"name\": \"the quick brown Fox\", \"list\": [10, -2.5e3, true, null]}\n\t\\n\\\" "
                                 "abababbaab café naïve 漢字かな Ωμέγα 😀🎉 \xED\x9F\xBF\xF4\x8F\xBF\xBF\xE0\xA0\x80"
                                 "\xE2\x80\xA8 </think> <|end|> andaverylongrunoflowercaselettersthatgoeson \xC0\x80"
                                 "\xED\xA0\x80\xF4\x90\x80\x80\xFF 0123456789 a-b_c.d@e Some More Plain Words Here Now";
    const uint32_t length = 2 + random_below(seed, 1 + random_below(seed, 1 + random_below(seed, 60)));
    return spell(sample + random_below(seed, (uint32_t)sizeof sample - length), length);
}

static void set_tokens(tenon_source *source)
{
    static const char *const specials[] = {"<|end|>", "<|start|>", "<think>", "</think>", "<|\"|>", "  ", "<b>"};
    json_t *tokens = json_array();
    json_t *types = json_array();
    uint64_t seed = 1;
    for (int id = 0; id < VOCABULARY_SIZE; id++) {
        if (id < STOP)
            json_array_append_new(tokens, spell(&(char){(char)id}, 1));
        else if (id <= LONG_RUN)
            json_array_append_new(tokens, json_string(id < LONG_RUN ? specials[id - STOP] : repeated("a", 600)));
        else
            json_array_append_new(tokens, random_piece(&seed));
        const int special_type = id <= CONTROL ? TENON_TOKEN_CONTROL : TENON_TOKEN_USER_DEFINED;
        json_array_append_new(types, json_integer(id >= STOP && id < BOLD ? special_type : TENON_TOKEN_NORMAL));
    }
    set_key(source, "tokenizer.ggml.tokens", tokens);
    set_key(source, "tokenizer.ggml.token_type", types);
    json_decref(tokens);
    json_decref(types);
}

const struct tokenizer *test_tokenizer(void)
{
    static tenon_source *source;
    static struct tokenizer *tokenizer;
    if (!source) {
        tenon_fault fault;
        source = make_source("{`ggml.model`: `gpt2`, `ggml.pre`: `gpt-2`, `ggml.merges`: [`a b`],"
                             "`ggml.eos_token_id`: 256}");
        set_tokens(source);
        assert_ok(tokenizer_create(source, NULL, &tokenizer, &fault), &fault);
    }
    return tokenizer;
}

const struct token_index *test_index(void)
{
    static struct token_index *index;
    tenon_fault fault;
    if (!index)
        assert_ok(token_index_create(test_tokenizer(), LOGIT_COUNT, &index, &fault), &fault);
    return index;
}

struct grammar *make_grammar(const char *gbnf)
{
    struct grammar *grammar = NULL;
    tenon_fault fault;
    cr_assert_eq(grammar_create(test_index(), gbnf, strlen(gbnf), "root", &grammar, &fault), TENON_OK, "%s in %.500s",
                 fault.cause, gbnf);
    return grammar;
}

void assert_grammar_refused(const char *gbnf, tenon_status code, const char *parts)
{
    struct grammar *grammar = NULL;
    tenon_fault fault;
    assert_refused(grammar_create(test_index(), gbnf, strlen(gbnf), "root", &grammar, &fault), &fault, code, parts);
    cr_assert_null(grammar);
}

bool allows(struct grammar *grammar, int32_t token)
{
    const uint64_t *bits = NULL;
    tenon_fault fault;
    if (grammar_allowed(grammar, &bits, &fault) != TENON_OK)
        cr_assert_fail("%s", fault.cause);
    return bits && (bits[token / 64] >> (token % 64) & 1);
}

void take(struct grammar *grammar, int32_t token)
{
    tenon_fault fault;
    if (grammar_accept(grammar, token, &fault) != TENON_OK)
        cr_assert_fail("%s", fault.cause);
}

bool take_text(struct grammar *grammar, const char *text)
{
    tenon_fault fault;
    for (; *text; text++) {
        const tenon_status status = grammar_accept(grammar, (unsigned char)*text, &fault);
        if (status == TENON_ERR_INVALID)
            return false;
        if (status != TENON_OK)
            cr_assert_fail("%s", fault.cause);
    }
    return true;
}

bool matches(const char *gbnf, const char *text)
{
    struct grammar *grammar = make_grammar(gbnf);
    const bool is_match = take_text(grammar, text) && grammar_may_end(grammar);
    grammar_free(grammar);
    return is_match;
}
