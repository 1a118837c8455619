/* The way of a text: cut out special tokens, normalise what is between them, cut out the special tokens that are
 * matched in normal form, split the rest into words, and merge each word. */
#include <string.h>

#include "sdk/checked.h"
#include "sdk/utf8.h"
#include "text/tokenizer/custom.h"
#include "text/tokenizer/nfc.h"
#include "text/tokenizer/spelling.h"
#include "text/tokenizer/words.h"

struct encoding {
    const struct tokenizer *tokenizer;
    bool match_control;
    tenon_bytes *ids;
    tenon_fault *fault;

    tenon_bytes normalized;
    tenon_bytes normalized_literal, normalized_plain; /* of struct span */
    tenon_bytes spaced;
    tenon_bytes repaired;
    struct splitting splitting;
    struct word_encoder words;
};

/* A text in which to look for special tokens. */
struct passage {
    const char *text;
    size_t length;
    struct spans literal, plain;
    bool is_first; /* nothing comes before it in the request */
};

typedef tenon_status gap_encoder(struct encoding *encoding, const struct passage *passage, struct span gap);

void append_normal_form(const struct tokenizer *tokenizer, tenon_bytes *to, const char *text, size_t length)
{
    if (!normalizing_marks_spaces(tokenizer)) {
        if (tokenizer->nfc)
            append_nfc(to, text, length);
        else
            tenon_bytes_append(to, text, length);
        return;
    }
    if (tokenizer->space_prefix == PREFIX_ALWAYS)
        tenon_bytes_append_string(to, SPACE_MARK);
    if (!tokenizer->nfc) {
        append_marking_spaces(to, text, length);
        return;
    }
    tenon_bytes composed = {0};
    append_nfc(&composed, text, length);
    append_marking_spaces(to, tenon_bytes_string(&composed), composed.length);
    to->failed = to->failed || composed.failed;
    tenon_bytes_free(&composed);
}

