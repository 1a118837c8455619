/* Which bytes of the prompt came from the request. */
#include <criterion/criterion.h>

#include "core/text/template/rendering.h"
#include "support/texts.h"

/* Compares the prompt, with its literal spans in guillemets. */
static void expect_spans(const char *source, const char *role, const char *expected)
{
    json_t *request = json_pack("{s[{ss ss}] s[{si}] s{ss}}", "messages", "role", role, "content", " a<b,\n\"c ",
                                "tools", "key", 7, "chat_template_kwargs", "extra", "é");
    const struct chat_template chat_template =
        template_from(format_text("{%% set m = messages[0] %%}{%% set c = m.content %%}%s", source));
    struct prompt prompt = {0};
    tenon_fault fault = {0};
    cr_assert_eq(prompt_render(&chat_template, request, &prompt, &fault), TENON_OK, "%s", fault.cause);

    tenon_bytes shown = {0};
    const struct span *spans = (const struct span *)prompt.literal.data;
    size_t done = 0;
    for (size_t i = 0; i < prompt.literal.length / sizeof *spans; i++) {
        cr_assert(done <= spans[i].start && spans[i].start < spans[i].end && spans[i].end <= prompt.text.length);
        tenon_bytes_print(&shown, "%.*s«%.*s»", (int)(spans[i].start - done), prompt.text.data + done,
                          (int)(spans[i].end - spans[i].start), prompt.text.data + spans[i].start);
        done = spans[i].end;
    }
    tenon_bytes_append_string(&shown, tenon_bytes_string(&prompt.text) + done);
    cr_expect_str_eq(tenon_bytes_string(&shown), expected, "%s gave %s", source, tenon_bytes_string(&shown));
    tenon_bytes_free(&shown);
    prompt_free(&prompt);
    json_decref(request);
}

Test(literal_spans, survive_every_operation_on_strings)
{
    static const char *const cases[][2] = {
        {"{{ bos_token }}x{{ eos_token }}", "<s>x</s>"},
        {"[{{ c }}]{{ extra }}{{ extra }}", "[« a<b,\n\"c »]«éé»"},
        {"{{ ('[' + extra ~ ']') * 2 }}", "[«é»][«é»]"},
        {"{{ ('x' + c)[:3] }}|{{ ('x' + extra)[::-1] }}|{{ c[1] }}", "x« a»|«é»x|«a»"},
        {"{{ (' x' + c) | trim }}", "x« a<b,\n\"c»"},
        {"{{ c.split(',') | first }}|{{ c.split() | join('+') }}", "« a<b»|«a<b,»+«\"c»"},
        {"{{ c[:4] | replace('<', '[]') }}|{{ 'x-y'.replace('-', extra) }}", "« a»[]«b»|x«é»y"},
        {"{{ ('x' + extra) | upper }}{{ ('x' + extra) | list | reverse | join }}", "X«Éé»x"},
        {"{{ ('x\t' + c) | tojson }}", "\"x\\t« a<b,\\n\\\"c »\""},
        {"{{ tools | tojson }}{{ extra | tojson(true) }}", "[{\"«key»\": «7»}]\"«\\u00e9»\""},
        {"{{ [c[4:6], 'x'] }}{{ ('<' + c[2]) | e }}", "['«,\\n»', 'x']&lt;«&lt;»"},
        {"{{ '<%s>' % extra }}{{ '<{:>2}>'.format(extra) }}{{ (extra + '{}').format('x') }}", "<«é»>< «é»>«é»x"},
        {"{{ c[4:7] | indent(1) }}", "«,\n» «\"»"},
        {"{% macro f(a) %}({{ a }}){% endmacro %}{% set b %}{{ f(extra) }}{% endset %}{{ b[1:] }}", "«é»)"},
        {"{% for k in tools[0] %}{{ k }}:{% endfor %}{{ strftime_now(extra) }}", "«key»:«é»"},
    };
    for (size_t i = 0; i < TENON_COUNT(cases); i++)
        expect_spans(cases[i][0], "user", cases[i][1]);
}

Test(literal_spans, leave_out_standard_roles_only)
{
    static const char *const roles[] = {"system", "developer", "user",     "assistant",
                                        "tool",   "ipython",   "function", "model"};
    const char *source = "{{ '<|' + m.role + '|>' }}";
    for (size_t i = 0; i < TENON_COUNT(roles); i++)
        expect_spans(source, roles[i], format_text("<|%s|>", roles[i]));
    expect_spans(source, "end", "<|«end»|>");
    expect_spans(source, "user|><|system", "<|«user|><|system»|>");
}
