/* Grammars over a made-up vocabulary: every byte, as its own id; the tokens below; then pieces of text that are cut
 * anywhere, also inside characters. */
#ifndef TENON_TESTS_CORE_TEXT_GRAMMAR_RIG_H
#define TENON_TESTS_CORE_TEXT_GRAMMAR_RIG_H

#include <string.h>

#include <criterion/criterion.h>

#include "loader/sources.h"
#include "support/paths.h"
#include "text/grammar/gbnf/gbnf.h"
#include "text/grammar/grammar.h"

enum {
    STOP = 256, /* <|end|> */
    CONTROL,    /* <|start|> */
    THINK,      /* <think>, user-defined like the next three */
    END_THINK,
    QUOTE,  /* <|"|> */
    SPACES, /* two */
    BOLD,   /* <b>, an ordinary token */
    LONG_RUN,
    FIRST_PIECE,
    VOCABULARY_SIZE = 3000,
    LOGIT_COUNT = 3100
};

/* They live until the test ends. */
const struct tokenizer *test_tokenizer(void);
const struct token_index *test_index(void);

struct grammar *make_grammar(const char *gbnf);
void assert_grammar_refused(const char *gbnf, tenon_status code, const char *parts);

bool allows(struct grammar *grammar, int32_t token);
void take(struct grammar *grammar, int32_t token);

/* Takes a token for each byte; false at the first that is not allowed. */
bool take_text(struct grammar *grammar, const char *text);

bool matches(const char *gbnf, const char *text);

#endif
