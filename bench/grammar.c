/* Times grammars over whole replies, in CPU time of the thread. MODEL only lends its tokenizer. Each reply gets a new
 * grammar, as a request does, so nothing is cached before its first token. */
#include <stdio.h>
#include <stdlib.h>

#include "model/source.h"
#include "text/grammar/grammar.h"
#include "text/grammar/schema/schema.h"
#include "timing.h"

#define ROUNDS 5

/* In these texts ` stands for ". */
#define PROSE                                                                                                          \
    "The ferry left at dawn with 14 passengers, two bicycles and a crate of lemons. Nobody spoke until the island "    \
    "came "                                                                                                            \
    "into view; then a child asked whether the lighthouse was real, and the café opened early (as it does in June)."
#define TEXT(keywords) "{`properties`: {`text`: {`type`: `string`" keywords "}}, `required`: [`text`]}"
#define PERSON                                                                                                         \
    "{`properties`: {`name`: {`type`: `string`}, `age`: {`type`: `integer`, `minimum`: 0, `maximum`: 150},"            \
    "`role`: {`enum`: [`admin`, `guest`]}, `email`: {`format`: `email`}, `born`: {`format`: `date`},"                  \
    "`tags`: {`items`: {`type`: `string`, `maxLength`: 20}, `maxItems`: 5}, `score`: {`type`: `number`}}}"
#define PERSON_REPLY                                                                                                   \
    "{\n  `name`: `Test Person`,\n  `age`: 36,\n  `role`: `admin`,\n  `email`: `test.person@example.org`,\n"           \
    "  `born`: `1990-04-17`,\n  `tags`: [`early riser`, `sailing`, `chess`],\n  `score`: 0.875\n}"

static const struct trial {
    const char *name, *schema, *reply, *quote;
} trials[] = {
    {"a record of seven fields", PERSON, PERSON_REPLY, NULL},
    {"any JSON", "{}", PERSON_REPLY, NULL},
    {"a free string", TEXT(""), "{`text`: `" PROSE PROSE "`}", NULL},
    {"maxLength 10000", TEXT(", `maxLength`: 10000"), "{`text`: `" PROSE PROSE "`}", NULL},
    {"maxLength 224, nearly met", TEXT(", `maxLength`: 224"), "{`text`: `" PROSE "`}", NULL},
    {"pattern, maxLength 80", TEXT(", `maxLength`: 80, `pattern`: `^[A-Z][\\\\w ]*$`"),
     "{`text`: `The ferry left at dawn with 14 passengers and a crate of lemons`}", NULL},
    {"pattern of an odd class", TEXT(", `pattern`: `^[^qz]{1,300}$`"), "{`text`: `" PROSE "`}", NULL},
    {"at most 200 words", TEXT(", `pattern`: `^(\\\\S+\\\\s*){1,200}$`"), "{`text`: `" PROSE PROSE "`}", NULL},
    {"unanchored pattern", TEXT(", `pattern`: `June`"), "{`text`: `" PROSE "`}", NULL},
    {"a URI, maxLength 2083", TEXT(", `maxLength`: 2083, `format`: `uri`"),
     "{`text`: `https://example.org/ferries/timetable/summer?from=harbour&to=island`}", NULL},
    {"no escapes, maxLength 10000", TEXT(", `maxLength`: 10000"), "{text: <|`|>" PROSE PROSE "<|`|>}", "<|\"|>"},
};

/* In milliseconds. */
struct timing {
    double setup, mean, worst;
};

static tenon_bytes with_quotes(const char *text)
{
    tenon_bytes copy = {0};
    for (; *text; text++)
        tenon_bytes_append(&copy, *text == '`' ? "\"" : text, 1);
    return copy;
}

static struct timing time_reply(const struct token_index *index, const struct trial *trial, const json_t *schema,
                                const int32_t *tokens, size_t count)
{
    tenon_fault fault;
    tenon_bytes gbnf = {0};
    struct grammar *grammar = NULL;
    const struct value_syntax syntax = {.string_quote = trial->quote, .bare_keys = trial->quote};
    const double start = milliseconds();
    check(schema_to_gbnf(schema, &syntax, "root", "schema", &gbnf, &fault), &fault);
    check(grammar_create(index, gbnf.data, gbnf.length, "root", &grammar, &fault), &fault);
    struct timing timing = {.setup = milliseconds() - start};
    for (size_t i = 0; i < count; i++) {
        const double before = milliseconds();
        check(grammar_allowed(grammar, &(const uint64_t *){NULL}, &fault), &fault);
        check(grammar_accept(grammar, tokens[i], &fault), &fault);
        const double taken = milliseconds() - before;
        timing.mean += taken / (double)count;
        timing.worst = taken > timing.worst ? taken : timing.worst;
    }
    grammar_free(grammar);
    tenon_bytes_free(&gbnf);
    return timing;
}

static void run_trial(const struct tokenizer *tokenizer, const struct token_index *index, const struct trial *trial)
{
    tenon_fault fault;
    tenon_bytes source = with_quotes(trial->schema);
    tenon_bytes reply = with_quotes(trial->reply);
    tenon_bytes ids = {0};
    json_t *schema = json_loadb(source.data, source.length, 0, NULL);
    check(
        tokenizer_encode(tokenizer, &(struct encode_request){.text = reply.data, .length = reply.length}, &ids, &fault),
        &fault);
    const size_t count = ids.length / sizeof(int32_t);
    struct timing best = {0};
    for (int round = 0; round < ROUNDS; round++) {
        const struct timing timing = time_reply(index, trial, schema, (const int32_t *)ids.data, count);
        best = round == 0 || timing.mean < best.mean ? timing : best;
    }
    printf("| %s | %zu | %.2f | %.3f | %.2f |\n", trial->name, count, best.setup, best.mean, best.worst);
    json_decref(schema);
    tenon_bytes_free(&ids);
    tenon_bytes_free(&reply);
    tenon_bytes_free(&source);
}

int main(int argc, char **argv)
{
    if (argc != 2) {
        fprintf(stderr, "usage: %s MODEL\n", argv[0]);
        return 2;
    }
    tenon_source *source = NULL;
    struct tokenizer *tokenizer = NULL;
    struct token_index *index = NULL;
    tenon_fault fault;
    check(source_open(NULL, argv[1], &source, &fault), &fault);
    check(vocab_import(source, &fault), &fault);
    check(tokenizer_create(source, NULL, &tokenizer, &fault), &fault);
    const double start = milliseconds();
    check(token_index_create(tokenizer, tokenizer_size(tokenizer), &index, &fault), &fault);
    printf("The index of %u tokens takes %.0f ms.\n\n", tokenizer_size(tokenizer), milliseconds() - start);

    printf("| Schema | Tokens | Setup, ms | Mean token, ms | Worst token, ms |\n|---|---|---|---|---|\n");
    for (size_t i = 0; i < TENON_COUNT(trials); i++)
        run_trial(tokenizer, index, &trials[i]);
    token_index_free(index);
    tokenizer_free(tokenizer);
    source_close(source);
    return 0;
}
