/* What a tokenizer is made of, for the files of this folder. */
#ifndef TENON_CORE_TEXT_TOKENIZER_PARTS_H
#define TENON_CORE_TEXT_TOKENIZER_PARTS_H

#include "sdk/text/conventions.h"
#include "text/tokenizer/pairs.h"
#include "text/tokenizer/specials.h"
#include "text/tokenizer/splitter.h"

/* Which runs of text between special tokens get a space in front. */
enum space_prefix {
    PREFIX_NEVER,
    PREFIX_ALWAYS,
    PREFIX_MISSING, /* those that don't start with one */
    PREFIX_FIRST,   /* the one at the very start, if it doesn't start with one */
    PREFIX_CHOICES
};
extern const char *const space_prefix_names[PREFIX_CHOICES];

/* What becomes of text that no token can spell. */
enum unknown_text {
    UNKNOWN_DROPPED,
    UNKNOWN_EACH,  /* the unknown token for each character */
    UNKNOWN_FUSED, /* one unknown token for a run of them */
    UNKNOWN_CHOICES
};
extern const char *const unknown_text_names[UNKNOWN_CHOICES];

struct tokenizer {
    struct vocabulary vocabulary;
    bool adds_bos, adds_eos, nfc;
    struct specials raw_specials;        /* found in the text as it comes */
    struct specials normalized_specials; /* found in what is left, once that is normalised */

    /* A plugin's algorithm, if `custom.encode` is set. */
    tenon_tokenizer custom;
    const void *custom_state;

    /* Otherwise one of the core's. */
    enum tenon_text_algorithm algorithm;
    enum space_prefix space_prefix;
    enum unknown_text unknown_text;
    bool whole_words;
    struct splitter splitter;
    struct pairs pairs;
    int32_t byte_tokens[256];  /* or NO_TOKEN */
    int32_t ascii_tokens[128]; /* for the algorithms that start from characters; or NO_TOKEN */
};

static inline bool starts_from_characters(const struct tokenizer *tokenizer)
{
    return !tokenizer->custom.encode && tokenizer->algorithm != TENON_BYTE_PAIRS;
}

/* Whether spaces are marked by normalising, or later, after the normalised special tokens are cut out. These are
 * the places of a tokenizer.json's Replace and Metaspace. */
static inline bool normalizing_marks_spaces(const struct tokenizer *tokenizer)
{
    return starts_from_characters(tokenizer) &&
           (tokenizer->space_prefix == PREFIX_NEVER || tokenizer->space_prefix == PREFIX_ALWAYS);
}

/* Appends `text` as the tokenizer normalises it. */
void append_normal_form(const struct tokenizer *tokenizer, tenon_bytes *to, const char *text, size_t length);

#endif
