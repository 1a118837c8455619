#include "text/tokenizer/splitter.h"

#include <string.h>

#include "sdk/bytes.h"
#include "sdk/checked.h"
#include "sdk/os/memory.h"
#include "sdk/text/conventions.h"
#include "sdk/utf8.h"

/* What a metered pattern may spend, in items tried and bytes moved over. */
#define STEPS_PER_BYTE 256
#define STEPS_AT_FIRST 1000000

#define MOST_BACKTRACKING_KIB (256 * 1024)

#define PATTERN_REMEDY "correct the pattern, which is in PCRE2's syntax"

static void *allocate_for_pcre2(size_t bytes, void *unused)
{
    (void)unused;
    return tenon_reallocate(NULL, bytes, 1);
}

static void free_for_pcre2(void *memory, void *unused)
{
    (void)unused;
    tenon_free(memory);
}

static bool is_known_pattern(const char *pattern, size_t length)
{
    const tenon_split_rule *rule;
    for (size_t i = 0; (rule = tenon_split_rule_at(i)) != NULL; i++)
        for (const char *const *known = rule->patterns; *known; known++)
            if (strlen(*known) == length && memcmp(*known, pattern, length) == 0)
                return true;
    return false;
}

/* PCRE2's \s also takes U+180E, which Unicode and the tokenizers that trained the models do not. The property
 * that says it exactly came with release 10.40. */
static void append_with_unicode_spaces(tenon_bytes *to, const char *pattern, size_t length)
{
    const bool has_property = PCRE2_MAJOR * 100 + PCRE2_MINOR >= 1040;
    bool quoted = false;
    for (size_t at = 0; at < length; at++) {
        const int escaped = pattern[at] == '\\' && at + 1 < length ? (unsigned char)pattern[at + 1] : 0;
        if (escaped == 0 || (quoted && escaped != 'E')) {
            tenon_bytes_append(to, pattern + at, 1);
            continue;
        }
        quoted = escaped == 'Q';
        if (has_property && (escaped == 's' || escaped == 'S'))
            tenon_bytes_append_string(to, escaped == 's' ? "\\p{White_Space}" : "\\P{White_Space}");
        else
            tenon_bytes_append(to, pattern + at, 2);
        at++;
    }
}

static tenon_status compile(const struct splitter *splitter, struct split_pass *pass, const char *pattern,
                            size_t length, tenon_fault *fault)
{
    tenon_bytes exact = {0};
    append_with_unicode_spaces(&exact, pattern, length);
    pcre2_compile_context *context = pcre2_compile_context_create(splitter->memory);
    int error = PCRE2_ERROR_HEAP_FAILED;
    if (context && !exact.failed) {
        const uint32_t options = PCRE2_UTF | PCRE2_UCP | PCRE2_MULTILINE | PCRE2_NEVER_BACKSLASH_C |
                                 (pass->is_metered ? PCRE2_AUTO_CALLOUT : 0);
        PCRE2_SIZE offset = 0;
        pcre2_set_newline(context, PCRE2_NEWLINE_LF);
        pass->code =
            pcre2_compile((PCRE2_SPTR)tenon_bytes_string(&exact), exact.length, options, &error, &offset, context);
    }
    pcre2_compile_context_free(context);
    tenon_bytes_free(&exact);
    if (pass->code)
        return TENON_OK;
    if (error == PCRE2_ERROR_HEAP_FAILED)
        return tenon_fail_memory(fault, "a splitting pattern");

    PCRE2_UCHAR reason[256] = {0};
    pcre2_get_error_message(error, reason, sizeof reason);
    return tenon_fail(fault, TENON_ERR_UNSUPPORTED, PATTERN_REMEDY, "a splitting pattern does not compile (%s): %.*s",
                      (const char *)reason, (int)length, length > 0 ? pattern : "");
}

tenon_status splitter_add(struct splitter *splitter, const char *pattern, size_t length, const tenon_core *core,
                          tenon_fault *fault)
{
    if (splitter->pass_count == MOST_PASSES || length > MOST_PATTERN_BYTES)
        return tenon_fail(fault, TENON_ERR_LIMIT, "use fewer or shorter patterns",
                          "splitting pattern %zu has %zu bytes; the limit is %d patterns of %d bytes",
                          splitter->pass_count + 1, length, MOST_PASSES, MOST_PATTERN_BYTES);
    if (!splitter->memory)
        splitter->memory = pcre2_general_context_create(allocate_for_pcre2, free_for_pcre2, NULL);
    if (!splitter->memory)
        return tenon_fail_memory(fault, "a splitting pattern");

    struct split_pass *pass = &splitter->passes[splitter->pass_count];
    pass->is_metered = !is_known_pattern(pattern, length);
    TENON_TRY(compile(splitter, pass, pattern, length, fault));
    splitter->pass_count++;

    uint32_t back_references = 0;
    pcre2_pattern_info(pass->code, PCRE2_INFO_BACKREFMAX, &back_references);
    if (back_references > 0)
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, PATTERN_REMEDY,
                          "a splitting pattern has a back reference, whose cost has no bound: %.*s", (int)length,
                          pattern);

    size_t native_bytes = 0;
    if (pcre2_jit_compile(pass->code, PCRE2_JIT_COMPLETE) == 0)
        pcre2_pattern_info(pass->code, PCRE2_INFO_JITSIZE, &native_bytes);
    pass->is_native = native_bytes > 0;
    if (!pass->is_native)
        tenon_notice(core, "PCRE2 cannot compile splitting pattern %zu to machine code, so tokenizing will be slower",
                     splitter->pass_count);
    return TENON_OK;
}

