#include "model/json_text.h"

#include <inttypes.h>
#include <string.h>

#include "model/json_nul.h"
#include "model/limits.h"
#include "sdk/bytes.h"

#define LARGEST_REAL "1.7976931348623157e308"
#define LARGEST_INTEGER "9223372036854775807"
#define ESCAPE_BYTES 6 /* a backslash, a u and four digits */

/* Walks a text and copies it with changes. Nothing is copied until there is one. */
struct mender {
    const char *text;
    size_t length;
    size_t at;
    size_t copied;
    uint64_t value_count; /* near enough: the commas and the opening brackets */
    bool has_nul;
    tenon_bytes mended;
};

static bool is_at(const struct mender *mender, const char *word)
{
    return mender->length - mender->at >= strlen(word) && memcmp(mender->text + mender->at, word, strlen(word)) == 0;
}

static bool is_one_of(const struct mender *mender, size_t at, const char *characters)
{
    return at < mender->length && mender->text[at] != '\0' && strchr(characters, mender->text[at]);
}

static void replace(struct mender *mender, size_t count, const char *replacement)
{
    tenon_bytes_append(&mender->mended, mender->text + mender->copied, mender->at - mender->copied);
    tenon_bytes_append_string(&mender->mended, replacement);
    mender->at += count;
    mender->copied = mender->at;
}

/* `second_digits` tells the high half of a pair from the low one. */
static bool is_surrogate(const struct mender *mender, size_t at, const char *second_digits)
{
    return at + ESCAPE_BYTES <= mender->length && mender->text[at] == '\\' && mender->text[at + 1] == 'u' &&
           is_one_of(mender, at + 2, "dD") && is_one_of(mender, at + 3, second_digits);
}

static void mend_escape(struct mender *mender)
{
    const bool is_nul = is_at(mender, "\\u0000");
    mender->has_nul |= is_nul;
    if (is_nul)
        replace(mender, ESCAPE_BYTES, DISGUISED_NUL);
    else if (!is_surrogate(mender, mender->at, "89abcdefABCDEF"))
        mender->at += 2;
    else if (is_surrogate(mender, mender->at, "89abAB") && is_surrogate(mender, mender->at + ESCAPE_BYTES, "cdefCDEF"))
        mender->at += 2 * ESCAPE_BYTES;
    else
        replace(mender, ESCAPE_BYTES, "\\ufffd");
}

static void mend_string(struct mender *mender)
{
    mender->at++;
    while (mender->at < mender->length && mender->text[mender->at] != '"') {
        if (mender->text[mender->at] == '\\')
            mend_escape(mender);
        else
            mender->at++;
    }
    mender->at++;
}

static void mend_number(struct mender *mender)
{
    const size_t start = mender->at;
    while (is_one_of(mender, mender->at, "0123456789"))
        mender->at++;
    const size_t digits = mender->at - start;
    const size_t most = strlen(LARGEST_INTEGER);
    const bool is_huge = digits > most || (digits == most && memcmp(mender->text + start, LARGEST_INTEGER, most) > 0);
    if (is_huge && !is_one_of(mender, mender->at, ".eE"))
        replace(mender, 0, ".0");
    while (is_one_of(mender, mender->at, "0123456789.eE+-"))
        mender->at++;
}

static void mend(struct mender *mender)
{
    while (mender->at < mender->length) {
        const char next = mender->text[mender->at];
        if (next == '"') {
            mend_string(mender);
        } else if (next >= '0' && next <= '9') {
            mend_number(mender);
        } else if (next == 'N' && is_at(mender, "NaN")) {
            replace(mender, strlen("NaN"), "null");
        } else if (next == 'I' && is_at(mender, "Infinity")) {
            replace(mender, strlen("Infinity"), LARGEST_REAL);
        } else {
            mender->value_count += next == ',' || next == '[' || next == '{';
            mender->at++;
        }
    }
    if (mender->copied > 0) {
        tenon_bytes_append(&mender->mended, mender->text + mender->copied, mender->length - mender->copied);
        mender->text = mender->mended.data;
        mender->length = mender->mended.length;
    }
}

static tenon_status parse(const char *path, const struct mender *mender, size_t flags, json_t **object,
                          tenon_fault *fault)
{
    if (mender->mended.failed)
        return tenon_fail_memory(fault, path);
    if (mender->value_count > MOST_JSON_VALUES)
        return tenon_fail(fault, TENON_ERR_LIMIT, "check that it is the right file",
                          "%s has about %" PRIu64 " JSON values, and the limit is %" PRIu64, path, mender->value_count,
                          MOST_JSON_VALUES);
    json_error_t error = {0};
    json_t *value = json_loadb(mender->text, mender->length, flags | JSON_DECODE_ANY, &error);
    if (json_is_object(value) || (value && (flags & JSON_DECODE_ANY))) {
        *object = mender->has_nul ? json_nul_reveal(value) : json_incref(value);
        json_decref(value);
        return *object ? TENON_OK : tenon_fail_memory(fault, path);
    }
    if (value) {
        json_decref(value);
        return tenon_fail(fault, TENON_ERR_DAMAGED, "download the file again", "%s is JSON, but not an object", path);
    }
    if (!error.text[0] || json_error_code(&error) == json_error_out_of_memory)
        return tenon_fail_memory(fault, path);
    const bool is_short = json_error_code(&error) == json_error_premature_end_of_input;
    return tenon_fail(fault, TENON_ERR_DAMAGED, "correct the file, or download it again",
                      "%s is %s (line %d, column %d: %s)", path, is_short ? "incomplete JSON" : "not valid JSON",
                      error.line, error.column, error.text);
}

tenon_status json_text_parse(const char *path, const char *text, size_t length, size_t flags, json_t **object,
                             tenon_fault *fault)
{
    *object = NULL;
    if (length > MOST_JSON_BYTES)
        return tenon_fail(fault, TENON_ERR_LIMIT, "check that it is the right file",
                          "%s has %zu bytes of JSON, and the limit is %" PRIu64, path, length, MOST_JSON_BYTES);
    struct mender mender = {.text = text, .length = length};
    mend(&mender);
    const tenon_status status = parse(path, &mender, flags, object, fault);
    tenon_bytes_free(&mender.mended);
    return status;
}
