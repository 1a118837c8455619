#include <string.h>

#include <criterion/criterion.h>

#include "json/read.h"
#include "support/random.h"

Test(json_read, agrees_with_janssons_parser_on_damaged_texts)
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

Test(json_read, nests_2048_deep_and_no_deeper)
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
