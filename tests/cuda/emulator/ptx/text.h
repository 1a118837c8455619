/* The words of PTX. */
#ifndef CUDA_EMU_PTX_TEXT_H
#define CUDA_EMU_PTX_TEXT_H

#include "trouble.h"

#include <stdbool.h>
#include <stdint.h>

struct word {
    const char *start;
    int length; /* an int, for "%.*s" */
};

struct reader {
    const char *text; /* the whole, which ends in a NUL */
    const char *at;
    struct trouble *trouble;
};

/* The next character that is neither space nor comment. */
char peek(struct reader *reader);
bool take(struct reader *reader, char sign);
void expect(struct reader *reader, char sign);

/* A name, a number, a directive, or an opcode with all its modifiers. */
struct word read_word(struct reader *reader);

/* An integer, or the bits of a hexadecimal float. A decimal float becomes one of `real_bits`. */
uint64_t read_number(struct reader *reader, unsigned real_bits);

void skip_line(struct reader *reader);

/* Goes past the brace that closes the next one. */
void skip_braces(struct reader *reader);

bool word_is(struct word word, const char *text);
bool same_words(struct word one, struct word other);

/* Cuts off and returns what comes before the first `separator`. */
struct word split_word(struct word *rest, char separator);

/* Writes "line 12: add.s32 %r1, %r2, 1". */
void quote_line(const char *text, const char *at, char *quote, size_t size);

_Noreturn void refuse_text(const struct reader *reader, const char *why);

#endif
