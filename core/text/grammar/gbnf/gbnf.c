#include "text/grammar/gbnf/gbnf.h"

#include "text/grammar/gbnf/parse.h"
#include "text/grammar/gbnf/print.h"
#include "text/grammar/terms/automaton.h"

void gbnf_append_literal(tenon_bytes *gbnf, const char *text, size_t length)
{
    tenon_bytes_append_string(gbnf, " \"");
    for (size_t i = 0; i < length; i++) {
        const unsigned char byte = (unsigned char)text[i];
        if (byte < ' ' || byte == '"' || byte == '\\')
            tenon_bytes_print(gbnf, "\\x%02X", byte);
        else
            tenon_bytes_append(gbnf, &byte, 1);
    }
    tenon_bytes_append_string(gbnf, "\"");
}

void gbnf_append_markup(tenon_bytes *gbnf, const struct token_index *index, const char *text, size_t length)
{
    if (length == 0)
        gbnf_append_literal(gbnf, text, 0);
    for (size_t at = 0; at < length;) {
        const struct markup_piece piece = token_index_read_markup(index, text + at, length - at);
        if (piece.text_length > 0)
            gbnf_append_literal(gbnf, text + at, piece.text_length);
        if (piece.token != NO_TOKEN)
            tenon_bytes_print(gbnf, " <[%d]>", piece.token);
        at += piece.length;
    }
}

tenon_status gbnf_define_text_without(tenon_bytes *gbnf, const char *name, const char *const *stops, size_t count,
                                      tenon_fault *fault)
{
    struct terms terms;
    if (terms_open(&terms, fault) == TENON_OK) {
        for (size_t i = 0; i < count; i++)
            if (stops[i][0] != '\0')
                terms_push(&terms, term_string(&terms, stops[i]));
        const term_id language = language_without(&terms, terms_pop_choice(&terms, 0));
        terms_print(&terms, language_write(&terms, language, ANY_LENGTH, NULL), name, gbnf);
    }
    terms_free(&terms);
    return terms.status;
}

/* Puts "name--" before each of the names at `offsets`. */
static void append_renamed(tenon_bytes *gbnf, const char *name, const char *source, size_t length,
                           const tenon_bytes *offsets)
{
    size_t copied = 0;
    tenon_bytes_print(gbnf, "%s ::= %s--root\n", name, name);
    for (size_t i = 0; i < offsets->length / sizeof copied; i++) {
        const size_t offset = ((const size_t *)offsets->data)[i];
        tenon_bytes_append(gbnf, source + copied, offset - copied);
        tenon_bytes_print(gbnf, "%s--", name);
        copied = offset;
    }
    tenon_bytes_append(gbnf, source + copied, length - copied);
    tenon_bytes_append_string(gbnf, "\n");
}

tenon_status gbnf_define_embedded(tenon_bytes *gbnf, const char *name, const struct token_index *index,
                                  const char *source, size_t length, tenon_fault *fault)
{
    struct terms terms;
    tenon_bytes offsets = {0};
    if (terms_open(&terms, fault) == TENON_OK)
        gbnf_parse(&terms, index, source, length, "root", &offsets);
    if (terms.status == TENON_OK)
        append_renamed(gbnf, name, source, length, &offsets);
    if (gbnf->failed)
        terms_fail_memory(&terms);
    tenon_bytes_free(&offsets);
    terms_free(&terms);
    return terms.status;
}
