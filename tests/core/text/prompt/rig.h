/* Making prompts with the vocabularies of the test models. Results live until the test ends.
 * In JSON, ` stands for ". */
#ifndef TENON_TESTS_CORE_TEXT_PROMPT_RIG_H
#define TENON_TESTS_CORE_TEXT_PROMPT_RIG_H

#include <string.h>

#include <criterion/criterion.h>

#include "engine/vocab.h"
#include "loader/sources.h"
#include "support/paths.h"
#include "text/prompt/prompt.h"

#define SAYS(role, content) "{`role`: `" role "`, `content`: `" content "`}"
#define CALL(id, name, arguments)                                                                                      \
    "{`id`: `" id "`, `type`: `function`, `function`: {`name`: `" name "`, `arguments`: `" arguments "`}}"
#define RESULT(id, content) "{`role`: `tool`, `tool_call_id`: `" id "`, `content`: `" content "`}"

#define AMPLE_ROOM ((struct prompt_room){.context_length = 1 << 20, .max_tokens = UINT32_MAX, .logit_count = 100})

/* With `source` for its template; NULL keeps the file's, and "" leaves the plugin's. */
tenon_vocab *open_vocab(const char *family, const char *source);

struct made {
    tenon_status status;
    tenon_fault fault;
    const char *text;    /* with each special token in guillemets */
    const char *history; /* the same for `history_tokens` */
    uint32_t count;
    uint32_t cut_tokens;
    bool ends_with_user;
};

struct made make_within(const tenon_vocab *vocab, const char *request, struct prompt_room room);

/* The `text` for a request that must succeed, and the same without the guillemets. */
const char *marked_prompt(const tenon_vocab *vocab, const char *request);
const char *spelled_prompt(const tenon_vocab *vocab, const char *request);

void expect_same(const char *actual, const char *expected);

#endif
