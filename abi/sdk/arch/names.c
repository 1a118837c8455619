#include "sdk/arch/names.h"

#include <stdio.h>
#include <string.h>

#include "sdk/arch/keys.h"
#include "sdk/bytes.h"
#include "sdk/usual_names.h"

#define MOST_CAPTURES 4

struct captures {
    const char *starts[MOST_CAPTURES];
    size_t lengths[MOST_CAPTURES];
    size_t count;
};

void tenon_copy_keys(tenon_source *source, const tenon_rename *rules, size_t rule_count)
{
    for (size_t i = 0; i < rule_count; i++)
        tenon_copy_key(source, rules[i].from, rules[i].to);
}

static bool matches(const char *pattern, const char *name, struct captures *captures)
{
    captures->count = 0;
    for (; *pattern; pattern++) {
        if (*pattern != '#' && *pattern != '*') {
            if (*pattern != *name++)
                return false;
            continue;
        }
        const size_t length = *pattern == '#' ? strspn(name, "0123456789") : strlen(name);
        if (length == 0 || captures->count == MOST_CAPTURES)
            return false;
        captures->starts[captures->count] = name;
        captures->lengths[captures->count++] = length;
        name += length;
    }
    return *name == '\0';
}

static void expand(const char *pattern, const struct captures *captures, tenon_bytes *name)
{
    for (size_t used = 0; *pattern; pattern++) {
        if ((*pattern == '#' || *pattern == '*') && used < captures->count) {
            tenon_bytes_append(name, captures->starts[used], captures->lengths[used]);
            used++;
        } else {
            tenon_bytes_append(name, pattern, 1);
        }
    }
}

static void rename_tensor(tenon_source *source, const char *from, const char *pattern, const struct captures *captures)
{
    const tenon_tensor *tensor = tenon_find_tensor(source, from);
    if (!tensor)
        return;
    tenon_bytes to = {0};
    expand(pattern, captures, &to);
    if (to.failed) {
        tenon_refuse_memory(source, "a tensor's name");
    } else if (tenon_find_tensor(source, to.data)) {
        tenon_refuse(source, TENON_ERR_DAMAGED, TENON_REMEDY_MODEL, "two tensors stand for %s; one of them is %s",
                     to.data, from);
    } else {
        tenon_tensor renamed = *tensor;
        renamed.size = sizeof renamed;
        renamed.name = to.data;
        source->api->define_tensor(source, &renamed);
        source->api->remove_tensor(source, from);
    }
    tenon_bytes_free(&to);
}

void tenon_rename_tensors(tenon_source *source, const tenon_rename *rules, size_t rule_count)
{
    /* New names join the end of the list, and must not be renamed again. */
    uint64_t count = 0;
    while (source->api->tensor_name(source, count))
        count++;

    for (uint64_t i = 0; i < count && !tenon_failed(source); i++) {
        const char *name = source->api->tensor_name(source, i);
        struct captures captures = {0};
        const tenon_rename *rule = rules;
        while (rule < rules + rule_count && !matches(rule->from, name, &captures))
            rule++;
        if (rule == rules + rule_count)
            continue;
        if (rule->to)
            rename_tensor(source, name, rule->to, &captures);
        else
            source->api->remove_tensor(source, name);
    }
}

tenon_name tenon_print_name(const char *format, ...)
{
    tenon_name name;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(name.text, sizeof name.text, format, arguments);
    va_end(arguments);
    return name;
}

tenon_name tenon_block_name(uint32_t block, const char *rest)
{
    return tenon_print_name(TENON_LAYER_PREFIX "%u.%s", block, rest);
}

const tenon_tensor *tenon_find_tensor(tenon_source *source, const char *name)
{
    return source->api->find_tensor(source, name);
}

const tenon_tensor *tenon_find_block_tensor(tenon_source *source, uint32_t block, const char *rest)
{
    return tenon_find_tensor(source, tenon_block_name(block, rest).text);
}
