/* Finding special tokens in a text. Their spellings, once sorted, serve as a trie: those that share a prefix are
 * neighbours. */
#ifndef TENON_CORE_TEXT_TOKENIZER_SPECIALS_H
#define TENON_CORE_TEXT_TOKENIZER_SPECIALS_H

#include "sdk/arena.h"
#include "sdk/bytes.h"

/* This bounds the work per byte of a text. */
#define MOST_SPECIAL_BYTES 256

enum special_kind { SPECIAL_TEXT, SPECIAL_MARKUP, SPECIAL_CONTROL, SPECIAL_KINDS };

struct special {
    const unsigned char *text;
    uint32_t length;
    int32_t id;
    enum special_kind kind;
};

/* A zeroed one is empty and ready. */
struct specials {
    tenon_arena spellings;
    tenon_bytes list;     /* of struct special */
    uint32_t starts[257]; /* where in the list the spellings with each first byte begin */
};

/* Copies the spelling, of 1 to MOST_SPECIAL_BYTES bytes. False if memory is short. */
bool specials_add(struct specials *specials, const char *text, size_t length, int32_t id, enum special_kind kind);

/* Call it once, after the last specials_add(). */
void specials_sort(struct specials *specials);

void specials_free(struct specials *specials);

static inline bool specials_may_start_with(const struct specials *specials, char byte)
{
    return specials->starts[(unsigned char)byte] != specials->starts[(unsigned char)byte + 1];
}

/* The longest token that the text, which is not empty, starts with; or NULL. A token counts only if it is no
 * longer than the `room` for its kind. */
const struct special *specials_match(const struct specials *specials, const char *text, size_t length,
                                     const size_t room[SPECIAL_KINDS]);

#endif
