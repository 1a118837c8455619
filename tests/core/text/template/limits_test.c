/* Hostile input ends in a fault. */
#include <pthread.h>

#include <criterion/criterion.h>

#include "core/text/template/rendering.h"
#include "support/texts.h"
#include "text/template/limits.h"

#define SMALL_STACK_BYTES ((size_t)512 << 10)
#define FOREVER(body) "{% for i in range(99999) %}{% for j in range(99999) %}" body "{% endfor %}{% endfor %}"
#define NAMESPACE "{% set ns = namespace(a='x', b=[1], c=[1]) %}"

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
