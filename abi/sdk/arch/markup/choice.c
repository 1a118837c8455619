/* Fine-tunes keep an architecture and change its markup, so the file has to tell which it is. */
#include "sdk/arch/keys.h"
#include "sdk/arch/markup/tags.h"
#include "sdk/arch/text.h"

static const tenon_reasoning_tags think = {.open = "<think>", .close = "</think>", .gap = "\n\n"};

static bool has_own_template(const tenon_source *source)
{
    tenon_datum datum;
    return source->api->get_key(source, TENON_KEY_CHAT_TEMPLATE, 0, &datum) && datum.kind == TENON_DATUM_TEXT &&
           datum.text_len > 0;
}

static bool templates_mention(const tenon_source *source, const char *text)
{
    const char *key = has_own_template(source) ? TENON_KEY_CHAT_TEMPLATE : TENON_KEY_DEFAULT_TEMPLATE;
    return tenon_key_mentions(source, key, text) ||
           tenon_key_mentions(source, TENON_KEY_CHAT_TEMPLATE ".tool_use", text);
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

    /* A default template is ready for reasoning, so it says nothing about this model. */
    const bool is_mentioned =
        has_own_template(source) && (templates_mention(source, think.open) || templates_mention(source, think.close));
    if (is_mentioned || tenon_has_token(source, think.open))
        tags->reasoning = &think;

    /* Models that never reason share their vocabulary with those that do. */
    tags->rarely_reasons = !is_mentioned && has_own_template(source);
    return tags;
}
