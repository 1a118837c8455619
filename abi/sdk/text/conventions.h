/* What the names and spellings in a vocabulary's keys mean, so that a vocabulary works without a plugin. */
#ifndef TENON_SDK_TEXT_CONVENTIONS_H
#define TENON_SDK_TEXT_CONVENTIONS_H

#include <stdbool.h>
#include <stddef.h>

enum tenon_text_algorithm {
    TENON_SCORED_PIECES,  /* SentencePiece: characters, joined by the score of the result */
    TENON_BYTE_PAIRS,     /* byte-level BPE: bytes, joined by the rank of the pair */
    TENON_CHARACTER_PAIRS /* characters, joined by the rank of the pair, with byte fallback */
};

/* The algorithm that "tokenizer.ggml.model" and "tokenizer.ggml.pre" name; false if there is none. */
bool tenon_find_text_algorithm(const char *model, const char *pre, enum tenon_text_algorithm *algorithm);

/* The value of "tokenizer.ggml.model" for an algorithm. */
const char *tenon_text_algorithm_name(enum tenon_text_algorithm algorithm);

#define TENON_MOST_RULE_PASSES 4
#define TENON_MOST_RULE_NAMES 12

/* How byte-level BPE splits text into words. */
typedef struct tenon_split_rule {
    const char *names[TENON_MOST_RULE_NAMES + 1];     /* values of "tokenizer.ggml.pre", up to a NULL */
    const char *patterns[TENON_MOST_RULE_PASSES + 1]; /* up to a NULL */
    bool whole_words;                                 /* a word that is a token is not merged */
    bool adds_bos;                                    /* unless the file says */
} tenon_split_rule;

#define TENON_DEFAULT_SPLIT_RULE "default"

/* What the ByteLevel step of a tokenizer.json splits by. */
#define TENON_BYTE_LEVEL_PATTERN "'s|'t|'re|'ve|'m|'ll|'d| ?\\p{L}+| ?\\p{N}+| ?[^\\s\\p{L}\\p{N}]+|\\s+(?!\\S)|\\s+"

/* NULL past the last, or for an unknown name. */
const tenon_split_rule *tenon_split_rule_at(size_t index);
const tenon_split_rule *tenon_find_split_rule(const char *name);

/* A token that ends generation wherever it is spelled like this. */
typedef struct tenon_stop_spelling {
    const char *spelling;
    const char *only_beside;      /* NULL, or a token that the vocabulary must also have */
    const char *unless_beside[2]; /* NULL, or two tokens that together give it another meaning */
} tenon_stop_spelling;

/* NULL past the last. */
const tenon_stop_spelling *tenon_stop_spelling_at(size_t index);

/* Whether a special token of the model with this "general.name" swallows the white space after it. */
bool tenon_token_strips_right(const char *model_name, const char *spelling, size_t length);

#endif
