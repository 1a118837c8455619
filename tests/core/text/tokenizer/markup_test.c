/* Which added tokens count as markup, and that plain text never becomes one. */
#include "text/tokenizer/markup.h"

#include "core/text/tokenizer/trial.h"

Test(markup, is_told_from_ordinary_text_by_its_spelling)
{
    static const char *const markup[] = {"<think>", "</tool_call>", "<|\"|>", "<channel|>", "[TOOL_CALLS]", "◁think▷"};
    static const char *const ordinary[] = {"<table>", "</b>", "<h1>", "\n\n", "  ", "<", "<>", "[]", "covid"};
    for (size_t i = 0; i < TENON_COUNT(markup); i++)
        cr_expect(is_spelled_as_markup(markup[i], strlen(markup[i])), "%s", markup[i]);
    for (size_t i = 0; i < TENON_COUNT(ordinary); i++)
        cr_expect_not(is_spelled_as_markup(ordinary[i], strlen(ordinary[i])), "%s", ordinary[i]);
}

/* Token 5 is markup and token 6 is HTML. Merges could make either. */
Test(markup, is_not_reached_by_merges_or_normalising)
{
    static const char *const vocabularies[] = {
        "{`ggml.model`: `llama`, `ggml.add_space_prefix`: false}",
        "{`ggml.model`: `gpt2`, `ggml.pre`: `qwen2`, `ggml.merges`: [`< x`, `<x >`]}",
        "{`ggml.model`: `gpt2`, `ggml.pre`: `qwen2`, `ggml.merges`: [`< x`], `" TENON_KEY_NORMALIZED_IDS "`: [5, 6]}",
        "{`ggml.model`: `llama`, `ggml.add_space_prefix`: false, `" TENON_KEY_NORMALIZED_IDS "`: [5, 6]}",
    };
    for (size_t i = 0; i < TENON_COUNT(vocabularies); i++) {
        tenon_source *source = make_source(vocabularies[i]);
        set_keys(source, "{`ggml.tokens`: [`<`, `x`, `>`, `<x`, `b`, `<x>`, `<b>`],"
                         "`ggml.token_type`: [1, 1, 1, 1, 1, 4, 4]}");
        struct tokenizer *tokenizer = NULL;
        tenon_fault fault;
        assert_ok(tokenizer_create(source, NULL, &tokenizer, &fault), &fault);
        const struct encode_request request = {.text = "<x><x><b>", .length = 9, .plain = {&(struct span){3, 9}, 1}};
        tenon_bytes ids = {0};
        assert_ok(tokenizer_encode(tokenizer, &request, &ids, &fault), &fault);
        const int32_t expected[] = {5, 3, 2, 6};
        cr_expect(ids.length == sizeof expected && memcmp(ids.data, expected, sizeof expected) == 0, "vocabulary %zu",
                  i);
        tenon_bytes_free(&ids);
        tokenizer_free(tokenizer);
        source_close(source);
    }
}
