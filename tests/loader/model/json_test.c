#include <float.h>
#include <string.h>
#include <uchar.h>

#include <criterion/criterion.h>

#include "json_read.h"
#include "loader/model/samples.h"
#include "model/json_file.h"
#include "support/random.h"

static json_t *read_json(void)
{
    json_t *object = NULL;
    tenon_fault fault;
    assert_ok(json_file_read(scratch_file(""), "a.json", &object, &fault), &fault);
    return object;
}

Test(json, a_missing_file_is_no_failure)
{
    cr_assert_null(read_json());
}

Test(json, takes_the_numbers_that_python_writes)
{
    write_scratch_json("a.json", "{`nan`: NaN, `range`: [-Infinity, Infinity], `huge`: 1000000000000000019884624838656,"
                                 "`largest`: 9223372036854775807, `beyond`: -9223372036854775809,"
                                 "`long`: 0.10000000000000000000000001, `text`: `\\` NaN 10000000000000000000000`}");
    json_t *object = read_json();
    cr_assert(json_is_null(json_object_get(object, "nan")));
    cr_assert_eq(json_real_value(json_array_get(json_object_get(object, "range"), 0)), -DBL_MAX);
    cr_assert_eq(json_real_value(json_object_get(object, "huge")), 1e30);
    cr_assert_eq(json_integer_value(json_object_get(object, "largest")), INT64_MAX);
    cr_assert_eq(json_real_value(json_object_get(object, "beyond")), -0x1p63);
    cr_assert_eq(json_real_value(json_object_get(object, "long")), 0.1);
    cr_assert_str_eq(json_string_value(json_object_get(object, "text")), "\" NaN 10000000000000000000000");
    json_decref(object);
}

static void check_text(const char *expected)
{
    json_t *object = read_json();
    cr_assert_str_eq(json_string_value(json_object_get(object, "a")), expected);
    json_decref(object);
}

Test(json, replaces_half_a_surrogate_pair)
{
    write_scratch_json("a.json", "{`a`: `\\ud83d\\ude00 \\ud83d \\ude00 \\\\ud83d`}");
    check_text("\U0001F600 \uFFFD \uFFFD \\ud83d");
}

Test(json, keeps_a_nul_in_a_key_or_a_string)
{
    write_scratch_json("a.json", "{`vocab`: {`\\u0000`: 1, ``: 2, `x\\u0000y`: [`\\u0000\\u0000`]}, `a`: `\\\\u0000`}");
    json_t *object = read_json();
    const json_t *vocab = json_object_get(object, "vocab");
    cr_assert_eq(json_integer_value(json_object_getn(vocab, "\0", 1)), 1);
    cr_assert_eq(json_integer_value(json_object_get(vocab, "")), 2);
    cr_assert_eq(json_string_length(json_array_get(json_object_getn(vocab, "x\0y", 3), 0)), 2);
    json_decref(object);
    check_text("\\u0000");
}

Test(json, takes_the_encodings_that_editors_save)
{
    write_scratch_json("a.json", "\xEF\xBB\xBF{`a`:\r\n`\u00E9\U0001F600`}");
    check_text("\u00E9\U0001F600");

    char16_t wide[] = u"\uFEFF{\"a\":\r\n\"\u00E9\U0001F600\"}";
    for (int order = 0; order < 2; order++) {
        for (size_t skipped = 0; skipped < 2; skipped++) {
            write_scratch_file("a.json", wide + skipped, sizeof wide - (1 + skipped) * sizeof *wide);
            check_text("\u00E9\U0001F600");
        }
        for (size_t index = 0; index < TENON_COUNT(wide); index++)
            wide[index] = __builtin_bswap16(wide[index]);
    }
}

Test(json, names_what_is_wrong)
{
    const char *const cases[][2] = {
        {"", "empty"},
        {"<html>", "web page"},
        {"[1]", "not an object"},
        {"{\n`a`: 1,}", "line 2"},
        {"{`a`: [1", "incomplete"},
        {"{`a`: `\\", "JSON"},
        {"{`a`: `\xE9`}", "byte 0xe9"},
    };
    for (size_t index = 0; index < TENON_COUNT(cases); index++) {
        write_scratch_json("a.json", cases[index][0]);
        json_t *object = NULL;
        tenon_fault fault;
        assert_refused(json_file_read(scratch_file(""), "a.json", &object, &fault), &fault, TENON_ERR_DAMAGED,
                       format_text("a.json*%s", cases[index][1]));
        cr_assert_null(object);
    }
}

Test(json, agrees_with_janssons_parser_on_damaged_texts)
{
    static const char sound[] =
        "{\"a\": [0, -12, 3.5e-2, 1E+9, 9223372036854775807, -9223372036854775808, 1e308],\n"
        " \"\": {\"b\": true, \"b\": false, \"\\u00e9\\u0001\": null},\t\"c\": [[], {}],"
        " \"d\": \"\xC3\xA9\xF0\x9F\x98\x80 \\ud83d\\uDE00 \\u20ac \\u0000 \\\"\\\\\\/\\b\\f\\n\\r\\t\"}";
    static const char spares[] = "{}[]\",:\\ \n019.-+eEudDn\x01\x80\xC3\xED";
    uint64_t seed = 1;
    int accepted = 0;
    for (int trial = 0; trial < 100000; trial++) {
        char text[sizeof sound];
        memcpy(text, sound, sizeof text);
        size_t length = trial % 8 == 1 ? random_below(&seed, sizeof text - 3) + 3 : sizeof text - 1;
        for (int edit = 0; edit < trial % 3; edit++) {
            const size_t at = random_below(&seed, (uint32_t)length);
            if (random_below(&seed, 2))
                text[at] = spares[random_below(&seed, sizeof spares - 1)];
            else
                memmove(text + at, text + at + 1, --length - at);
        }
        struct json_trouble trouble;
        json_t *ours = json_read(text, length, 0, &trouble);
        json_t *theirs = json_loadb(text, length, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
        if (ours ? !json_equal(ours, theirs) : theirs || trouble.kind == JSON_NO_MEMORY)
            cr_assert_fail("%.*s", (int)length, text);
        accepted += ours != NULL;
        json_decref(ours);
        json_decref(theirs);
    }
    cr_assert(accepted > 30000 && accepted < 70000, "%d", accepted);
}

Test(json, nests_2048_deep_and_no_deeper)
{
    static char text[2 * 2049];
    memset(text, '[', 2049);
    memset(text + 2049, ']', 2049);
    struct json_trouble trouble;
    cr_assert_null(json_read(text, sizeof text, 0, &trouble));
    cr_assert_not_null(strstr(trouble.what, "deep"));
    json_t *deepest = json_read(text + 1, sizeof text - 2, 0, &trouble);
    cr_assert_not_null(deepest);
    json_decref(deepest);
}
