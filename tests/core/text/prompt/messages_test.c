/* Messages as clients send them, and templates that take less. */
#include "core/text/prompt/rig.h"
#include "support/allocations.h"

#define EACH(body) "{% for m in messages %}" body "{% endfor %}"
#define TURN "{{ m.role + ':' + m.content }};"
#define REFUSE_IF(condition) "{% if " condition " %}{{ raise_exception('no') }}{% endif %}"
#define FIRST_CALL "{{ m.tool_calls[0].function.name if m.tool_calls }}{{ m.name }}"

// clang-format off
#define LATE_SYSTEM \
    "{`messages`: [" SAYS("system", "s") "," SAYS("user", "a") "," SAYS("developer", "t") "," SAYS("user", "b") "]}"
#define TWO_CALLS \
    "{`role`: `assistant`, `content`: `c`, `tool_calls`: [" CALL("1", "f", "") "," CALL("2", "g", "") "]}," \
    RESULT("2", "y") "," RESULT("1", "x")

static const char chat_to_cut_and_mend[] = "{`truncate`: true, `messages`: ["
    SAYS("user", "a") "," TWO_CALLS "," SAYS("user", "b") "," SAYS("system", "s") ","
    "{`role`: `user`, `content`: [{`type`: `text`, `text`: `c`}]}]}";
// clang-format on

static void expect_prompt(const char *source, const char *request, const char *expected)
{
    tenon_vocab *vocab = open_vocab("qwen3", source);
    expect_same(spelled_prompt(vocab, request), expected);
    tenon_vocab_free(vocab);
}

Test(messages, content_becomes_a_string_and_empty_members_go)
{
    expect_prompt(EACH(TURN "{{ m | length }} ") "{{ tools }}",
                  "{`tools`: [], `messages`: [{`role`: `developer`, `content`: [{`type`: `text`, `text`: `a `},"
                  "{`type`: `text`, `text`: `b`}]}, {`role`: `assistant`, `content`: null, `tool_calls`: [],"
                  "`refusal`: null}, {`role`: `user`}, {`role`: `tool`, `content`: [{`type`: `text`, `text`: `c`}]}]}",
                  "system:a b;2 assistant:;2 user:;2 tool:c;2 None");
    expect_prompt(EACH("{{ m.content }}"),
                  "{`messages`: [{`role`: `tool`, `content`: [1]}, {`role`: `tool`, `content`: {`a`: 2}}]}",
                  "[1]{'a': 2}");
}

Test(messages, reasoning_has_all_its_names)
{
    expect_prompt(
        EACH("{{ m.reasoning_content }}{{ m.reasoning }}{{ m.thinking }};"),
        "{`messages`: [{`role`: `assistant`, `reasoning_content`: `a`}, {`role`: `assistant`, `thinking`: `b`},"
        "{`role`: `assistant`, `reasoning`: `c`, `content`: `x`, `tool_calls`: [{}]}]}",
        "aaa;bbb;cc;");
}

Test(messages, a_system_message_moves_only_where_the_template_would_lose_it)
{
    const char *merged = "system:s\n\nt;user:a;user:b;";
    expect_prompt(EACH(TURN), LATE_SYSTEM, "system:s;user:a;system:t;user:b;");
    expect_prompt(EACH(REFUSE_IF("m.role == 'system' and not loop.first") TURN), LATE_SYSTEM, merged);
    expect_prompt(EACH("{% if m.role != 'system' or loop.first %}" TURN "{% endif %}"), LATE_SYSTEM, merged);
    expect_prompt(EACH(REFUSE_IF("m.role == 'system'") TURN), LATE_SYSTEM, "user:s\n\nt\n\na;user:b;");
}

Test(messages, calls_are_separated_only_where_the_template_takes_one)
{
    const char *request = "{`messages`: [" TWO_CALLS "]}";
    const char *separated = "fassistant:c;ftool:x;gassistant:;gtool:y;";
    expect_prompt(EACH("{{ m.tool_calls | map(attribute='function.name') | join }}{{ m.name }}" TURN), request,
                  "fgassistant:c;gtool:y;ftool:x;");
    expect_prompt(EACH(FIRST_CALL TURN), request, separated);
    expect_prompt(EACH(REFUSE_IF("m.tool_calls | length > 1") FIRST_CALL TURN), request, separated);
}

