#include "files/capabilities.h"

#include <string.h>

#include "json/report.h"
#include "model/purpose.h"
#include "model/source.h"
#include "sdk/arch/keys.h"
#include "sdk/c_strings.h"
#include "sdk/text/keys.h"

static bool has_key_with(const tenon_source *source, const char *part)
{
    bool is_array = false;
    const char *key = NULL;
    for (uint64_t index = 0; (key = source_key_at(source, index, &is_array)); index++) {
        if (strstr(key, part))
            return true;
    }
    return false;
}

static bool has_tensor_with(const tenon_source *source, const char *start, const char *part)
{
    const char *name = NULL;
    for (uint64_t index = 0; (name = source->api->tensor_name(source, index)); index++) {
        if (tenon_starts_with(name, start) && strstr(name, part))
            return true;
    }
    return false;
}

static bool is_positive(const tenon_source *source, const char *key)
{
    tenon_datum datum;
    return tenon_get_key(source, key, 0, &datum) && datum.integer > 0;
}

json_t *list_capabilities(const tenon_source *source)
{
    const char *chat = TENON_KEY_CHAT_TEMPLATE;
    const bool is_model = strcmp(source_purpose(source), "model") == 0;
    const bool embeds = is_positive(source, ".pooling_type") || has_key_with(source, "pooling.pooling_mode");
    const struct {
        const char *name;
        bool holds;
    } capabilities[] = {
        {"completion", is_model && !embeds},
        {"embedding", is_model && embeds},
        {"chat", tenon_key_mentions(source, chat, "{")},
        {"tools",
         tenon_key_mentions(source, chat, "tools") || tenon_has_key(source, TENON_KEY_CHAT_TEMPLATE ".tool_use")},
        {"thinking", tenon_key_mentions(source, chat, "think") || tenon_key_mentions(source, chat, "reasoning")},
        {"vision", has_tensor_with(source, "v.", "") || has_tensor_with(source, "", "vision_") ||
                       has_tensor_with(source, "", "visual.")},
        {"audio", has_tensor_with(source, "a.", "") || has_tensor_with(source, "", "audio_")},
        {"draft", has_tensor_with(source, "mtp.", "") || has_tensor_with(source, "", ".nextn.")},
    };
    json_t *list = json_array();
    for (size_t i = 0; i < TENON_COUNT(capabilities); i++) {
        if (capabilities[i].holds)
            list = report_append(list, json_string(capabilities[i].name));
    }
    return list;
}
