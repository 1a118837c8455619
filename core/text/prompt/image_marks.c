/* Putting the marks into messages, and taking them out of the prompt. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "sdk/checked.h"
#include "sdk/os/entropy.h"
#include "text/chat/parts.h"
#include "text/fields.h"
#include "text/prompt/images.h"
#include "text/prompt/messages.h"

#define NUMBER_DIGITS 6

bool is_image_part(const json_t *part)
{
    const json_t *type = json_object_get(part, "type");
    return is_json_text(type, "image") || is_json_text(type, "image_url") || is_json_text(type, "input_image");
}

static tenon_status find_marker(const struct tokenizer *tokenizer, const char *spelling, int32_t *id,
                                tenon_fault *fault)
{
    const struct encode_request encoding = {.text = spelling, .length = strlen(spelling), .match_control = true};
    tenon_bytes ids = {0};
    tenon_status status = tokenizer_encode(tokenizer, &encoding, &ids, fault);
    if (status == TENON_OK && ids.length != sizeof *id)
        status = tenon_fail(fault, TENON_ERR_UNSUPPORTED, "use a model that was trained with images",
                            "the vocabulary has no token %s, which images need", spelling);
    if (status == TENON_OK)
        memcpy(id, ids.data, sizeof *id);
    tenon_bytes_free(&ids);
    return status;
}

tenon_status image_marks_init(struct image_marks *marks, const struct prompt_images *images,
                              const struct tokenizer *tokenizer, tenon_fault *fault)
{
    marks->images = images;
    snprintf(marks->word, sizeof marks->word, "image%016" PRIx64 "n", tenon_entropy());
    for (int marker = 0; marker < MARKER_COUNT; marker++)
        TENON_TRY(find_marker(tokenizer, images->markers[marker], &marks->ids[marker], fault));
    return TENON_OK;
}

static json_t *text_part(const char *text, size_t length)
{
    return json_pack("{ss ss%}", "type", "text", "text", text, length);
}

static bool append_marked(const struct image_marks *marks, json_t *message, json_t *marked, size_t *count)
{
    const json_t *content = json_object_get(message, "content");
    if (!json_is_array(content))
        return json_array_append(marked, message) == 0;
    json_t *copy = json_object();
    if (json_array_append_new(marked, copy) != 0 || json_object_update(copy, message) != 0)
        return false;
    json_t *parts = json_array();
    bool ok = json_object_set_new(copy, "content", parts) == 0;
    for (size_t i = 0; ok && i < json_array_size(content); i++) {
        json_t *part = json_array_get(content, i);
        if (is_image_part(part)) {
            char mark[sizeof marks->word + 24];
            snprintf(mark, sizeof mark, "%s%0*zu", marks->word, NUMBER_DIGITS, (*count)++);
            ok = json_array_append_new(parts, text_part(mark, strlen(mark))) == 0;
        } else {
            ok = json_array_append(parts, part) == 0;
        }
    }
    return ok;
}

tenon_status images_mark(const struct image_marks *marks, json_t *messages, json_t *marked, tenon_fault *fault)
{
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(messages); i++) {
        if (!append_marked(marks, json_array_get(messages, i), marked, &count))
            return tenon_fail_memory(fault, "the messages");
    }
    if (count != marks->images->count)
        return tenon_fail(fault, TENON_ERR_INVALID, "give one image for each such part",
                          "the messages have %zu parts of type \"image\", but %u images came with them", count,
                          marks->images->count);
    return TENON_OK;
}

struct mark {
    struct span place;
    uint32_t image;
};

/* The first from byte `from` on. A template may have cut one short, which is then no mark. */
static bool find_mark(const struct image_marks *marks, const char *text, size_t length, size_t from, struct mark *mark)
{
    const size_t word_length = strlen(marks->word);
    const char *word = NULL;
    while (from < length && (word = memmem(text + from, length - from, marks->word, word_length))) {
        *mark = (struct mark){.place.start = (size_t)(word - text)};
        from = mark->place.start + word_length;
        mark->place.end = from + NUMBER_DIGITS;
        for (; from < tenon_min(mark->place.end, length) && text[from] >= '0' && text[from] <= '9'; from++)
            mark->image = 10 * mark->image + (uint32_t)(text[from] - '0');
        if (from == mark->place.end && mark->image < marks->images->count)
            return true;
    }
    return false;
}

