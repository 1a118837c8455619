/* Masks, against trying each token. */
#include <tenon/vocab.h>

#include "core/text/grammar/rig.h"
#include "sdk/utf8.h"
#include "support/random.h"

#define WALK_TOKENS 7

static struct grammar *replay(const char *gbnf, const int32_t *tokens, size_t count)
{
    struct grammar *grammar = make_grammar(gbnf);
    for (size_t i = 0; i < count; i++)
        take(grammar, tokens[i]);
    return grammar;
}

/* Compares the mask with what a grammar that never made one accepts, and draws an allowed token. */
static int32_t check_and_draw(struct grammar *grammar, const char *gbnf, const int32_t *tokens, size_t count,
                              uint64_t *seed)
{
    struct grammar *fresh = replay(gbnf, tokens, count);
    int32_t drawn = NO_TOKEN;
    uint32_t allowed = 0;
    for (int32_t id = 0; id < LOGIT_COUNT; id++) {
        tenon_fault fault;
        const bool is_accepted = grammar_accept(fresh, id, &fault) == TENON_OK;
        if (is_accepted != allows(grammar, id))
            cr_assert_fail("token %d after %zu in %s", id, count, gbnf);
        if (!is_accepted)
            continue;
        if (random_below(seed, ++allowed) == 0)
            drawn = id;
        grammar_free(fresh);
        fresh = replay(gbnf, tokens, count);
    }
    grammar_free(fresh);
    return drawn;
}

static void walk(const char *gbnf, uint64_t seed)
{
    struct grammar *grammar = make_grammar(gbnf);
    int32_t tokens[WALK_TOKENS] = {0};
    size_t count = 0;
    for (; count < WALK_TOKENS && (count == 0 || tokens[count - 1] != STOP); count++) {
        tokens[count] = check_and_draw(grammar, gbnf, tokens, count, &seed);
        take(grammar, tokens[count]);
    }
    tenon_bytes text = {0};
    tenon_fault fault;
    assert_ok(tokenizer_decode(test_tokenizer(), tokens, count, TENON_TEXT_CONTROL, &text, &fault), &fault);
    const size_t unfinished = grammar_may_end(grammar) ? 0 : tenon_utf8_unfinished_length(text.data, text.length);
    cr_assert_eq(tenon_utf8_valid_length(text.data, text.length) + unfinished, text.length);
    tenon_bytes_free(&text);
    grammar_free(grammar);
}

Test(mask, equals_trying_each_token)
{
    static const char *const grammars[] = {
        "root ::= ([^\"\\\\\\x00-\\x1F] | \"\\\\\" [n\"])* \"\\\"\"",
        "root ::= [^\"]{3,40} \"\\\", \"",
        "root ::= .{0,7}",
        "root ::= [^qe字]{0,45} [^a]{0,4}",
        "root ::= [^w]{20,50} & ([^a] | \"a\" [^b])*",
        "root ::= [a-z]{2,33} \" \" [a-zA-Z ]{0,9} [0-9]+",
        "root ::= [a-b]{0,700}",
        "root ::= (\"漢字\" | [α-ω] | \"😀\" | [\\uD7FF-\\uE000] | \"\\U0010FFFF\" | \" \")+",
        "root ::= ([^a] | \"a\" [^b])*",
        "root ::= !</think>{2,6} </think> [^<]* <b>",
        "root ::= (!<b> | \"é\") (!<b> | .) <|start|> <|end|>",
        "root ::= \"a\" root \"b\" | \"b\" root | [^ab]{0,3}",
    };
    for (size_t i = 0; i < TENON_COUNT(grammars); i++)
        walk(grammars[i], i);
}

Test(mask, a_character_starts_only_if_it_can_be_finished)
{
    struct grammar *grammar = make_grammar("root ::= [漢é]");
    for (int32_t byte = 0; byte < 256; byte++)
        cr_assert_eq(allows(grammar, byte), byte == 0xE6 || byte == 0xC3);
    take(grammar, 0xE6);
    for (int32_t byte = 0; byte < 256; byte++)
        cr_assert_eq(allows(grammar, byte), byte == 0xBC);
    grammar_free(grammar);
}

Test(mask, ids_beyond_the_logits_are_never_allowed)
{
    struct token_index *index = NULL;
    struct grammar *grammar = NULL;
    tenon_fault fault;
    assert_ok(token_index_create(test_tokenizer(), 'b', &index, &fault), &fault);
    assert_ok(grammar_create(index, "root ::= [a-z] \"b\"", 18, "root", &grammar, &fault), &fault);
    cr_assert(allows(grammar, 'a') && !allows(grammar, 'b'));
    assert_refused(grammar_accept(grammar, 'b', &fault), &fault, TENON_ERR_INVALID, "token 98");
    assert_refused(grammar_accept(grammar, -1, &fault), &fault, TENON_ERR_INVALID, "token -1");
    take(grammar, 'a');
    assert_refused(grammar_allowed(grammar, &(const uint64_t *){NULL}, &fault), &fault, TENON_ERR_INVALID, "no token");
    grammar_free(grammar);
    token_index_free(index);
}

Test(mask, the_index_finds_every_valid_text)
{
    cr_assert_eq(token_index_find(test_index(), "<think>", 7), THINK);
    cr_assert_eq(token_index_find(test_index(), "<think>x", 8), NO_TOKEN);
    cr_assert_eq(token_index_find(test_index(), "", 0), NO_TOKEN);
    for (int32_t id = FIRST_PIECE; id < VOCABULARY_SIZE; id++) {
        tenon_bytes texts = {0};
        tenon_fault fault;
        tokenizer_decode(test_tokenizer(), &id, 1, TENON_TEXT_CONTROL, &texts, &fault);
        const size_t length = texts.length;
        if (tenon_utf8_valid_length(texts.data, length) == length) {
            const int32_t found = token_index_find(test_index(), texts.data, length);
            assert_ok(tokenizer_decode(test_tokenizer(), &found, 1, TENON_TEXT_CONTROL, &texts, &fault), &fault);
            cr_assert(texts.length == 2 * length && memcmp(texts.data, texts.data + length, length) == 0);
        }
        tenon_bytes_free(&texts);
    }
}