Test(messages, tools_get_a_description_only_where_the_template_needs_one)
{
    const char *request = "{`tools`: [{`function`: {`name`: `f`}}], `messages`: [" SAYS("user", "a") "]}";
    expect_prompt("{{ tools[0].function }}" EACH(TURN), request, "{'name': 'f'}user:a;");
    expect_prompt("{{ tools[0].function.name + tools[0].function.description }}" EACH(TURN), request, "fuser:a;");
    expect_same(heard_notices(), "");
    expect_prompt(EACH(TURN), request, "user:a;");
    assert_mentions(heard_notices(), "no place for tools");
}

Test(messages, a_role_that_the_template_would_skip_is_refused)
{
    const char *request = "{`messages`: [" SAYS("user", "a") "," SAYS("narrator", "b") "]}";
    expect_prompt(EACH(TURN), request, "user:a;narrator:b;");
    tenon_vocab *vocab = open_vocab("qwen3", EACH("{{ m.content if m.role == 'user' }}"));
    const struct made made = make_within(vocab, request, AMPLE_ROOM);
    assert_refused(made.status, &made.fault, TENON_ERR_INVALID, "messages[1].role is \"narrator\"");
    tenon_vocab_free(vocab);
}

Test(messages, a_bad_request_is_refused_with_its_path)
{
    static const char *const cases[][2] = {
        {"{`messages`: []}", "\"messages\" is empty"},
        {"{`messages`: {}}", "messages must be an array"},
        {"{`messages`: [{`content`: `a`}]}", "messages[0].role"},
        {"{`messages`: [{`role`: `user`, `content`: {}}]}", "messages[0].content must"},
        {"{`messages`: [{`role`: `user`, `content`: [{`type`: `text`, `text`: `a`}, 1]}]}", "messages[0].content[1]"},
        {"{`messages`: [{`role`: `user`, `tool_calls`: 1}]}", "messages[0].tool_calls"},
        {"{`prompt`: `a`, `truncate`: 1}", "\"truncate\""},
        {"{`prompt`: []}", "empty"},
        {"{`prompt`: [1, 100]}", "prompt[1]*0 to 99"},
        {"{`prompt`: [-1]}", "prompt[0]"},
        {"{`prompt`: [`a`]}", "prompt[0]"},
    };
    tenon_vocab *vocab = open_vocab("qwen3", NULL);
    for (size_t i = 0; i < TENON_COUNT(cases); i++) {
        const struct made made = make_within(vocab, cases[i][0], AMPLE_ROOM);
        assert_refused(made.status, &made.fault, TENON_ERR_INVALID, cases[i][1]);
    }
    const struct made made =
        make_within(vocab, "{`messages`: [{`role`: `user`, `content`: [{`type`: `image_url`}]}]}", AMPLE_ROOM);
    assert_refused(made.status, &made.fault, TENON_ERR_UNSUPPORTED, "messages[0].content[0]*image_url");
    tenon_vocab_free(vocab);
}

Test(messages, any_allocation_may_fail)
{
    tenon_vocab *vocab = open_vocab("qwen3", EACH(REFUSE_IF("m.role == 'system' and not loop.first") FIRST_CALL TURN));
    json_t *request = parse_json(chat_to_cut_and_mend);
    const struct prompt_room room = {.context_length = 32, .max_tokens = 1};
    const char *expected = "system:s;user:b;user:c;";
    long successes = 0;
    for (bool failed = true; failed; successes++) {
        struct chat_prompt prompt = {0};
        tenon_bytes text = {0};
        tenon_fault fault;
        fail_allocation(successes);
        const tenon_status status = chat_prompt_make(vocab->chat, request, &room, &prompt, &fault);
        failed = allocation_failed();
        cr_assert(status == TENON_OK || (failed && status == TENON_ERR_NO_MEMORY), "%ld: %s", successes, fault.cause);
        if (status == TENON_OK) {
            assert_ok(tokenizer_decode(vocab->tokenizer, prompt.ids, prompt.count, 0, &text, &fault), &fault);
            expect_same(tenon_bytes_string(&text), expected);
        }
        tenon_bytes_free(&text);
        chat_prompt_free(&prompt);
    }
    cr_assert_gt(successes, 50);
    json_decref(request);
    tenon_vocab_free(vocab);
}
