/* A model's files, changed by others while it is in use. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "host/host.h"
#include "host/references.h"
#include "support/paths.h"
#include "support/scratch.h"

static const char *copy_of(const char *relative)
{
    size_t length = 0;
    const char *bytes = read_whole_file(model_file(relative), &length);
    return write_scratch_file(relative, bytes, length);
}

static tenon_model *open_with(const char *path, uint32_t private_copy)
{
    tenon_model *model = NULL;
    ASSERT_OK(try_cpu_model(path, (tenon_model_options){.private_copy = private_copy}, &model, &error));
    return model;
}

static void replace(const char *path)
{
    cr_assert_eq(rename(write_scratch_text("other", "something else"), path), 0);
}

static void cut_short(const char *path)
{
    cr_assert_eq(truncate(path, 0), 0);
}

/* It loads, answers as transformers does, and saves a sequence that a model of the original bytes takes. */
static void assert_unharmed(tenon_model *model, const char *original)
{
    static char saved[1 << 20];
    uint64_t bytes = 0;
    const struct reference reference = read_reference(model_file("qwen3"));
    const tenon_context_options options = {.length = 128, .kv_type = "f32"};
    tenon_context *context = open_context(model, options);
    cr_assert_leq(feed_reference(context, 0, &reference, 0, 20, 10), 1e-4);
    ASSERT_OK(tenon_sequence_save(context, 0, saved, sizeof saved, &bytes, &error));

    tenon_model *twin = open_model(model_file(original));
    tenon_context *heir = open_context(twin, options);
    ASSERT_OK(tenon_sequence_restore(heir, 0, saved, bytes, &error));
    tenon_context_free(heir);
    tenon_context_free(context);
    tenon_model_free(twin);
    tenon_model_free(model);
}

Test(changing_files, replacing_a_file_does_no_harm)
{
    const char *path = copy_of("qwen3/model.gguf");
    tenon_model *model = open_with(path, 0);
    replace(path);
    assert_unharmed(model, "qwen3/model.gguf");
}

static const char *const folder_files[] = {"config.json", "model.safetensors", "tokenizer.json",
                                           "tokenizer_config.json"};

static tenon_model *open_copied_folder(uint32_t private_copy)
{
    for (size_t i = 0; i < TENON_COUNT(folder_files); i++)
        copy_of(format_text("qwen3/hf/%s", folder_files[i]));
    return open_with(scratch_file("qwen3/hf"), private_copy);
}

static void assert_folder_survives(tenon_model *model, void (*change)(const char *path))
{
    for (size_t i = 0; i < TENON_COUNT(folder_files); i++)
        change(scratch_file(format_text("qwen3/hf/%s", folder_files[i])));
    const tenon_vocab *vocab = NULL;
    ASSERT_OK(tenon_model_vocab(model, &vocab, &error));
    assert_unharmed(model, "qwen3/hf");
}

Test(changing_files, replacing_a_loaded_folder_does_no_harm)
{
    tenon_model *model = open_copied_folder(0);
    tenon_context_free(open_context(model, (tenon_context_options){.length = 32}));
    assert_folder_survives(model, replace);
}

Test(changing_files, a_folder_that_is_replaced_before_its_tokenizer_is_read_says_so)
{
    tenon_model *model = open_copied_folder(0);
    size_t length = 0;
    const char *path = scratch_file("qwen3/hf/model.safetensors");
    const char *bytes = read_whole_file(path, &length);
    cr_assert_eq(rename(write_scratch_file("other", bytes, length), path), 0);
    const tenon_vocab *vocab = NULL;
    ASSERT_FAILS(tenon_model_vocab(model, &vocab, &error), TENON_ERR_IO, "was replaced");
    tenon_model_free(model);
}

Test(changing_files, a_private_copy_survives_truncation)
{
    const char *path = copy_of("qwen3/model.gguf");
    tenon_model *model = open_with(path, 1);
    cut_short(path);
    assert_unharmed(model, "qwen3/model.gguf");
    assert_folder_survives(open_copied_folder(1), cut_short);
}

static void leave_at_once(int number)
{
    _exit(number);
}

/* As docs/files.md warns. */
Test(changing_files, without_it_truncation_raises_sigbus, .exit_code = SIGBUS)
{
    const char *path = copy_of("qwen3/model.gguf");
    tenon_model *model = open_with(path, 0);
    cut_short(path);
    signal(SIGBUS, leave_at_once);
    assert_unharmed(model, "qwen3/model.gguf");
}
