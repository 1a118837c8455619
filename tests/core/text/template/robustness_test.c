/* Damaged templates and failing allocations. The sanitizers judge these tests too. */
#include <string.h>

#include <criterion/criterion.h>

#include "core/text/template/rendering.h"
#include "sdk/utf8.h"
#include "support/allocations.h"
#include "support/paths.h"
#include "support/random.h"

#define MUTANTS_PER_SNIPPET 40

/* Replaces a few bytes of `source` by a few others from elsewhere in it, or by a troublesome word. */
static void mutate(const char *source, uint64_t *seed, tenon_bytes *mutant)
{
    static const char *const words[] = {
        "{{",
        "{%",
        "%}",
        "(",
        "'",
        "\\",
        "é",
        "\xC3",
        "-",
        "none",
        " nothing ",
        "[]",
        "''",
        "1e308",
        "0",
        "loop",
        "|list",
        "[::-1]",
        " 9223372036854775807 ",
        "(-9223372036854775807 - 1)",
        "'nan'|float",
    };
    const uint32_t length = (uint32_t)strlen(source);
    const uint32_t cut = random_below(seed, length);
    const uint32_t resume = cut + random_below(seed, 3);
    tenon_bytes_append(mutant, source, cut);
    if (random_below(seed, 2)) {
        tenon_bytes_append_string(mutant, words[random_below(seed, TENON_COUNT(words))]);
    } else {
        const char *donor = source + random_below(seed, length);
        tenon_bytes_append(mutant, donor, strnlen(donor, random_below(seed, 12)));
    }
    tenon_bytes_append_string(mutant, resume < length ? source + resume : "");
}

static bool renders_soundly(const char *source, json_t *request)
{
    const struct chat_template chat_template = template_from(source);
    struct prompt prompt = {0};
    tenon_fault fault = {0};
    const struct prompt_budget budget = {100000, 1 << 20};
    const tenon_status status = prompt_render_within(&chat_template, request, budget, &prompt, &fault);
    const size_t valid = tenon_utf8_valid_length(tenon_bytes_string(&prompt.text), prompt.text.length);
    if (status == TENON_OK ? valid != prompt.text.length : !strstr(fault.cause, "chat template, line "))
        cr_assert_fail("%s\ngave: %s%s", source, tenon_bytes_string(&prompt.text), fault.cause);
    prompt_free(&prompt);
    return status == TENON_OK;
}

Test(robustness, mutants_give_valid_text_or_a_fault_with_a_line)
{
    json_t *requests = load_suite_json("requests.json");
    json_t *snippets = load_suite_json("expected/snippets.json");
    uint64_t seed = 1;
    size_t rendered = 0;
    for (void *at = json_object_iter(snippets); at; at = json_object_iter_next(snippets, at)) {
        for (int i = 0; i < MUTANTS_PER_SNIPPET; i++) {
            tenon_bytes mutant = {0};
            mutate(json_object_iter_key(at), &seed, &mutant);
            rendered += renders_soundly(tenon_bytes_string(&mutant), json_object_get(requests, "data"));
            tenon_bytes_free(&mutant);
        }
    }
    cr_expect_gt(rendered, json_object_size(snippets) * MUTANTS_PER_SNIPPET / 10,
                 "too few mutants get past the parser");
    json_decref(snippets);
    json_decref(requests);
}

/* Fails every `stride`th allocation in turn, until the render needs no more. */
static void fail_allocations_in_turn(const char *source, json_t *request, long first, long stride)
{
    const struct chat_template chat_template = template_from(source);
    for (long successes = first;; successes += stride) {
        struct prompt prompt = {0};
        tenon_fault fault;
        fail_allocation(successes);
        const tenon_status status = prompt_render(&chat_template, request, &prompt, &fault);
        const bool failed = allocation_failed();
        prompt_free(&prompt);
        if (status != (failed ? TENON_ERR_NO_MEMORY : TENON_OK))
            cr_assert_fail("allocation %ld gave status %d in %s", successes, status, source);
        if (!failed)
            return;
    }
}

Test(robustness, any_allocation_of_a_chat_may_fail)
{
    json_t *requests = load_suite_json("requests.json");
    fail_allocations_in_turn(read_whole_file(suite_file("chats/tools.jinja"), NULL),
                             json_object_get(requests, "parallel calls"), 0, 1);
    json_decref(requests);
}

Test(robustness, allocations_may_fail_anywhere_in_the_language)
{
    json_t *requests = load_suite_json("requests.json");
    json_t *snippets = load_suite_json("expected/snippets.json");
    long first = 0;
    for (void *at = json_object_iter(snippets); at; at = json_object_iter_next(snippets, at)) {
        if (json_is_string(json_object_iter_value(at)))
            fail_allocations_in_turn(json_object_iter_key(at), json_object_get(requests, "data"), first++ % 5, 5);
    }
    json_decref(snippets);
    json_decref(requests);
}
