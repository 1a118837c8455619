#include "text/prompt/prompt.h"

#include <string.h>

#include "sdk/checked.h"
#include "text/chat/parts.h"
#include "text/fields.h"
#include "text/prompt/conversation.h"
#include "text/prompt/messages.h"

struct making {
    const struct tokenizer *tokenizer;
    const struct prompt_room *room;
    bool may_cut;
    size_t limit; /* what cutting aims for */
    size_t whole_count;
    struct conversation conversation;
    struct image_marks marks;
    tenon_bytes image_order; /* of uint32_t: the images that the latest text shows */
    struct chat_prompt *prompt;
    tenon_fault *fault;
};

static tenon_status read_ids(const json_t *list, uint32_t logit_count, tenon_bytes *ids, tenon_fault *fault)
{
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        const json_int_t value = json_is_integer(item) ? json_integer_value(item) : -1;
        if (value < 0 || value >= logit_count)
            return tenon_fail(fault, TENON_ERR_INVALID, TENON_REMEDY_REQUEST,
                              "prompt[%zu] must be a token id from 0 to %u", i, logit_count - 1);
        const int32_t id = (int32_t)value;
        if (!tenon_bytes_append(ids, &id, sizeof id))
            return tenon_fail_memory(fault, "a prompt");
    }
    return TENON_OK;
}

/* Keeps a leading BOS, and the end. */
static void cut_start(const struct making *making, tenon_bytes *bytes)
{
    int32_t *ids = (int32_t *)bytes->data;
    const size_t head = making->limit > 1 && ids[0] == tokenizer_bos(making->tokenizer) ? 1 : 0;
    const size_t tail = making->limit - head;
    memmove(ids + head, ids + id_count(bytes) - tail, tail * sizeof *ids);
    tenon_bytes_truncate(bytes, making->limit * sizeof *ids);
}

static tenon_status expand_images(struct making *making, tenon_bytes *ids)
{
    if (!making->room->images)
        return TENON_OK;
    struct chat_prompt *prompt = making->prompt;
    tenon_bytes *spans = ids == &prompt->id_bytes ? &prompt->image_spans : NULL;
    return images_expand(&making->marks, &making->image_order, ids, spans, making->fault);
}

static tenon_status expand_in_order(struct making *making, tenon_bytes *ids)
{
    for (uint32_t image = 0; making->room->images && image < making->room->images->count; image++) {
        if (!tenon_bytes_append(&making->image_order, &image, sizeof image))
            return tenon_fail_memory(making->fault, "a prompt");
    }
    return expand_images(making, ids);
}

static tenon_status make_from_raw(struct making *making, const json_t *raw)
{
    tenon_bytes *ids = &making->prompt->id_bytes;
    const struct encode_request encoding = {
        .text = json_string_value(raw), .length = json_string_length(raw), .match_control = true, .add_bos = true};
    if (json_is_string(raw))
        TENON_TRY(tokenizer_encode(making->tokenizer, &encoding, ids, making->fault));
    else if (json_is_array(raw))
        TENON_TRY(read_ids(raw, making->room->logit_count, ids, making->fault));
    else
        return tenon_fail(making->fault, TENON_ERR_INVALID, TENON_REMEDY_REQUEST,
                          "\"prompt\" must be a string or a list of token ids");
    TENON_TRY(expand_in_order(making, ids));
    making->whole_count = id_count(ids);
    if (making->may_cut && !making->room->images && making->whole_count > making->limit)
        cut_start(making, ids);
    making->prompt->history_tokens = UINT32_MAX;
    return TENON_OK;
}

/* Replaces `ids` with the chat from message `first` on. */
static tenon_status encode_chat(struct making *making, size_t first, bool adds_generation_prompt, tenon_bytes *ids)
{
    struct prompt prompt = {0};
    tenon_status status =
        conversation_render(&making->conversation, first, adds_generation_prompt, &prompt, making->fault);
    tenon_bytes_truncate(&making->image_order, 0);
    if (status == TENON_OK && making->room->images)
        status = images_unmark(&making->marks, &prompt, &making->image_order, making->fault);
    const struct encode_request encoding = {
        .text = tenon_bytes_string(&prompt.text),
        .length = prompt.text.length,
        .match_control = true,
        .add_bos = true,
        .omit_eos = true,
        .literal = spans_in(&prompt.literal),
        .plain = spans_in(&prompt.plain),
    };
    tenon_bytes_truncate(ids, 0);
    if (status == TENON_OK)
        status = tokenizer_encode(making->tokenizer, &encoding, ids, making->fault);
    prompt_free(&prompt);
    return status == TENON_OK ? expand_images(making, ids) : status;
}

static tenon_status check_images_shown(const struct making *making)
{
    const uint32_t *order = (const uint32_t *)making->image_order.data;
    bool shown[MOST_PROMPT_IMAGES] = {false};
    for (size_t i = 0; i < making->image_order.length / sizeof *order; i++)
        shown[order[i]] = true;
    for (uint32_t image = 0; making->room->images && image < making->room->images->count; image++) {
        if (!shown[image])
            return tenon_fail(making->fault, TENON_ERR_UNSUPPORTED, "put it in a user's message",
                              "the chat template does not show image %u, counted from 0", image);
    }
    return TENON_OK;
}

/* The message that starts the last `turns` turns, or 0 if the chat has no more than that. A user starts a turn. */
static size_t start_of_last_turns(const json_t *messages, size_t turns)
{
    size_t start = json_array_size(messages);
    while (start > 0 && turns > 0)
        turns -= message_has_role(json_array_get(messages, --start), "user");
    return start;
}

/* Keeps as many turns as the limit allows, and at least one. Their number is doubled and then bisected, so that no
 * trial is much longer than the context, however long the chat. */
