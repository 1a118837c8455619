/* The targets whose inputs are tokenizers and templates. */
#include "fuzz/harness.h"
#include "sdk/utf8.h"
#include "text/template/prompt.h"

#define MOST_IDS 4096

/* tokenizer.json, tokenizer_config.json, and a text. */
bool fuzz_tokenizer(struct input input)
{
    put_file("tokenizer.json", take_part(&input));
    put_file("tokenizer_config.json", take_part(&input));
    tenon_vocab *vocab = NULL;
    tenon_error *error = NULL;
    if (!succeeded(tenon_vocab_open(shared_runtime(), scratch_folder(), &vocab, &error), &error))
        return false;
    int32_t ids[MOST_IDS];
    uint64_t count = 0;
    tenon_text *text = NULL;
    const uint32_t flags = input.length % 2 ? TENON_TEXT_CONTROL | TENON_TEXT_ADD_BOS : 0;
    if (succeeded(tenon_tokenize(vocab, input.data, input.length, flags, ids, MOST_IDS, &count, &error), &error))
        require(tenon_detokenize(vocab, ids, count, TENON_TEXT_CONTROL, &text, NULL) == TENON_OK,
                "what was encoded can be decoded");
    tenon_text_free(text);
    tenon_vocab_free(vocab);
    return true;
}

static void require_within(const tenon_bytes *spans, size_t length)
{
    const struct span *list = (const struct span *)spans->data;
    for (size_t i = 0; i < spans->length / sizeof *list; i++)
        require(list[i].start <= list[i].end && list[i].end <= length, "the request's parts lie within the prompt");
}

/* A Jinja template, and a request. The small budget keeps runaway templates quick. */
bool fuzz_template(struct input input)
{
    const struct input source = take_part(&input);
    json_t *request = input.data ? json_loadb(input.data, input.length, JSON_ALLOW_NUL, NULL) : NULL;
    if (!json_is_object(request)) {
        json_decref(request);
        request = json_pack("{s:[{s:s, s:s}]}", "messages", "role", "user", "content", "hi");
    }
    const struct chat_template chat_template = {source.data, source.length, "<s>", "</s>"};
    const struct prompt_budget budget = {.steps = 50000, .memory_bytes = 4 << 20};
    struct prompt prompt = {0};
    tenon_fault fault = {0};
    const bool is_rendered = passed(prompt_render_within(&chat_template, request, budget, &prompt, &fault), &fault);
    require(tenon_utf8_valid_length(tenon_bytes_string(&prompt.text), prompt.text.length) == prompt.text.length,
            "a prompt is UTF-8");
    require_within(&prompt.literal, prompt.text.length);
    require_within(&prompt.plain, prompt.text.length);
    prompt_free(&prompt);
    json_decref(request);
    return is_rendered;
}
