/* Published vocabularies and other models, where the extra fixtures are at hand. */
#include "core/text/tokenizer/trial.h"

/* Single spaces between the numbers, and none around them. */
static const char *tidy_ids(const char *text, size_t length)
{
    char *ids = (char *)format_text("[%.*s]", (int)length, text);
    size_t used = 0;
    for (const char *at = ids; *at; at++) {
        if (*at >= '0' && *at <= '9')
            ids[used++] = *at;
        else if (used > 0 && ids[used - 1] != ' ')
            ids[used++] = ' ';
    }
    ids[used > 0 ? used - 1 : 0] = '\0';
    return ids;
}

static void check_public_vocabulary(const char *name)
{
    static const char separator[] = "\n__ggml_vocab_test__\n";
    const char *path = extra_fixture(name);
    const struct trial trial = trial_open(open_source(path));
    const char *text = read_whole_file(format_text("%s.inp", path), NULL);
    const char *line = read_whole_file(format_text("%s.out", path), NULL);
    int count = 0;
    for (const char *end; (end = strstr(text, separator)) != NULL; text = end + strlen(separator)) {
        const char *wanted = format_text("%.*s", (int)(end - text), text);
        const size_t line_length = strcspn(line, "\n");
        const char *ids = encode(trial, wanted, 0);
        expect_text_at(name, ++count, ids, tidy_ids(line, line_length));
        expect_text_at(name, count, decode(trial, ids, 0), wanted);
        line += line_length + 1;
    }
    cr_expect_eq(count, 46);
    trial_close(trial);
}

Test(extra, public_vocabularies)
{
    check_public_vocabulary("public/ggml-vocab-gpt-2.gguf");
    check_public_vocabulary("public/ggml-vocab-llama-spm.gguf");
}

Test(extra, splitting_rules)
{
    const char *path = extra_fixture("public/ggml-vocab-gpt-2.gguf");
    json_t *cases = json_load_file(extra_fixture("pretokenizers.json"), JSON_ALLOW_NUL, NULL);
    cr_assert_gt(json_array_size(cases), 0);
    struct trial trial = {0};
    for (size_t i = 0; i < json_array_size(cases); i++) {
        const json_t *item = json_array_get(cases, i);
        const json_t *pre = json_object_get(item, "pre");
        if (i == 0 || !json_equal(pre, json_object_get(json_array_get(cases, i - 1), "pre"))) {
            trial_close(trial);
            tenon_source *source = open_source(path);
            set_key(source, TENON_KEY_PRE, pre);
            trial = trial_open(source);
        }
        const json_t *text = json_object_get(item, "text");
        const struct encode_request request = {.text = json_string_value(text), .length = json_string_length(text)};
        expect_text_at(json_string_value(pre), (int)i, encode_request(trial, &request),
                       print_json_ids(json_object_get(item, "ids")));
    }
    trial_close(trial);
    json_decref(cases);
}

static void check_prompt(const char *model, const char *file)
{
    const char *folder = extra_fixture(format_text("models/%s", model));
    const struct trial trial = trial_open(open_source(format_text("%s/%s", folder, file)));
    const char *prompt = read_whole_file(format_text("%s/prompt.txt", folder), NULL);
    const char *ids = read_whole_file(format_text("%s/ids.txt", folder), NULL);
    expect_text_at(format_text("%s/%s", model, file), 0, encode(trial, prompt, TENON_TEXT_CONTROL | TENON_TEXT_ADD_BOS),
                   tidy_ids(ids, strlen(ids)));
    trial_close(trial);
}

Test(extra, prompts_of_models)
{
    const char *const models[] = {"llama", "llama3", "qwen3", "qwen3moe", "gptoss"};
    for (size_t i = 0; i < TENON_COUNT(models); i++) {
        check_prompt(models[i], "model.gguf");
        check_prompt(models[i], "hf");
    }
    check_prompt("gptoss-f32", "model.gguf");
}

Test(extra, dialects_agree)
{
    const char *const models[] = {"gemma4", "gemma4-e", "gemma4-moe", "qwen35", "qwen35moe"};
    const char *const files[] = {"model.gguf", "model-ollama.gguf"};
    const char *text =
        "<|turn>user<|im_start|>\n\n the  thing and <eos> 12 \xE6\x97\xA5<|tool_response><think>[PAD315]";
    for (size_t i = 0; i < TENON_COUNT(models); i++) {
        const struct trial folder = trial_open(open_source(extra_fixture(format_text("models/%s/hf", models[i]))));
        const char *ids = encode(folder, text, TENON_TEXT_CONTROL);
        for (size_t j = 0; j < TENON_COUNT(files); j++) {
            const char *path = extra_fixture(format_text("models/%s/%s", models[i], files[j]));
            const struct trial file = trial_open(open_source(path));
            expect_text_at(path, 0, encode(file, text, TENON_TEXT_CONTROL), ids);
            expect_text_at(path, 0, decode(file, ids, TENON_TEXT_CONTROL), text);
            expect_text_at(path, 0, stop_ids(file), stop_ids(folder));
            trial_close(file);
        }
        trial_close(folder);
    }
}
