/* Fine-tunes keep an architecture and change its markup, so the file has to tell which it is. */
#include "sdk/arch/keys.h"
#include "sdk/arch/markup/tags.h"
#include "sdk/arch/text.h"

static const tenon_reasoning_tags think = {.open = "<think>", .close = "</think>", .gap = "\n\n"};

static bool templates_mention(const tenon_source *source, const char *text)
{
    static const char *const keys[] = {TENON_KEY_CHAT_TEMPLATE, TENON_KEY_CHAT_TEMPLATE ".tool_use"};
    for (size_t i = 0; i < TENON_COUNT(keys); i++) {
        tenon_datum datum;
        if (source->api->get_key(source, keys[i], 0, &datum) && datum.kind == TENON_DATUM_TEXT &&
            tenon_slice_has((tenon_slice){datum.text, datum.text_len}, text))
            return true;
    }
    return false;
}

static const tenon_call_tags *choose_calls(const tenon_source *source, const tenon_call_tags *usual)
{
    if (templates_mention(source, "<tool_call>"))
        return templates_mention(source, "<parameter=") ? &tenon_xml_calls : &tenon_json_calls;
    if (templates_mention(source, "ipython"))
        return &tenon_bare_calls;
    return usual == &tenon_bare_calls && tenon_has_token(source, "<tool_call>") ? &tenon_json_calls : usual;
}

const tenon_tags *tenon_choose_tags(tenon_source *source, const tenon_call_tags *usual)
{
    tenon_tags *tags = source->api->allocate(source, sizeof *tags);
    if (!tags)
        return NULL;
    tags->calls = choose_calls(source, usual);
    const bool is_mentioned = templates_mention(source, think.open) || templates_mention(source, think.close);
    if (is_mentioned || tenon_has_token(source, think.open))
        tags->reasoning = &think;

    /* Models that never reason share their vocabulary with those that do. */
    tags->rarely_reasons = !is_mentioned && tenon_has_key(source, TENON_KEY_CHAT_TEMPLATE);
    return tags;
}