static bool append_text_part(json_t *parts, const char *text, size_t start, size_t end)
{
    return start == end || json_array_append_new(parts, text_part(text + start, end - start)) == 0;
}

static bool append_in_parts(const struct image_marks *marks, json_t *message, json_t *list)
{
    const char *text = json_string_value(json_object_get(message, "content"));
    const size_t length = json_string_length(json_object_get(message, "content"));
    struct mark mark;
    if (!message_has_role(message, "user") || !find_mark(marks, text, length, 0, &mark))
        return json_array_append(list, message) == 0;

    json_t *copy = json_object();
    if (json_array_append_new(list, copy) != 0 || json_object_update(copy, message) != 0)
        return false;
    json_t *parts = json_array();
    bool ok = json_object_set_new(copy, "content", parts) == 0;
    size_t done = 0;
    for (; ok && find_mark(marks, text, length, done, &mark); done = mark.place.end) {
        ok = append_text_part(parts, text, done, mark.place.start) &&
             json_array_append_new(parts, json_pack("{ss}", "type", "image")) == 0 &&
             append_text_part(parts, text, mark.place.start, mark.place.end);
    }
    return ok && append_text_part(parts, text, done, length);
}

json_t *images_restore_parts(const struct image_marks *marks, json_t *messages)
{
    json_t *list = json_array();
    for (size_t i = 0; list && i < json_array_size(messages); i++) {
        if (!append_in_parts(marks, json_array_get(messages, i), list)) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

/* Appends the parts of `*spans` that lie in `piece`, as they are once it is moved to `to`. Pieces come in order. */
static void copy_spans(struct spans *spans, struct span piece, size_t to, tenon_bytes *copies)
{
    for (; spans->count > 0 && spans->list->start < piece.end; spans->list++, spans->count--) {
        const size_t start = tenon_max(spans->list->start, piece.start);
        const size_t end = tenon_min(spans->list->end, piece.end);
        if (start < end)
            tenon_bytes_append(copies, &(struct span){start - piece.start + to, end - piece.start + to},
                               sizeof(struct span));
        if (spans->list->end > piece.end)
            return;
    }
}

/* Whether the template's own text has a placeholder, between the request's last words and the end. */
static bool ends_with_image(const struct image_marks *marks, const struct prompt *prompt, size_t from)
{
    const struct spans literal = spans_in(&prompt->literal);
    const size_t start = tenon_max(from, literal.count > 0 ? literal.list[literal.count - 1].end : 0);
    const char *placeholder = marks->images->markers[MARKER_PLACEHOLDER];
    return memmem(tenon_bytes_string(&prompt->text) + start, prompt->text.length - start, placeholder,
                  strlen(placeholder)) != NULL;
}

tenon_status images_unmark(const struct image_marks *marks, struct prompt *prompt, tenon_bytes *order,
                           tenon_fault *fault)
{
    const char *text = tenon_bytes_string(&prompt->text);
    struct spans literal = spans_in(&prompt->literal);
    struct spans plain = spans_in(&prompt->plain);
    struct prompt clean = {0};
    struct mark mark = {0};
    for (bool found = true; found && !clean.text.failed && !clean.literal.failed;) {
        const size_t from = mark.place.end;
        const size_t to = clean.text.length;
        found = find_mark(marks, text, prompt->text.length, from, &mark);
        const struct span piece = {from, found ? mark.place.start : prompt->text.length};
        if (!tenon_bytes_append(&clean.text, text + piece.start, piece.end - piece.start))
            break;
        copy_spans(&literal, piece, to, &clean.literal);
        copy_spans(&plain, piece, to, &clean.plain);
        if (found && !ends_with_image(marks, &clean, to))
            tenon_bytes_append_string(&clean.text, marks->images->markers[MARKER_PLACEHOLDER]);
        if (found)
            tenon_bytes_append(order, &mark.image, sizeof mark.image);
    }
    prompt_free(prompt);
    *prompt = clean;
    const bool failed = clean.text.failed || clean.literal.failed || clean.plain.failed || order->failed;
    return failed ? tenon_fail_memory(fault, "a prompt") : TENON_OK;
}
