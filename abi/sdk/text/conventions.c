#include "sdk/text/conventions.h"

#include <string.h>

#include "sdk/fault.h"

static const char *const algorithm_names[] = {
    [TENON_SCORED_PIECES] = "llama",
    [TENON_BYTE_PAIRS] = "gpt2",
    [TENON_CHARACTER_PAIRS] = "gemma4",
};

/* The patterns are spelled as in the models' tokenizer.json, which is how an import recognises them. */
#define SUFFIX "(?i:'s|'t|'re|'ve|'m|'ll|'d)"
#define LEAD "[^\\r\\n\\p{L}\\p{N}]?"
#define UPPER "[\\p{Lu}\\p{Lt}\\p{Lm}\\p{Lo}\\p{M}]"
#define LOWER "[\\p{Ll}\\p{Lm}\\p{Lo}\\p{M}]"
#define SYMBOLS " ?[^\\s\\p{L}\\p{N}]+"
#define SPACE "\\s*[\\r\\n]+|\\s+(?!\\S)|\\s+"

#define WORDS_AND_DIGIT_TRIPLES SUFFIX "|" LEAD "\\p{L}+|\\p{N}{1,3}|" SYMBOLS "[\\r\\n]*|" SPACE
#define WORDS_AND_DIGITS SUFFIX "|" LEAD "\\p{L}+|\\p{N}|" SYMBOLS "[\\r\\n]*|" SPACE
#define MARKED_WORDS_AND_DIGITS SUFFIX "|" LEAD "[\\p{L}\\p{M}]+|\\p{N}| ?[^\\s\\p{L}\\p{M}\\p{N}]+[\\r\\n]*|" SPACE

#define LOWER_WORD LEAD UPPER "*" LOWER "+"
#define UPPER_WORD LEAD UPPER "+" LOWER "*"
#define CASED_WORDS_AND_DIGIT_TRIPLES                                                                                  \
    LOWER_WORD SUFFIX "?|" UPPER_WORD SUFFIX "?|\\p{N}{1,3}|" SYMBOLS "[\\r\\n/]*|" SPACE
#define CASED_WORDS_AND_DIGITS LOWER_WORD "|" UPPER_WORD "|\\p{N}|" SYMBOLS "[\\r\\n/]*|" SPACE

/* Each of these takes linear time on any text, and a rule of one pass leaves no text between its matches. */
static const tenon_split_rule split_rules[] = {
    {.names = {"llama-bpe", "llama3", "llama-v3", "falcon3", "pixtral"},
     .patterns = {WORDS_AND_DIGIT_TRIPLES},
     .whole_words = true,
     .adds_bos = true},
    {.names = {"dbrx", "smaug-bpe"}, .patterns = {WORDS_AND_DIGIT_TRIPLES}},
    {.names = {"qwen2", "deepseek-r1-qwen", "stablelm2", "megrez"}, .patterns = {WORDS_AND_DIGITS}},
    {.names = {"qwen35"}, .patterns = {MARKED_WORDS_AND_DIGITS}},
    {.names = {"gpt-4o", "llama4"}, .patterns = {CASED_WORDS_AND_DIGIT_TRIPLES}},
    {.names = {"tekken"}, .patterns = {CASED_WORDS_AND_DIGITS}, .whole_words = true, .adds_bos = true},
    {.names = {"gpt-2", "phi-2", "mpt", "olmo"}, .patterns = {TENON_BYTE_LEVEL_PATTERN}},
    {.names = {"smollm", "starcoder", "refact", "command-r", "codeshell", "exaone", "minerva-7b"},
     .patterns = {"\\p{N}", TENON_BYTE_LEVEL_PATTERN}},
    {.names = {TENON_DEFAULT_SPLIT_RULE},
     .patterns = {"[\\p{P}$+<=>^~|]+", TENON_BYTE_LEVEL_PATTERN, "\\p{N}+", "[0-9][0-9][0-9]"}},
};

static const tenon_stop_spelling stop_spellings[] = {
    {.spelling = "<|endoftext|>"},
    {.spelling = "<|end_of_text|>"},
    {.spelling = "<|eot_id|>"},
    {.spelling = "<|eom_id|>"},
    {.spelling = "<|im_end|>"},
    {.spelling = "<|return|>"},
    {.spelling = "<|call|>"},
    {.spelling = "<end_of_turn>"},
    {.spelling = "<EOT>"},

    /* It ends a turn in Phi-3, but only one message of a turn in the Harmony format. */
    {.spelling = "<|end|>", .unless_beside = {"<|return|>", "<|call|>"}},

    /* The separators of fill-in-the-middle. */
    {.spelling = "<|fim_pad|>"},
    {.spelling = "<|repo_name|>"},
    {.spelling = "<|file_sep|>"},

    /* Gemma 4, whose files mistype the last two. */
    {.spelling = "<turn|>"},
    {.spelling = "<eos>", .only_beside = "<turn|>"},
    {.spelling = "<|tool_response>", .only_beside = "<turn|>"},
};

bool tenon_find_text_algorithm(const char *model, const char *pre, enum tenon_text_algorithm *algorithm)
{
    /* Ollama's files name this algorithm as a splitting rule, and another one as the model. */
    if (strcmp(pre, algorithm_names[TENON_CHARACTER_PAIRS]) == 0)
        model = pre;
    for (size_t i = 0; i < TENON_COUNT(algorithm_names); i++) {
        if (strcmp(model, algorithm_names[i]) == 0) {
            *algorithm = (enum tenon_text_algorithm)i;
            return true;
        }
    }
    return false;
}

const char *tenon_text_algorithm_name(enum tenon_text_algorithm algorithm)
{
    return algorithm_names[algorithm];
}

const tenon_split_rule *tenon_split_rule_at(size_t index)
{
    return index < TENON_COUNT(split_rules) ? &split_rules[index] : NULL;
}

const tenon_split_rule *tenon_find_split_rule(const char *name)
{
    for (size_t i = 0; i < TENON_COUNT(split_rules); i++)
        for (const char *const *known = split_rules[i].names; *known; known++)
            if (strcmp(*known, name) == 0)
                return &split_rules[i];
    return NULL;
}

const tenon_stop_spelling *tenon_stop_spelling_at(size_t index)
{
    return index < TENON_COUNT(stop_spellings) ? &stop_spellings[index] : NULL;
}

static bool names_phi3(const char *name)
{
    for (; *name; name++) {
        const bool phi = (name[0] | 0x20) == 'p' && (name[1] | 0x20) == 'h' && (name[2] | 0x20) == 'i';
        if (phi && (name[3] == '3' || (name[3] == '-' && name[4] == '3')))
            return true;
    }
    return false;
}

/* Phi-3's tokenizer.json says so, and its GGUF files have only their name to tell it by. */
bool tenon_token_strips_right(const char *model_name, const char *spelling, size_t length)
{
    static const char *const exceptions[] = {"<unk>", "<s>", "<|endoftext|>"};
    for (size_t i = 0; i < TENON_COUNT(exceptions); i++)
        if (length == strlen(exceptions[i]) && memcmp(spelling, exceptions[i], length) == 0)
            return false;
    return names_phi3(model_name);
}
