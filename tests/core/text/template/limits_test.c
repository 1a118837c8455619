/* Hostile input ends in a fault, and large input costs no more than its size. Cost is in steps, not time. */
#include <pthread.h>
#include <string.h>

#include <criterion/criterion.h>

#include "core/text/template/rendering.h"
#include "support/paths.h"
#include "text/template/limits.h"

#define SMALL_STACK_BYTES ((size_t)512 << 10)
#define MEBIBYTE (UINT64_C(1) << 20)
#define FOREVER(body) "{% for i in range(99999) %}{% for j in range(99999) %}" body "{% endfor %}{% endfor %}"
#define NAMESPACE "{% set ns = namespace(a='x', b=[1], c=[1]) %}"

/* Takes over `request`, and gives the prompt's length. */
static size_t render_within(const char *source, json_t *request, struct prompt_budget budget, const char *cause)
{
    const struct chat_template chat_template = template_from(source);
    struct prompt prompt = {0};
    tenon_fault fault = {0};
    const tenon_status status = prompt_render_within(&chat_template, request, budget, &prompt, &fault);
    cr_expect_eq(status, cause ? TENON_ERR_LIMIT : TENON_OK, "%.300s: %s", source, fault.cause);
    cr_expect(!cause || strstr(fault.cause, cause), "%.300s: %s", source, fault.cause);
    const size_t length = prompt.text.length;
    prompt_free(&prompt);
    json_decref(request);
    return length;
}

Test(limits, steps)
{
    static const char *const sources[] = {
        FOREVER(""),
        "{% set s = 'a' * 99999 %}" FOREVER("{% set t = s | upper %}"),
        "{% set s = 'a' * 99999 %}" FOREVER("{% set t = 'b' in s %}"),
        "{% macro m(n) %}{{ m(n - 1) ~ m(n - 1) if n }}{% endmacro %}{{ m(40) }}",
        NAMESPACE "{% for i in range(60) %}{% set ns.b = [ns.b, ns.b] %}{% set ns.c = [ns.c, ns.c] %}{% endfor %}"
                  "{{ ns.b == ns.c }}",
        NAMESPACE "{% for i in range(60) %}{% set ns.b = [ns.b, ns.b] %}{% endfor %}{{ ns.b | tojson }}",
    };
    const struct prompt_budget budget = {300000, TEMPLATE_MAX_MEMORY_BYTES};
    for (size_t i = 0; i < TENON_COUNT(sources); i++)
        render_within(sources[i], parse_json(NO_MESSAGES), budget, "more than 300000 steps");
    expect_fault("{% set s = 'a' * 99999 %}" FOREVER("{% set t = 'b' in s %}"), parse_json(NO_MESSAGES),
                 TENON_ERR_LIMIT, "more than 20000000 steps");
}

Test(limits, memory_and_sizes)
{
    render_within(NAMESPACE FOREVER("{% set ns.b = [ns.b] %}"), parse_json(NO_MESSAGES),
                  (struct prompt_budget){TEMPLATE_MAX_STEPS, MEBIBYTE}, "more than 1 MiB of memory");
    expect_fault("{{ [1] * 9223372036854775807 }}", parse_json(NO_MESSAGES), TENON_ERR_LIMIT, "512 MiB of memory");
    expect_fault("{% set s = 'a' * 2 ** 20 %}" FOREVER("{{ s }}"), parse_json(NO_MESSAGES), TENON_ERR_LIMIT,
                 "longer than 64 MiB");
    expect_fault("{{ range(-9223372036854775807, 9223372036854775807) }}", parse_json(NO_MESSAGES), TENON_ERR_LIMIT,
                 "the limit is 100000");
    expect_fault(nest("a", "a", "", TEMPLATE_MAX_SOURCE_BYTES), parse_json(NO_MESSAGES), TENON_ERR_LIMIT,
                 "has 1048577 bytes");
}

static json_t *request_with_arguments(const char *arguments)
{
    return json_pack("{s[{ss s[{ss}]}]}", "messages", "role", "assistant", "tool_calls", "arguments", arguments);
}

static void *nest_deeply(void *unused)
{
    const char *const sources[] = {
        format_text("{{ %s }}", nest("(", "1", ")", 5000)),
        format_text("{{ %s }}", nest("a(b=[{1:", "1", "}])", 5000)),
        format_text("{{ %s }}", nest("not ", "1", "", 5000)),
        format_text("{{ %s }}", nest("-", "1", "", 5000)),
        format_text("{{ %s }}", nest("1 if 0 else ", "1", "", 5000)),
        format_text("{{ %s }}", nest("", "1", "|abs", 5000)),
        format_text("{{ %s }}", nest("", "'a'", ".strip()[:]", 5000)),
        format_text("{%% set %s = 1 %%}", nest("(", "a", ",)", 5000)),
        nest("{% filter trim %}", "", "{% endfilter %}", 5000),
        "{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}",
        "{% macro m(a=m()) %}{% endmacro %}{{ m() }}",
        "{% macro m() %}{% for i in [1] if m() %}{% endfor %}{% endmacro %}{{ m() }}",
        "{% for i in [1] recursive %}{{ loop([1]) }}{% endfor %}",
        "{{ 'a' | map(*['map'] * 5000) | list }}",
        (NAMESPACE "{% set ns.a = ns %}{{ ns }}"),
        (NAMESPACE "{% for i in range(5000) %}{% set ns.b = {1: ns.b} %}{% endfor %}{{ ns.b | tojson }}"),
        (NAMESPACE "{% for i in range(5000) %}{% set ns.b, ns.c = [ns.b], [ns.c] %}{% endfor %}{{ ns.b < ns.c }}"),
    };
    for (size_t i = 0; i < TENON_COUNT(sources); i++)
        expect_fault(sources[i], parse_json(NO_MESSAGES), TENON_ERR_LIMIT, " deep");

    json_t *deep = json_array();
    for (int i = 0; i < 1000; i++)
        deep = json_pack("[o]", deep);
    expect_fault("", json_pack("{s[] s{so}}", "messages", "chat_template_kwargs", "a", deep), TENON_ERR_LIMIT,
                 "the request nests more than 128 deep");
    expect_fault("", request_with_arguments(nest("[", "", "]", 100000)), TENON_ERR_LIMIT, "more than 128 deep");
    return unused;
}

Test(limits, depth_fits_a_small_stack)
{
    pthread_attr_t attributes;
    pthread_t thread;
    cr_assert_eq(pthread_attr_init(&attributes), 0);
    cr_assert_eq(pthread_attr_setstacksize(&attributes, SMALL_STACK_BYTES), 0);
    cr_assert_eq(pthread_create(&thread, &attributes, nest_deeply, NULL), 0);
    cr_assert_eq(pthread_join(thread, NULL), 0);
    pthread_attr_destroy(&attributes);
}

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
