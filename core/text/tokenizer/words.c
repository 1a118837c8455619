#include "text/tokenizer/words.h"

#include <utf8proc.h>

#include "sdk/checked.h"
#include "sdk/utf8.h"
#include "text/tokenizer/merge.h"
#include "text/tokenizer/spelling.h"

static void emit(struct word_encoder *encoder, int32_t id)
{
    tenon_bytes_append(encoder->ids, &id, sizeof id);
    encoder->after_unknown = false;
}

static void emit_unknown(struct word_encoder *encoder)
{
    const struct tokenizer *tokenizer = encoder->tokenizer;
    if (tokenizer->unknown_text == UNKNOWN_EACH ||
        (tokenizer->unknown_text == UNKNOWN_FUSED && !encoder->after_unknown))
        emit(encoder, tokenizer->vocabulary.unknown);
    encoder->after_unknown = true;
}

static bool has_byte_tokens(const struct tokenizer *tokenizer, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++)
        if (tokenizer->byte_tokens[(unsigned char)text[i]] == NO_TOKEN)
            return false;
    return true;
}

/* A character that joined nothing and has no token of its own. */
static void emit_leftover(struct word_encoder *encoder, int32_t character)
{
    utf8proc_uint8_t bytes[4];
    const size_t length = (size_t)utf8proc_encode_char(character, bytes);
    if (!has_byte_tokens(encoder->tokenizer, (const char *)bytes, length)) {
        emit_unknown(encoder);
        return;
    }
    for (size_t i = 0; i < length; i++)
        emit(encoder, encoder->tokenizer->byte_tokens[bytes[i]]);
}

static void flush(struct word_encoder *encoder)
{
    const struct tokenizer *tokenizer = encoder->tokenizer;
    const int32_t token_count = (int32_t)tokenizer->vocabulary.size;
    int32_t *symbols = (int32_t *)encoder->symbols.data;
    const size_t count =
        merge_symbols(&tokenizer->pairs, symbols, encoder->symbols.length / sizeof *symbols, &encoder->scratch);
    for (size_t i = 0; i < count; i++) {
        if (symbols[i] < token_count)
            emit(encoder, symbols[i]);
        else
            emit_leftover(encoder, symbols[i] - token_count);
    }
    tenon_bytes_truncate(&encoder->symbols, 0);
}

/* Merges what came before wherever no token can span the gap. That keeps a text without words in short parts. */
static void add_symbol(struct word_encoder *encoder, int32_t symbol)
{
    const size_t count = encoder->symbols.length / sizeof symbol;
    if (count > 0 && !pairs_may_span(&encoder->tokenizer->pairs, ((int32_t *)encoder->symbols.data)[count - 1], symbol))
        flush(encoder);
    int32_t *added = tenon_bytes_extend(&encoder->symbols, sizeof symbol);
    if (added)
        *added = symbol;
}

/* As in the tokenizers library, the neighbours of dropped text may then join. */
static void add_bytes(struct word_encoder *encoder, const char *text, size_t length)
{
    const struct tokenizer *tokenizer = encoder->tokenizer;
    if (has_byte_tokens(tokenizer, text, length)) {
        for (size_t i = 0; i < length; i++)
            add_symbol(encoder, tokenizer->byte_tokens[(unsigned char)text[i]]);
    } else if (tokenizer->unknown_text != UNKNOWN_DROPPED) {
        flush(encoder);
        emit_unknown(encoder);
    }
}

static void add_characters(struct word_encoder *encoder, const char *word, size_t length)
{
    const struct tokenizer *tokenizer = encoder->tokenizer;
    for (size_t at = 0; at < length;) {
        const unsigned char lead = (unsigned char)word[at];
        const size_t size = lead < 0x80 ? 1 : tenon_utf8_length(word + at, length - at);
        const int32_t id =
            lead < 0x80 ? tokenizer->ascii_tokens[lead] : vocabulary_find(&tokenizer->vocabulary, word + at, size);
        if (id != NO_TOKEN)
            add_symbol(encoder, id);
        else if (size > 0 && tokenizer->algorithm == TENON_SCORED_PIECES)
            add_symbol(encoder, (int32_t)tokenizer->vocabulary.size + code_point(word + at, size));
        else
            add_bytes(encoder, word + at, tenon_max(size, 1));
        at += tenon_max(size, 1);
    }
}

static int32_t find_whole_word(const struct tokenizer *tokenizer, const char *word, size_t length)
{
    if (starts_from_characters(tokenizer))
        return vocabulary_find_text(&tokenizer->vocabulary, word, length);
    if (length > MOST_TOKEN_BYTES)
        return NO_TOKEN;
    char spelling[2 * MOST_TOKEN_BYTES];
    size_t spelled = 0;
    for (size_t i = 0; i < length; i++)
        spelled += spell_byte((unsigned char)word[i], spelling + spelled);

    /* A user-defined token is plain text, so the same spelling means other bytes. */
    const int32_t id = spelled > 0 ? vocabulary_find(&tokenizer->vocabulary, spelling, spelled) : NO_TOKEN;
    return id != NO_TOKEN && tokenizer->vocabulary.tokens[id].type == TENON_TOKEN_NORMAL ? id : NO_TOKEN;
}

void encode_word(void *receiver, const char *word, size_t length)
{
    struct word_encoder *encoder = receiver;
    const struct tokenizer *tokenizer = encoder->tokenizer;
    const int32_t whole = tokenizer->whole_words ? find_whole_word(tokenizer, word, length) : NO_TOKEN;
    if (whole != NO_TOKEN) {
        emit(encoder, whole);
        return;
    }
    encoder->after_unknown = false;
    if (starts_from_characters(tokenizer))
        add_characters(encoder, word, length);
    else
        for (size_t i = 0; i < length; i++)
            add_bytes(encoder, word + i, 1);
    flush(encoder);
    if (encoder->symbols.failed || encoder->scratch.failed)
        encoder->ids->failed = true;
}

void word_encoder_free(struct word_encoder *encoder)
{
    tenon_bytes_free(&encoder->symbols);
    tenon_bytes_free(&encoder->scratch);
}
