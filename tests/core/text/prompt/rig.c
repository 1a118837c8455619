#include "core/text/prompt/rig.h"

#include "host/models.h"
#include "sdk/text/keys.h"
#include "text/tokenizer/parts.h"

tenon_vocab *open_vocab(const char *family, const char *source)
{
    tenon_runtime *runtime = open_runtime(NULL);
    tenon_vocab *vocab = NULL;
    ASSERT_OK(tenon_vocab_open(runtime, family_file(family), &vocab, &error));
    tenon_runtime_free(runtime);
    if (source) {
        json_t *text = json_string(source);
        set_key(vocab->source, TENON_KEY_CHAT_TEMPLATE, text);
        json_decref(text);
    }
    return vocab;
}

static const char *spell(const struct tokenizer *tokenizer, const int32_t *ids, uint32_t count, bool marks)
{
    tenon_bytes text = {0};
    tenon_fault fault;
    for (uint32_t i = 0; i < count; i++) {
        const bool is_marked = marks && token_is_special(&tokenizer->vocabulary.tokens[ids[i]]);
        tenon_bytes_append_string(&text, is_marked ? "«" : "");
        assert_ok(tokenizer_decode(tokenizer, &ids[i], 1, TENON_TEXT_CONTROL | TENON_TEXT_CONTINUATION, &text, &fault),
                  &fault);
        tenon_bytes_append_string(&text, is_marked ? "»" : "");
    }
    return keep_and_free(&text);
}

static struct made make(const tenon_vocab *vocab, const char *request, struct prompt_room room, bool marks)
{
    json_t *json = parse_json(request);
    json_t *before = json_deep_copy(json);
    struct chat_prompt prompt = {0};
    struct made made = {0};
    made.status = chat_prompt_make(vocab->chat, json, &room, &prompt, &made.fault);
    cr_assert(json_equal(json, before), "the request was changed");
    if (made.status == TENON_OK) {
        cr_assert(prompt.history_tokens < prompt.count && prompt.count < room.context_length);
        made.text = spell(vocab->tokenizer, prompt.ids, prompt.count, marks);
        made.history = spell(vocab->tokenizer, prompt.ids, prompt.history_tokens, marks);
        made.count = prompt.count;
        made.cut_tokens = prompt.cut_tokens;
        made.ends_with_user = prompt.ends_with_user;
    }
    chat_prompt_free(&prompt);
    json_decref(before);
    json_decref(json);
    return made;
}

struct made make_within(const tenon_vocab *vocab, const char *request, struct prompt_room room)
{
    return make(vocab, request, room, true);
}

static const char *text_of(struct made made)
{
    assert_ok(made.status, &made.fault);
    return made.text;
}

const char *marked_prompt(const tenon_vocab *vocab, const char *request)
{
    return text_of(make(vocab, request, AMPLE_ROOM, true));
}

const char *spelled_prompt(const tenon_vocab *vocab, const char *request)
{
    return text_of(make(vocab, request, AMPLE_ROOM, false));
}

void expect_same(const char *actual, const char *expected)
{
    cr_expect(strcmp(actual, expected) == 0, "got\n%s\nbut expected\n%s", actual, expected);
}
