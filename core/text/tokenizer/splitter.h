/* Splitting text into words with regular expressions. Each pass splits the words of the one before, and both its
 * matches and the text between them become words. */
#ifndef TENON_CORE_TEXT_TOKENIZER_SPLITTER_H
#define TENON_CORE_TEXT_TOKENIZER_SPLITTER_H

#include <stdbool.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "sdk/fault.h"

#define MOST_PASSES 16
#define MOST_PATTERN_BYTES 16384

struct split_pass {
    pcre2_code *code;
    bool is_native;  /* compiled to machine code */
    bool is_metered; /* not among the known patterns, so nothing says that it is linear */
};

/* A zeroed one has no passes, and leaves its text whole. */
struct splitter {
    pcre2_general_context *memory;
    struct split_pass passes[MOST_PASSES];
    size_t pass_count;
};

tenon_status splitter_add(struct splitter *splitter, const char *pattern, size_t length, const tenon_core *core,
                          tenon_fault *fault);
void splitter_free(struct splitter *splitter);

/* One thread's use of a splitter. Set the first four members and zero the rest. */
struct splitting {
    const struct splitter *splitter;
    void (*take_word)(void *receiver, const char *word, size_t length);
    void *receiver;
    tenon_fault *fault;

    pcre2_match_data *match;
    pcre2_match_context *limits;
    uint64_t steps_left;
    size_t last_position;
};

/* `text` must be valid UTF-8, unless there are no passes. No word is empty. */
tenon_status splitting_run(struct splitting *splitting, const char *text, size_t length);
void splitting_free(struct splitting *splitting);

#endif
