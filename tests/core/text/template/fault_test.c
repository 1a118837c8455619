/* What is refused, how the fault reads, and where tenon is more lenient than jinja2. */
#include <string.h>
#include <time.h>

#include <criterion/criterion.h>

#include "core/text/template/rendering.h"
#include "support/texts.h"

Test(faults, name_the_line_and_the_cause)
{
    static const struct {
        const char *source;
        tenon_status code;
        const char *cause;
    } cases[] = {
        {"a\n{# b\n#}\n{{ raise_exception('Roles must alternate') }}", TENON_ERR_INVALID,
         "chat template, line 4: Roles must alternate"},
        {"{% macro m() %}\n{{ user.name }}{% endmacro %}\n{{ m() }}", TENON_ERR_INVALID, "line 2: 'user' is undefined"},
        {"\r\n{{ 'a'\n + none }}", TENON_ERR_INVALID, "line 3: '+' does not apply to str and None"},
        {"{{ 'a'.shout() }}", TENON_ERR_INVALID, "str has no method 'shout'"},
        {"{{ 'a' | replace('a') }}", TENON_ERR_INVALID, "replace() lacks its argument 'new'"},
        {"{% raw %}\n\n{% endraw %}{% for a in b %}\n{% endif %}", TENON_ERR_DAMAGED,
         "line 4: expected 'endfor', found 'endif'"},
        {"{% if a %}", TENON_ERR_DAMAGED, "expected 'endif', found the end of the template"},
        {"\n{{ a\n\nb", TENON_ERR_DAMAGED, "line 2: }} is missing"},
        {"a\n\xff", TENON_ERR_DAMAGED, "line 2: the text is not valid UTF-8"},
        {"{% include 'a' %}", TENON_ERR_UNSUPPORTED, "the tag 'include' is not supported"},
        {"{{ 'a' | urlize }}", TENON_ERR_UNSUPPORTED, "the filter 'urlize' is not supported"},
        {"{{ [1] | select('prime') | list }}", TENON_ERR_UNSUPPORTED, "the test 'prime' is not supported"},
        {"{{ lipsum() }}", TENON_ERR_UNSUPPORTED, "the function 'lipsum' is not supported"},
        {"{{ range(2) }}", TENON_ERR_UNSUPPORTED, "printing a range is not supported"},
        {"{{ messages.append(1) }}", TENON_ERR_UNSUPPORTED, "list.append() changes its object"},
        {"{% set ns = namespace() %}{% for i in [1] %}{% set ns.l = loop %}{% endfor %}{{ ns.l.index }}",
         TENON_ERR_UNSUPPORTED, "using a loop after the end of the block"},
        {"{{ 2 ** 63 }}", TENON_ERR_LIMIT, "does not fit in 64 bits"},
        {"{{ (-9223372036854775807 - 1) // -1 }}", TENON_ERR_LIMIT, "does not fit in 64 bits"},
    };
    for (size_t i = 0; i < TENON_COUNT(cases); i++)
        expect_fault(cases[i].source, parse_json(NO_MESSAGES), cases[i].code, cases[i].cause);
}

Test(faults, give_the_path_in_a_malformed_request)
{
    static const char *const cases[][2] = {
        {"[]", "the request must be an object, but is an array"},
        {"{}", "messages must be an array, but is missing"},
        {"{\"messages\": [{\"role\": \"user\"}, 1]}", "messages[1] must be an object, but is a number"},
        {"{\"messages\": [{\"content\": \"a\"}]}", "messages[0].role must be a string, but is missing"},
        {"{\"messages\": [{\"role\": \"user\", \"content\": 1}]}", "messages[0].content must be a string"},
        {"{\"messages\": [{\"role\": \"a\", \"tool_calls\": {}}]}", "messages[0].tool_calls must be an array"},
        {"{\"messages\": [{\"role\": \"a\", \"tool_calls\": [{}, null]}]}", "messages[0].tool_calls[1] must be"},
        {"{\"messages\": [], \"tools\": \"all\"}", "tools must be an array, but is a string"},
        {"{\"messages\": [], \"tools\": [1]}", "tools[0] must be an object"},
        {"{\"messages\": [], \"chat_template_kwargs\": []}", "chat_template_kwargs must be an object"},
        {"{\"messages\": [], \"chat_template_kwargs\": {\"messages\": 1}}", "chat_template_kwargs.messages"},
        {"{\"messages\": [], \"add_generation_prompt\": 0}", "add_generation_prompt must be true or false"},
        {"{\"messages\": [], \"reasoning_effort\": 3}", "reasoning_effort must be a string"},
    };
    for (size_t i = 0; i < TENON_COUNT(cases); i++)
        expect_fault("", parse_json(cases[i][0]), TENON_ERR_INVALID, cases[i][1]);
}

Test(requests, arguments_become_objects_unless_they_are_broken)
{
    static const char *const cases[][2] = {
        {"{\"a\": [1]}", "[{'a': [1]}]"}, {"", "[{}]"}, {"{\"a\": ", "['{\"a\": ']"}};
    for (size_t i = 0; i < TENON_COUNT(cases); i++) {
        json_t *request = json_pack("{s[{ss s[{s{ss}}]}]}", "messages", "role", "assistant", "tool_calls", "function",
                                    "arguments", cases[i][0]);
        json_t *before = json_deep_copy(request);
        cr_expect_str_eq(expect_text("{{ [messages[0].tool_calls[0].function.arguments] }}", json_incref(request)),
                         cases[i][1]);
        cr_expect(json_equal(request, before));
        json_decref(before);
        json_decref(request);
    }
}

Test(sources, may_be_empty_or_start_with_a_byte_order_mark)
{
    cr_expect_str_eq(expect_text("", parse_json(NO_MESSAGES)), "");
    cr_expect_str_eq(expect_text("\xEF\xBB\xBF  {% if true %}a{% endif %}", parse_json(NO_MESSAGES)), "a");
}

static const char *today(void)
{
    char text[64];
    struct tm fields;
    const time_t now = time(NULL);
    strftime(text, sizeof text, "%A %d %b %Y", localtime_r(&now, &fields));
    return format_text("%s", text);
}

Test(sources, can_ask_for_the_date)
{
    const char *before = today();
    const char *rendered = expect_text("{{ strftime_now('%A %d %b %Y') }}", parse_json(NO_MESSAGES));
    cr_expect(strcmp(rendered, before) == 0 || strcmp(rendered, today()) == 0, "%s", rendered);
}
