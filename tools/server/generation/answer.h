/* The one kind of answer behind every dialect, which writes its blocks as its clients expect them. */
#ifndef TENON_TOOLS_SERVER_GENERATION_ANSWER_H
#define TENON_TOOLS_SERVER_GENERATION_ANSWER_H

#include "server/generation/order.h"

enum block_kind { BLOCK_TEXT, BLOCK_REASONING, BLOCK_CALL };

/* A run of text or of reasoning, or one call with its arguments as the text. */
struct block {
    enum block_kind kind;
    struct buffer text;
    const char *id; /* random characters, for the dialect's prefix */
    const char *tool;
};

struct usage {
    json_int_t prompt_tokens;
    json_int_t cached_tokens;
    json_int_t generated_tokens;
    json_int_t reasoning_tokens;
    double prompt_seconds;
    double generated_seconds;
};

struct answer {
    struct exchange *exchange;
    const struct dialect *dialect;
    struct order order;
    const char *id; /* as a block's */
    json_t *model;  /* the name that was asked for */
    json_int_t created;
    double started; /* by clock_seconds() */
    double loading_seconds;

    /* Of the choice under way. */
    size_t choice;
    bool has_begun;
    struct block *blocks;
    size_t block_count;
    json_t *tokens; /* [{"id", "token", "bytes", "logprob", "top": [the same]}], since take_tokens() */
    json_t *ending; /* once it is done: {"finish": TENON_FINISH_*, "text": the stop string, "history"} */

    struct usage usage; /* of all choices */
    json_t *choices;    /* the dialect's own, as is the next */
    json_int_t counter;
};

/* Any but `finish` may be NULL. The others are only for streams; their block is the answer's last. */
struct dialect {
    void (*begin)(struct answer *answer);
    void (*open)(struct answer *answer, const struct block *block);
    void (*extend)(struct answer *answer, const struct block *block, struct text piece);
    void (*close)(struct answer *answer, const struct block *block);
    void (*idle)(struct answer *answer);   /* in place of a comment, which keeps a silent stream open */
    void (*fail)(struct answer *answer);   /* in place of the style's error */
    void (*finish)(struct answer *answer); /* after each choice */
};

json_int_t finish_of(const struct answer *answer);
bool was_cut_short(const struct answer *answer);
bool is_last_choice(const struct answer *answer);

/* These return new references. */
json_t *joined_text(const struct answer *answer, enum block_kind kind);
json_t *take_tokens(struct answer *answer);
json_t *arguments_of(const struct block *call);  /* parsed */
json_t *timings_of(const struct answer *answer); /* as llama-server's */

#endif