/* The index of the first span that ends after `position`, or their count. */
static size_t first_span_after(struct spans spans, size_t position)
{
    size_t low = 0;
    for (size_t high = spans.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (spans.list[middle].end <= position)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* How long a token at `position` may be without overlapping a span. */
static size_t room_before(struct spans spans, size_t position)
{
    const size_t next = first_span_after(spans, position);
    return next == spans.count ? SIZE_MAX : tenon_max(spans.list[next].start, position) - position;
}

static const struct special *find_special(const struct encoding *encoding, const struct specials *specials,
                                          const struct passage *passage, size_t at)
{
    if (!specials_may_start_with(specials, passage->text[at]))
        return NULL;
    const size_t room[SPECIAL_KINDS] = {
        [SPECIAL_TEXT] = SIZE_MAX,
        [SPECIAL_MARKUP] = room_before(passage->plain, at),
        [SPECIAL_CONTROL] = encoding->match_control ? room_before(passage->literal, at) : 0,
    };
    return specials_match(specials, passage->text + at, passage->length - at, room);
}

static tenon_status cut_specials(struct encoding *encoding, const struct specials *specials,
                                 const struct passage *passage, gap_encoder *encode_gap)
{
    const char *text = passage->text;
    struct span gap = {0, 0};
    for (size_t at = specials->list.length > 0 ? 0 : passage->length; at < passage->length;) {
        const struct special *special = find_special(encoding, specials, passage, at);
        if (!special) {
            at++;
            continue;
        }
        const unsigned roles = encoding->tokenizer->vocabulary.tokens[special->id].roles;
        gap.end = at - (roles & TOKEN_STRIPS_LEFT ? trailing_white_space(text + gap.start, at - gap.start) : 0);
        if (gap.start < gap.end)
            TENON_TRY(encode_gap(encoding, passage, gap));
        tenon_bytes_append(encoding->ids, &special->id, sizeof special->id);

        at += special->length;
        if (roles & TOKEN_STRIPS_RIGHT)
            at += leading_white_space(text + at, passage->length - at);
        gap.start = at;
    }
    gap.end = passage->length;
    return gap.start < gap.end ? encode_gap(encoding, passage, gap) : TENON_OK;
}

static bool needs_prefix(const struct tokenizer *tokenizer, const char *text, size_t length, bool is_first)
{
    const bool has_space =
        text[0] == ' ' || (starts_from_characters(tokenizer) && starts_with_space_mark(text, length));
    switch (tokenizer->space_prefix) {
    case PREFIX_ALWAYS:
        return true;
    case PREFIX_MISSING:
        return !has_space;
    case PREFIX_FIRST:
        return is_first && !has_space;
    default:
        return false;
    }
}

/* Patterns need valid UTF-8. Without them, invalid bytes go on to become byte tokens. */
static tenon_status encode_words(struct encoding *encoding, const char *text, size_t length)
{
    if (encoding->tokenizer->splitter.pass_count == 0 || tenon_utf8_valid_length(text, length) == length)
        return splitting_run(&encoding->splitting, text, length);
    tenon_bytes *repaired = &encoding->repaired;
    tenon_bytes_truncate(repaired, 0);
    append_repaired(repaired, text, length);
    if (repaired->failed)
        return tenon_fail_memory(encoding->fault, "the text to tokenize");
    return splitting_run(&encoding->splitting, repaired->data, repaired->length);
}

/* A gap_encoder for normalised text that holds no special token. */
static tenon_status encode_ordinary(struct encoding *encoding, const struct passage *passage, struct span gap)
{
    const struct tokenizer *tokenizer = encoding->tokenizer;
    const char *text = passage->text + gap.start;
    const size_t length = gap.end - gap.start;
    if (tokenizer->custom.encode)
        return custom_encode(tokenizer, text, length, encoding->ids, encoding->fault);

    const bool marks = starts_from_characters(tokenizer);
    const bool prefixed = needs_prefix(tokenizer, text, length, passage->is_first && gap.start == 0);
    if (normalizing_marks_spaces(tokenizer) || (!marks && !prefixed))
        return encode_words(encoding, text, length);

    tenon_bytes *spaced = &encoding->spaced;
    tenon_bytes_truncate(spaced, 0);
    if (prefixed)
        tenon_bytes_append_string(spaced, marks ? SPACE_MARK : " ");
    if (marks)
        append_marking_spaces(spaced, text, length);
    else
        tenon_bytes_append(spaced, text, length);
    if (spaced->failed)
        return tenon_fail_memory(encoding->fault, "the text to tokenize");
    return encode_words(encoding, spaced->data, spaced->length);
}

/* A place in a gap, and the same place in the gap's normal form. NFC aside, only marking spaces moves it. */
struct place {
    size_t raw;
    size_t normalized;
};

static size_t advance(struct place *place, const char *text, size_t raw, size_t space_bytes)
{
    for (; place->raw < raw; place->raw++)
        place->normalized += text[place->raw] == ' ' ? space_bytes : 1;
    return place->normalized;
}

/* The spans within `gap` of `text`, at their places in its normal form. `moved` holds the result. */
static struct spans move_spans(const struct tokenizer *tokenizer, const char *text, struct span gap, struct spans spans,
                               tenon_bytes *moved)
{
    const bool marks = normalizing_marks_spaces(tokenizer);
    const size_t space_bytes = marks ? SPACE_MARK_BYTES : 1;
    struct place place = {gap.start, marks && tokenizer->space_prefix == PREFIX_ALWAYS ? SPACE_MARK_BYTES : 0};

    tenon_bytes_truncate(moved, 0);
    for (size_t i = first_span_after(spans, gap.start); i < spans.count && spans.list[i].start < gap.end; i++) {
        struct span span;
        span.start = advance(&place, text, spans.list[i].start, space_bytes);
        span.end = advance(&place, text, tenon_min(spans.list[i].end, gap.end), space_bytes);
        tenon_bytes_append(moved, &span, sizeof span);
    }
    return spans_in(moved);
}

/* A gap_encoder for the request's own text. */
static tenon_status encode_raw(struct encoding *encoding, const struct passage *passage, struct span gap)
{
    const struct tokenizer *tokenizer = encoding->tokenizer;
    struct passage normal = {
        .text = passage->text + gap.start,
        .length = gap.end - gap.start,
        .is_first = gap.start == 0,
    };
    if (tokenizer->nfc || normalizing_marks_spaces(tokenizer)) {
        tenon_bytes_truncate(&encoding->normalized, 0);
        append_normal_form(tokenizer, &encoding->normalized, normal.text, normal.length);
        normal.text = encoding->normalized.data;
        normal.length = encoding->normalized.length;
    }
    if (tokenizer->normalized_specials.list.length > 0) {
        normal.literal = move_spans(tokenizer, passage->text, gap, passage->literal, &encoding->normalized_literal);
        normal.plain = move_spans(tokenizer, passage->text, gap, passage->plain, &encoding->normalized_plain);
    }
    if (encoding->normalized.failed || encoding->normalized_literal.failed || encoding->normalized_plain.failed)
        return tenon_fail_memory(encoding->fault, "the text to tokenize");
    return cut_specials(encoding, &tokenizer->normalized_specials, &normal, encode_ordinary);
}

/* `start` is where this text's ids begin, in bytes. */
static void add_bos(const struct tokenizer *tokenizer, tenon_bytes *ids, size_t start)
{
    const int32_t *bos = &tokenizer->vocabulary.bos;
    const size_t bytes = ids->length - start;
    const bool has_bos = bytes > 0 && memcmp(ids->data + start, bos, sizeof *bos) == 0;
    if (tokenizer->adds_bos && !has_bos && tenon_bytes_extend(ids, sizeof *bos)) {
        memmove(ids->data + start + sizeof *bos, ids->data + start, bytes);
        memcpy(ids->data + start, bos, sizeof *bos);
    }
}

tenon_status tokenizer_encode(const struct tokenizer *tokenizer, const struct encode_request *request, tenon_bytes *ids,
                              tenon_fault *fault)
{
    struct encoding encoding = {
        .tokenizer = tokenizer,
        .match_control = request->match_control,
        .ids = ids,
        .fault = fault,
        .splitting = {.splitter = &tokenizer->splitter,
                      .take_word = encode_word,
                      .receiver = &encoding.words,
                      .fault = fault},
        .words = {.tokenizer = tokenizer, .ids = ids},
    };
    const struct passage whole = {request->text, request->length, request->literal, request->plain, true};
    const size_t start = ids->length;

    tenon_status status = cut_specials(&encoding, &tokenizer->raw_specials, &whole, encode_raw);
    if (status == TENON_OK && request->add_bos)
        add_bos(tokenizer, ids, start);
    if (status == TENON_OK && request->add_bos && !request->omit_eos && tokenizer->adds_eos)
        tenon_bytes_append(ids, &tokenizer->vocabulary.eos, sizeof tokenizer->vocabulary.eos);
    if (status == TENON_OK && ids->failed)
        status = tenon_fail_memory(fault, "token ids");
    if (status != TENON_OK)
        tenon_bytes_truncate(ids, start);

    tenon_bytes_free(&encoding.normalized);
    tenon_bytes_free(&encoding.normalized_literal);
    tenon_bytes_free(&encoding.normalized_plain);
    tenon_bytes_free(&encoding.spaced);
    tenon_bytes_free(&encoding.repaired);
    splitting_free(&encoding.splitting);
    word_encoder_free(&encoding.words);
    return status;
}
