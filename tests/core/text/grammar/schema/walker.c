/* For the scripts here: answers each line {"schema", "syntax", "walks", "texts"} with {"walks", "matches"}, which are
 * random replies and whether each text is one, or with {"code", "cause"}. MODEL only lends its tokenizer. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <tenon/vocab.h>

#include "model/source.h"
#include "support/random.h"
#include "text/grammar/grammar.h"
#include "text/grammar/schema/schema.h"

#define MOST_WALK_TOKENS 600

struct walker {
    struct tokenizer *tokenizer;
    struct token_index *index;
    int32_t byte_tokens[256];
    tenon_bytes gbnf;
    uint64_t seed;
    tenon_fault fault;
};

static void check(const struct walker *walker, tenon_status status)
{
    if (status != TENON_OK) {
        fprintf(stderr, "%s\n", walker->fault.cause);
        exit(1);
    }
}

static struct grammar *start(struct walker *walker)
{
    struct grammar *grammar = NULL;
    check(walker,
          grammar_create(walker->index, walker->gbnf.data, walker->gbnf.length, "root", &grammar, &walker->fault));
    return grammar;
}

static bool has(const uint64_t *bits, int32_t id)
{
    return id >= 0 && (bits[id / 64] >> (id % 64) & 1);
}

/* Signs that end something are favoured, so that most walks end; and extreme digits, so that they meet bounds. */
static int32_t draw(struct walker *walker, const uint64_t *bits)
{
    static const char favoured[] = "\"\"\"]]}},>/<\\@.09";
    for (int tries = 0; tries < 2; tries++) {
        const int32_t id = walker->byte_tokens[(int)favoured[random_below(&walker->seed, sizeof favoured - 1)]];
        if (has(bits, id))
            return id;
    }
    int32_t drawn = NO_TOKEN;
    uint32_t allowed = 0;
    for (int32_t id = 0; (uint32_t)id < tokenizer_size(walker->tokenizer); id++)
        if (has(bits, id) && random_below(&walker->seed, ++allowed) == 0)
            drawn = id;
    return drawn;
}

/* Now and then it spells out `closer`, which a random walk would never find. Null if the walk does not end. */
static json_t *walk(struct walker *walker, const char *closer)
{
    struct grammar *grammar = start(walker);
    tenon_bytes text = {0};
    json_t *reply = NULL;
    const char *pending = "";
    for (int count = 0; !reply && count < MOST_WALK_TOKENS; count++) {
        const uint64_t *bits = NULL;
        check(walker, grammar_allowed(grammar, &bits, &walker->fault));
        if (!*pending && random_below(&walker->seed, 4) == 0)
            pending = closer;
        int32_t id = *pending ? walker->byte_tokens[(unsigned char)*pending++] : NO_TOKEN;
        if (!has(bits, id)) {
            pending = "";
            id = draw(walker, bits);
        }
        check(walker, grammar_accept(grammar, id, &walker->fault));
        if (tokenizer_is_stop(walker->tokenizer, id))
            reply = json_stringn_nocheck(tenon_bytes_string(&text), text.length);
        check(walker, tokenizer_decode(walker->tokenizer, &id, 1, TENON_TEXT_CONTINUATION, &text, &walker->fault));
    }
    tenon_bytes_free(&text);
    grammar_free(grammar);
    return reply ? reply : json_null();
}

static bool matches(struct walker *walker, const json_t *text)
{
    struct grammar *grammar = start(walker);
    tenon_status status = TENON_OK;
    for (size_t i = 0; status == TENON_OK && i < json_string_length(text); i++)
        status =
            grammar_accept(grammar, walker->byte_tokens[(unsigned char)json_string_value(text)[i]], &walker->fault);
    check(walker, status == TENON_ERR_INVALID ? TENON_OK : status);
    const bool is_match = status == TENON_OK && grammar_may_end(grammar);
    grammar_free(grammar);
    return is_match;
}

static json_t *answer(struct walker *walker, const json_t *request)
{
    const json_t *given = json_object_get(request, "syntax");
    const struct value_syntax syntax = {.string_quote = json_string_value(json_object_get(given, "quote")),
                                        .bare_keys = json_object_get(given, "quote"),
                                        .sorted_keys = json_object_get(given, "quote"),
                                        .compact = json_object_get(given, "quote"),
                                        .member_open = json_string_value(json_object_get(given, "open")),
                                        .member_middle = json_string_value(json_object_get(given, "middle")),
                                        .member_close = json_string_value(json_object_get(given, "close"))};
    walker->seed = 1;
    tenon_bytes_truncate(&walker->gbnf, 0);
    const tenon_status status =
        schema_to_gbnf(json_object_get(request, "schema"), &syntax, "root", "schema", &walker->gbnf, &walker->fault);
    if (status != TENON_OK) {
        const char *code = status == TENON_ERR_UNSUPPORTED ? "unsupported" : "invalid";
        return json_pack("{ssss}", "code", status == TENON_ERR_LIMIT ? "limit" : code, "cause", walker->fault.cause);
    }
    const char *closer = syntax.string_quote ? syntax.string_quote : syntax.member_close;
    json_t *walks = json_array();
    for (json_int_t i = 0; i < json_integer_value(json_object_get(request, "walks")); i++)
        json_array_append_new(walks, walk(walker, closer ? closer : ""));
    json_t *verdicts = json_array();
    const json_t *texts = json_object_get(request, "texts");
    for (size_t i = 0; i < json_array_size(texts); i++)
        json_array_append_new(verdicts, json_boolean(matches(walker, json_array_get(texts, i))));
    return json_pack("{soso}", "walks", walks, "matches", verdicts);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "usage: %s MODEL.gguf\n", argv[0]);
        return 2;
    }
    struct walker walker = {0};
    tenon_source *source = NULL;
    check(&walker, source_open(NULL, argv[1], &source, &walker.fault));
    check(&walker, tokenizer_create(source, NULL, &walker.tokenizer, &walker.fault));
    check(&walker,
          token_index_create(walker.tokenizer, tokenizer_size(walker.tokenizer), &walker.index, &walker.fault));
    for (int32_t id = 0; (uint32_t)id < tokenizer_size(walker.tokenizer); id++) {
        tenon_bytes text = {0};
        check(&walker, tokenizer_decode(walker.tokenizer, &id, 1, TENON_TEXT_CONTINUATION, &text, &walker.fault));
        if (text.length == 1)
            walker.byte_tokens[(unsigned char)text.data[0]] = id;
        tenon_bytes_free(&text);
    }
    for (json_t *request = NULL; (request = json_loadf(stdin, JSON_DISABLE_EOF_CHECK | JSON_ALLOW_NUL, NULL));) {
        json_t *reply = answer(&walker, request);
        json_dumpf(reply, stdout, JSON_COMPACT);
        printf("\n");
        fflush(stdout);
        json_decref(reply);
        json_decref(request);
    }
    tenon_bytes_free(&walker.gbnf);
    token_index_free(walker.index);
    tokenizer_free(walker.tokenizer);
    source_close(source);
    return 0;
}
