/* Large input costs no more than its size. Cost is in steps, not time. */
#include <criterion/criterion.h>

#include "core/text/template/rendering.h"
#include "support/paths.h"
#include "text/template/limits.h"

Test(scale, long_chains_are_not_deep)
{
    cr_expect_str_eq(expect_text(format_text("{{ %s }}", nest("1 + ", "1", "", 5000)), parse_json(NO_MESSAGES)),
                     "5001");
    const char *branches = format_text("{%% if 0 %%}%s{%% endif %%}", nest("{% elif 0 %}", "{% else %}a", "", 5000));
    cr_expect_str_eq(expect_text(branches, parse_json(NO_MESSAGES)), "a");
    const char *arguments = nest("[", format_text("\"%s\"", repeated("[", 500)), "]", 100);
    cr_expect_str_eq(
        expect_text("{{ messages[0].tool_calls[0].arguments | tojson }}", request_with_arguments(arguments)),
        arguments);
}

static json_t *long_chat(size_t count, const char *content)
{
    json_t *messages = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(messages, json_pack("{ss ss}", "role", i % 2 ? "assistant" : "user", "content", content));
    return json_pack("{so}", "messages", messages);
}

Test(scale, accumulating_is_linear)
{
    const char *source = "{% set ns = namespace(text='', list=[]) %}{% for m in messages %}"
                         "{% set ns.text = ns.text + m.content ~ '.' %}{% set ns.list = ns.list + [m.role ~ '!'] %}"
                         "{% endfor %}{{ ns.text }}{{ ns.list | join }}";
    const struct prompt_budget budget = {4000 * UINT64_C(500), 16 * MEBIBYTE};
    cr_expect_eq(render_within(source, long_chat(4000, repeated("a", 199)), budget, NULL), 4000 * 200 + 2000 * 15);
}

Test(scale, garbage_is_collected_and_the_rest_is_kept)
{
    const char *source = "{% set ns = namespace(text='', chain=none, sum=0) %}{% for i in range(40) %}"
                         "{% for j in range(25) if j >= 0 %}{% set ns.text = 'x' * 50 + ns.text %}"
                         "{% set ns.chain = {'next': ns.chain, 'get': ('%d' % j).strip} %}"
                         "{{ '.' if loop.changed(j // 5 ~ '') }}{% endfor %}{% endfor %}"
                         "{% for i in range(1000) %}{% set ns.sum = ns.sum + ns.chain['get']() | int %}"
                         "{% set ns.chain = ns.chain.next %}{% endfor %}{{ ns.text.count('x') }} {{ ns.sum }}";
    render_within(source, parse_json(NO_MESSAGES), (struct prompt_budget){TEMPLATE_MAX_STEPS, 4 * MEBIBYTE}, NULL);
    cr_expect_str_eq(expect_text(source, parse_json(NO_MESSAGES)), nest(".", "50000 12000", "", 200));
}

Test(scale, indexing_a_string_or_a_large_dict_is_linear)
{
    const char *source = "{% set s = 'aé' * 5000 %}{% for i in range(s | length) %}{{ s[i] }}{% endfor %}"
                         "{% set d = dict(range(20000) | batch(2)) %}{% for k in d %}{{ d[k] - k }}{% endfor %}";
    const struct prompt_budget budget = {2000000, 16 * MEBIBYTE};
    cr_expect_eq(render_within(source, parse_json(NO_MESSAGES), budget, NULL), 15000 + 10000);
}

static void render_large_requests(const char *path)
{
    const char *source = read_whole_file(path, NULL);
    const struct prompt_budget budget = {TEMPLATE_MAX_STEPS, TEMPLATE_MAX_MEMORY_BYTES};
    cr_expect_gt(render_within(source, long_chat(2001, "Ten bytes."), budget, NULL), 20000);
    cr_expect_gt(render_within(source, long_chat(1, repeated("Ten bytes.", 1000000)), budget, NULL), 10000000);
}

Test(scale, large_requests)
{
    render_large_requests(suite_file("chats/tools.jinja"));
}

/* This one looks back over all earlier messages for each message. */
Test(scale, large_requests_in_a_published_template)
{
    render_large_requests(extra_fixture("public/templates/google-gemma-4-31B-it.jinja"));
}
