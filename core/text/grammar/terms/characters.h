/* Characters as numbers: reading UTF-8 that may be cut anywhere. */
#ifndef TENON_CORE_TEXT_GRAMMAR_TERMS_CHARACTERS_H
#define TENON_CORE_TEXT_GRAMMAR_TERMS_CHARACTERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LAST_CHARACTER 0x10FFFFU
#define FIRST_SURROGATE 0xD800U
#define LAST_SURROGATE 0xDFFFU
#define MOST_MISSING_BYTES 3

/* Inclusive. */
struct range {
    uint32_t low, high;
};

/* A character, or the start of one. A zeroed one is ready for a first byte. */
struct character {
    uint32_t code;    /* the least that it can become */
    uint32_t missing; /* bytes */
};

static inline bool is_surrogate(uint32_t code)
{
    return code >= FIRST_SURROGATE && code <= LAST_SURROGATE;
}

/* What the character can become. */
struct range character_range(struct character character);

/* Adds a byte to an unfinished character, or else starts the next. False if that is not UTF-8. */
bool character_feed(struct character *character, unsigned char byte);

/* Reads the character at `*at`, which is before `length`, as far as the text goes. False if that is not UTF-8. */
bool character_read(const char *text, size_t length, size_t *at, struct character *character);

/* Reads exactly `count` hexadecimal digits at `*at`. */
bool character_read_hex(const char *text, size_t length, size_t *at, size_t count, uint32_t *code);

#endif
