/* How vocabularies spell the bytes and spaces of a text. */
#ifndef TENON_CORE_TEXT_TOKENIZER_SPELLING_H
#define TENON_CORE_TEXT_TOKENIZER_SPELLING_H

#include "sdk/bytes.h"

/* U+2581, which stands for a space in the vocabularies that are made of characters. */
#define SPACE_MARK "\xE2\x96\x81"
#define SPACE_MARK_BYTES 3

#define NO_BYTE (-1)

/* The byte that "<0xNN>" stands for, or NO_BYTE for any other spelling. */
int spelled_byte(const char *spelling, size_t length);

/* Writes the character that stands for `byte` in a byte-level vocabulary, and returns its length: 1 or 2. */
size_t spell_byte(unsigned char byte, char *spelling);

/* Undoes spell_byte(). Characters that stand for no byte stay as they are. */
void append_unspelled(tenon_bytes *to, const char *spelling, size_t length);

bool starts_with_space_mark(const char *text, size_t length);
void append_marking_spaces(tenon_bytes *to, const char *text, size_t length);
void append_unmarking_spaces(tenon_bytes *to, const char *text, size_t length);

/* Appends `text` with U+FFFD for each byte that is no part of a character. */
void append_repaired(tenon_bytes *to, const char *text, size_t length);

/* The number of the valid character of `length` bytes at `text`. */
int32_t code_point(const char *text, size_t length);

/* How many bytes of Unicode's White_Space the text starts with, and ends with. */
size_t leading_white_space(const char *text, size_t length);
size_t trailing_white_space(const char *text, size_t length);

#endif