static tenon_status drop_oldest_turns(struct making *making, size_t *first)
{
    const json_t *messages = making->conversation.messages;
    const bool adds_generation_prompt = making->conversation.adds_generation_prompt;
    tenon_bytes *ids = &making->prompt->id_bytes;
    size_t kept = 1;
    for (size_t too_many = SIZE_MAX; kept + 1 < too_many;) {
        const size_t turns = too_many == SIZE_MAX ? 2 * kept : kept + (too_many - kept) / 2;
        const size_t start = start_of_last_turns(messages, turns);
        if (start > 0)
            TENON_TRY(encode_chat(making, start, adds_generation_prompt, ids));
        if (start > 0 && id_count(ids) <= making->limit)
            kept = turns;
        else
            too_many = turns;
    }
    *first = start_of_last_turns(messages, kept);
    return encode_chat(making, *first, adds_generation_prompt, ids);
}

/* What the prompt shares with the chat alone. A template that can't render that leaves the count at its most. */
static tenon_status measure_history(struct making *making, size_t first)
{
    struct chat_prompt *prompt = making->prompt;
    prompt->history_tokens = UINT32_MAX;
    if (!making->conversation.adds_generation_prompt || id_count(&prompt->id_bytes) >= making->room->context_length)
        return TENON_OK;
    tenon_bytes history = {0};
    const tenon_status status = encode_chat(making, first, false, &history);
    const size_t most = tenon_min(id_count(&history), id_count(&prompt->id_bytes));
    uint32_t shared = 0;
    while (shared < most && ((int32_t *)history.data)[shared] == ((int32_t *)prompt->id_bytes.data)[shared])
        shared++;
    tenon_bytes_free(&history);
    if (status == TENON_OK)
        prompt->history_tokens = shared;
    return status == TENON_ERR_NO_MEMORY ? status : TENON_OK;
}

static tenon_status make_from_chat(struct making *making, const struct chat *chat, json_t *request)
{
    struct conversation *conversation = &making->conversation;
    struct chat_prompt *prompt = making->prompt;
    conversation->marks = making->room->images ? &making->marks : NULL;
    TENON_TRY(conversation_read(chat, request, conversation, making->fault));
    TENON_TRY(encode_chat(making, 0, conversation->adds_generation_prompt, &prompt->id_bytes));
    TENON_TRY(check_images_shown(making));
    making->whole_count = id_count(&prompt->id_bytes);
    size_t first = 0;
    if (making->may_cut && making->whole_count > making->limit)
        TENON_TRY(drop_oldest_turns(making, &first));

    size_t last = json_array_size(conversation->messages) - 1;
    while (last > 0 && message_has_role(json_array_get(conversation->messages, last), "system"))
        last--;
    prompt->ends_with_user = message_has_role(json_array_get(conversation->messages, last), "user");
    return measure_history(making, first);
}

static tenon_status check_count(const struct making *making, size_t count)
{
    const uint32_t length = making->room->context_length;
    if (count == 0)
        return tenon_fail(making->fault, TENON_ERR_INVALID, "give some text", "the prompt is empty");
    if (count < length)
        return TENON_OK;
    return tenon_fail(making->fault, TENON_ERR_LIMIT, "use a longer context (-c), or a shorter prompt",
                      "the prompt has %zu tokens%s, but the context holds %u, the reply included", count,
                      count < making->whole_count ? " without its earlier turns" : "", length);
}

tenon_status chat_prompt_make(const struct chat *chat, json_t *request, const struct prompt_room *room,
                              struct chat_prompt *prompt, tenon_fault *fault)
{
    const json_t *raw = field_of(request, "prompt");
    if (!raw == !field_of(request, "messages"))
        return tenon_fail(fault, TENON_ERR_INVALID, TENON_REMEDY_REQUEST,
                          "a request needs either \"messages\" or \"prompt\"");
    bool truncates = false;
    TENON_TRY(field_read_flag(request, "truncate", &truncates, fault));

    const size_t reply_room = tenon_max(tenon_min(room->max_tokens, room->context_length / 4), 1);
    struct making making = {
        .tokenizer = chat->tokenizer,
        .room = room,
        .may_cut = truncates && room->context_length > reply_room,
        .limit = room->context_length - reply_room,
        .prompt = prompt,
        .fault = fault,
    };
    if (room->images)
        TENON_TRY(image_marks_init(&making.marks, room->images, chat->tokenizer, fault));
    const tenon_status status = raw ? make_from_raw(&making, raw) : make_from_chat(&making, chat, request);
    conversation_free(&making.conversation);
    tenon_bytes_free(&making.image_order);
    TENON_TRY(status);

    const size_t count = id_count(&prompt->id_bytes);
    TENON_TRY(check_count(&making, count));
    prompt->ids = (const int32_t *)prompt->id_bytes.data;
    prompt->count = (uint32_t)count;
    prompt->history_tokens = (uint32_t)tenon_min(prompt->history_tokens, count - 1);
    prompt->cut_tokens = (uint32_t)(tenon_max(making.whole_count, count) - count);
    return TENON_OK;
}

const struct image_span *chat_prompt_next_image(const struct chat_prompt *prompt, uint32_t index)
{
    const struct image_span *spans = (const struct image_span *)prompt->image_spans.data;
    const size_t count = prompt->image_spans.length / sizeof *spans;
    size_t first = 0;
    for (size_t end = count; first < end;) {
        const size_t middle = first + (end - first) / 2;
        if (spans[middle].end <= index)
            first = middle + 1;
        else
            end = middle;
    }
    return first < count ? &spans[first] : NULL;
}

void chat_prompt_free(struct chat_prompt *prompt)
{
    tenon_bytes_free(&prompt->image_spans);
    tenon_bytes_free(&prompt->id_bytes);
}
