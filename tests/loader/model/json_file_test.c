#include <float.h>
#include <uchar.h>

#include <criterion/criterion.h>

#include "model/formats/json_file.h"
#include "support/messages.h"
#include "support/paths.h"
#include "support/scratch.h"

static json_t *read_json(void)
{
    json_t *object = NULL;
    tenon_fault fault;
    assert_ok(json_file_read(scratch_file(""), "a.json", &object, &fault), &fault);
    return object;
}

Test(json_file, a_missing_file_is_no_failure)
{
    cr_assert_null(read_json());
}

Test(json_file, takes_the_numbers_that_python_writes)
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

Test(json_file, replaces_half_a_surrogate_pair)
{
    write_scratch_json("a.json", "{`a`: `\\ud83d\\ude00 \\ud83d \\ude00 \\\\ud83d`}");
    check_text("\U0001F600 \uFFFD \uFFFD \\ud83d");
}

Test(json_file, keeps_a_nul_in_a_key_or_a_string)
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

Test(json_file, takes_the_encodings_that_editors_save)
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

Test(json_file, names_what_is_wrong)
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
