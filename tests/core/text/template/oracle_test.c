/* Output against Python's jinja2, as generate.py recorded it. */
#include <inttypes.h>
#include <string.h>

#include <criterion/criterion.h>

#include "core/text/template/rendering.h"
#include "support/paths.h"

#define FIXED_DATE "{% macro strftime_now(format) %}2025-05-01{% endmacro %}"

static json_t *whole_text(const tenon_bytes *text)
{
    return json_stringn(tenon_bytes_string(text), text->length);
}

static json_t *fnv_digest(const tenon_bytes *text)
{
    uint64_t state = UINT64_C(0xCBF29CE484222325);
    for (size_t i = 0; i < text->length; i++)
        state = (state ^ (unsigned char)text->data[i]) * UINT64_C(0x100000001B3);
    return json_string(format_text("%016" PRIx64, state));
}

/* `expected` is null where jinja2 fails. */
static void compare(const char *name, const char *source, json_t *request, json_t *(*summarize)(const tenon_bytes *),
                    const json_t *expected)
{
    const struct chat_template chat_template = template_from(source);
    struct prompt prompt = {0};
    tenon_fault fault = {0};
    const tenon_status status = prompt_render(&chat_template, request, &prompt, &fault);
    json_t *actual = status == TENON_OK ? summarize(&prompt.text) : json_null();
    cr_expect(json_equal(actual, expected), "%s\ngave: %s%s", name, tenon_bytes_string(&prompt.text), fault.cause);
    json_decref(actual);
    prompt_free(&prompt);
}

static void compare_chats(const char *recording, const char *folder, const char *prefix,
                          json_t *(*summarize)(const tenon_bytes *))
{
    json_t *requests = load_suite_json("requests.json");
    json_t *recorded = load_suite_json(recording);
    cr_assert_gt(json_object_size(recorded), 0);
    const char *file = NULL;
    json_t *results = NULL;
    json_object_foreach(recorded, file, results)
    {
        const char *source = format_text("%s%s", prefix, read_whole_file(format_text("%s/%s", folder, file), NULL));
        cr_assert_eq(json_object_size(results), json_object_size(requests) - 1, "run generate.py again");
        const char *name = NULL;
        json_t *expected = NULL;
        json_object_foreach(results, name, expected)
        {
            compare(format_text("%s, %s", file, name), source, json_object_get(requests, name), summarize, expected);
        }
    }
    json_decref(recorded);
    json_decref(requests);
}

Test(oracle, snippets_of_the_language)
{
    json_t *requests = load_suite_json("requests.json");
    json_t *recorded = load_suite_json("expected/snippets.json");
    cr_assert_gt(json_object_size(recorded), 0);
    const char *source = NULL;
    json_t *expected = NULL;
    json_object_foreach(recorded, source, expected)
    {
        compare(source, source, json_object_get(requests, "data"), whole_text, expected);
    }
    json_decref(recorded);
    json_decref(requests);
}

Test(oracle, chat_templates)
{
    compare_chats("expected/chats.json", suite_file("chats"), "", whole_text);
}

Test(oracle, published_templates)
{
    compare_chats("expected/published.json", extra_fixture("public/templates"), FIXED_DATE, fnv_digest);
}