void splitter_free(struct splitter *splitter)
{
    for (size_t i = 0; i < splitter->pass_count; i++)
        pcre2_code_free(splitter->passes[i].code);
    pcre2_general_context_free(splitter->memory);
}

/* Called before each item of a metered pattern. PCRE2's own limit would not do: it counts no scanning, and starts
 * afresh with each match. */
static int meter(pcre2_callout_block *block, void *data)
{
    struct splitting *splitting = data;
    const size_t position = block->current_position;
    const uint64_t steps =
        1 + tenon_max(position, splitting->last_position) - tenon_min(position, splitting->last_position);
    splitting->last_position = position;
    if (steps > splitting->steps_left)
        return PCRE2_ERROR_CALLOUT;
    splitting->steps_left -= steps;
    return 0;
}

static int search(struct splitting *splitting, const struct split_pass *pass, const char *text, size_t length,
                  size_t from)
{
    const PCRE2_SPTR subject = (PCRE2_SPTR)text;
    splitting->last_position = from;
    if (pass->is_native) {
        const int result = pcre2_jit_match(pass->code, subject, length, from, 0, splitting->match, splitting->limits);
        if (result != PCRE2_ERROR_JIT_STACKLIMIT)
            return result;
    }
    /* Without PCRE2_NO_UTF_CHECK, each call would read the rest of the text. */
    return pcre2_match(pass->code, subject, length, from, PCRE2_NO_UTF_CHECK | PCRE2_NO_JIT, splitting->match,
                       splitting->limits);
}

static tenon_status fail_search(const struct splitting *splitting, size_t pass, size_t length, int result)
{
    if (result == PCRE2_ERROR_NOMEMORY)
        return tenon_fail_memory(splitting->fault, "splitting text into words");
    return tenon_fail(splitting->fault, TENON_ERR_LIMIT, "tokenize the text in shorter parts, or correct the pattern",
                      "the model's splitting pattern %zu backtracks beyond the limit on a text of %zu bytes", pass + 1,
                      length);
}

static tenon_status split(struct splitting *splitting, size_t pass, const char *text, size_t length)
{
    if (length == 0)
        return TENON_OK;
    if (pass == splitting->splitter->pass_count) {
        splitting->take_word(splitting->receiver, text, length);
        return TENON_OK;
    }
    const PCRE2_SIZE *found = pcre2_get_ovector_pointer(splitting->match);
    size_t done = 0;
    for (size_t from = 0; from < length;) {
        const int result = search(splitting, &splitting->splitter->passes[pass], text, length, from);
        if (result == PCRE2_ERROR_NOMATCH)
            break;
        if (result < 0 || found[0] < from || found[1] < found[0])
            return fail_search(splitting, pass, length, result);
        const size_t start = found[0];
        const size_t end = found[1];
        TENON_TRY(split(splitting, pass + 1, text + done, start - done));
        TENON_TRY(split(splitting, pass + 1, text + start, end - start));
        done = from = end;
        if (start == end && end < length)
            from += tenon_utf8_length(text + end, length - end);
    }
    return split(splitting, pass + 1, text + done, length - done);
}

tenon_status splitting_run(struct splitting *splitting, const char *text, size_t length)
{
    const struct splitter *splitter = splitting->splitter;
    if (splitter->pass_count > 0 && !splitting->match) {
        splitting->match = pcre2_match_data_create(1, splitter->memory);
        splitting->limits = pcre2_match_context_create(splitter->memory);
        if (!splitting->match || !splitting->limits)
            return tenon_fail_memory(splitting->fault, "splitting text into words");
        pcre2_set_match_limit(splitting->limits, UINT32_MAX);
        pcre2_set_heap_limit(splitting->limits, MOST_BACKTRACKING_KIB);
        pcre2_set_callout(splitting->limits, meter, splitting);
        splitting->steps_left = STEPS_AT_FIRST;
    }
    splitting->steps_left += (uint64_t)length * splitter->pass_count * STEPS_PER_BYTE;
    return split(splitting, 0, text, length);
}

void splitting_free(struct splitting *splitting)
{
    pcre2_match_data_free(splitting->match);
    pcre2_match_context_free(splitting->limits);
}
