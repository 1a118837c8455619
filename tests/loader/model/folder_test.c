#include <criterion/criterion.h>

#include "loader/model/samples.h"
#include "model/purpose.h"

#define INDEX "m/model.safetensors.index.json"

static void write_config(void)
{
    write_scratch_json("m/config.json", "{`model_type`: `quokka`}");
}

static void check_folder_fails(tenon_status code, const char *cause)
{
    check_open_fails(scratch_file("m"), code, cause);
}

Test(folders, the_configuration_is_flattened)
{
    write_scratch_json("m/config.json",
                       "{`model_type`: `quokka`, `text`: {`rope`: {`theta`: 1e4}, `tied`: true}, `pad`: null,"
                       "`sizes`: [3, 4], `factors`: [1, 2.5], `kinds`: [`full`, `sliding`], `none`: [],"
                       "`layers`: [{`heads`: 2}, null, [7, 8]]}");
    tenon_source *source = open_source(scratch_file("m"));
    cr_assert_eq(source->api->format(source), TENON_FORMAT_SAFETENSORS);
    cr_assert_str_eq(text_of(source, "general.architecture", 0), "quokka");
    cr_assert_eq(element_of(source, "config.text.rope.theta", 0, TENON_DATUM_REAL).real, 10000);
    cr_assert_eq(element_of(source, "config.text.tied", 0, TENON_DATUM_BOOL).integer, 1);
    cr_assert_eq(element_of(source, "config.sizes", 1, TENON_DATUM_INTEGER).real, 4);
    cr_assert_eq(element_of(source, "config.factors", 0, TENON_DATUM_REAL).real, 1);
    cr_assert_str_eq(text_of(source, "config.kinds", 1), "sliding");
    cr_assert_eq(element_of(source, "config.layers.0.heads", 0, TENON_DATUM_INTEGER).integer, 2);
    cr_assert_eq(element_of(source, "config.layers.2", 1, TENON_DATUM_INTEGER).integer, 8);
    cr_assert_eq(source->api->key_count(source, "config.pad") + source->api->key_count(source, "config.none"), 0);
    source_close(source);
}

Test(folders, the_configuration_has_limits)
{
    const char *deep = "1";
    for (int level = 0; level < 40; level++)
        deep = format_text("{`a`:%s}", deep);
    write_scratch_json("m/config.json", deep);
    check_folder_fails(TENON_ERR_LIMIT, "config.json*32 levels");
    write_scratch_json("m/config.json", format_text("{`%02000d`: 1}", 0));
    check_folder_fails(TENON_ERR_LIMIT, "1024 bytes in a name");
}

Test(folders, generation_settings_become_sampling_defaults)
{
    write_config();
    write_scratch_json("m/generation_config.json",
                       "{`temperature`: 0.6, `top_k`: 20, `top_p`: null, `eos_token_id`: [1, 2]}");
    tenon_source *source = open_source(scratch_file("m"));
    cr_assert_eq(element_of(source, "general.sampling.temp", 0, TENON_DATUM_REAL).real, 0.6);
    cr_assert_eq(element_of(source, "general.sampling.top_k", 0, TENON_DATUM_INTEGER).integer, 20);
    cr_assert_eq(source->api->key_count(source, "general.sampling.top_p"), 0);
    cr_assert_eq(source->api->key_count(source, "generation.eos_token_id"), 2);
    source_close(source);

    write_scratch_json("m/generation_config.json", "{`temperature`: 0.6, `do_sample`: false}");
    source = open_source(scratch_file("m"));
    cr_assert_eq(element_of(source, "general.sampling.temp", 0, TENON_DATUM_REAL).real, 0);
    source_close(source);
}

Test(folders, a_safetensors_file_stands_for_its_folder)
{
    write_config();
    const char *path = write_safetensors("m/weights.safetensors",
                                         "{`__metadata__`: {`format`: `pt`},"
                                         "`half`: {`dtype`: `BF16`, `shape`: [1, 2], `data_offsets`: [1, 5]},"
                                         "`scalar`: {`dtype`: `U8`, `shape`: [], `data_offsets`: [0, 1]},"
                                         "`empty`: {`dtype`: `F32`, `shape`: [0, 9], `data_offsets`: [1, 1]},"
                                         "`small`: {`dtype`: `F8_E4M3`, `shape`: [2], `data_offsets`: [5, 7]}}  ",
                                         "\xC8\x80\x3F\x00\xC0..", 7);
    tenon_source *source = open_source(path);
    cr_assert_str_eq(source_path(source), scratch_file("m"));
    cr_assert(weight_of(source, "half", 1) == -2 && weight_of(source, "scalar", 0) == 200);
    cr_assert_eq(source->api->find_tensor(source, "scalar")->shape.rank, 0);
    cr_assert(source_has_tensor(source, "small") && !source->api->find_tensor(source, "small"));
    tenon_fault fault;
    assert_refused(source_check(source, &fault), &fault, TENON_ERR_UNSUPPORTED, "small*F8_E4M3");
    source_close(source);
}

static void check_two_shards(void)
{
    tenon_source *source = open_source(scratch_file("m/"));
    cr_assert(weight_of(source, "a", 0) == 1 && weight_of(source, "b", 0) == 2);
    cr_assert_null(source->api->tensor_name(source, 2));
    source_close(source);
}

Test(folders, shards_are_found_by_name_or_by_index_and_through_links)
{
    write_config();
    write_one_weight("m/model-00002-of-00002.safetensors", "b", 2);
    check_folder_fails(TENON_ERR_NOT_FOUND, "shard 1 of 2 is missing");
    write_one_weight("blobs/0a1b", "a", 1);
    link_scratch_file("m/model-00001-of-00002.safetensors", "../blobs/0a1b");
    check_two_shards();

    write_one_weight("m/consolidated.safetensors", "other", 3);
    check_folder_fails(TENON_ERR_INVALID, "several safetensors files");
    write_scratch_json(INDEX, "{`weight_map`: {`a`: `model-00001-of-00002.safetensors`,"
                              "`b`: `model-00002-of-00002.safetensors`}}");
    check_two_shards();
}

Test(folders, a_wrong_index_is_refused)
{
    write_config();
    write_one_weight("m/one.safetensors", "a", 1);
    const char *outside = write_one_weight("outside.safetensors", "a", 1);
    const char *const escapes[] = {outside, "../outside.safetensors", "./../outside.safetensors", "..", ""};
    for (size_t index = 0; index < TENON_COUNT(escapes); index++) {
        write_scratch_json(INDEX, format_text("{`weight_map`: {`a`: `%s`}}", escapes[index]));
        check_folder_fails(TENON_ERR_DAMAGED, "no file inside the folder");
    }
    write_scratch_json(INDEX, "{`weight_map`: {`a`: `one.safetensors`, `b`: `two.safetensors`}}");
    check_folder_fails(TENON_ERR_NOT_FOUND, "shard is missing*two.safetensors");
    write_scratch_json(INDEX, "{`weight_map`: {`a`: `one.safetensors`, `b`: `one.safetensors`}}");
    check_folder_fails(TENON_ERR_DAMAGED, "tensor b is missing from*one.safetensors");
    write_safetensors("m/one.safetensors", "{}", NULL, 0);
    check_folder_fails(TENON_ERR_DAMAGED, "one.safetensors has no tensors");
    write_scratch_json(INDEX, "{`weight_map`: []}");
    check_folder_fails(TENON_ERR_DAMAGED, "no weight_map");
}

Test(folders, a_wrong_safetensors_header_is_refused)
{
    const char *const cases[][2] = {
        {"`shape`:[3],`data_offsets`:[0,8]}", "[3] of F32, takes 12 bytes but is given 8"},
        {"`shape`:[3],`data_offsets`:[0,12]}", "unfinished download"},
        {"`shape`:[-1],`data_offsets`:[0,4]}", "tensor a needs"},
        {"`shape`:[1,1,1,1,1,1,1],`data_offsets`:[0,4]}", "at most 6 dimensions"},
        {"`shape`:[1],`data_offsets`:[4,0]}", "in order"},
        {"`shape`:[4294967296,4294967296],`data_offsets`:[0,0]}", "is given 0"},
        {"`shape`:[2],`data_offsets`:[0,8]},`b`:{`dtype`:`U8`,`shape`:[1],`data_offsets`:[7,8]}", "overlap"},
        {"`shape`:[1],`data_offsets`:[0,4]},`a`:{}", "duplicate"},
        {"`shape`:[1],`data_offsets`:[0,4]},`b\\u0000c`:{}", "NUL after \"b\""},
    };
    write_config();
    for (size_t index = 0; index < TENON_COUNT(cases); index++) {
        write_safetensors("m/model.safetensors", format_text("{`a`:{`dtype`:`F32`,%s}", cases[index][0]), "8 bytes", 8);
        check_folder_fails(TENON_ERR_DAMAGED, cases[index][1]);
    }
    write_scratch_text("m/model.safetensors", "version 1\noid sha256:00\n");
    check_folder_fails(TENON_ERR_DAMAGED, "model.safetensors is a Git LFS pointer");
}

static void check_opens_but_is_no_model(tenon_status code, const char *cause)
{
    tenon_source *source = open_source(scratch_file("m"));
    cr_assert_null(source->api->tensor_name(source, 0));
    tenon_fault fault;
    assert_refused(source_require_model(source, &fault), &fault, code, cause);
    source_close(source);
}

Test(folders, one_that_is_no_model_says_what_it_holds)
{
    write_scratch_text("m/README.md", "");
    check_folder_fails(TENON_ERR_NOT_FOUND, "no weights");
    write_scratch_text("m/snapshots/0a1b/config.json", "");
    check_folder_fails(TENON_ERR_INVALID, "Hugging Face cache");
    write_scratch_json("m/tokenizer.json", "{}");
    check_opens_but_is_no_model(TENON_ERR_INVALID, "cache");
    write_scratch_text("m/pytorch_model.bin", "");
    check_opens_but_is_no_model(TENON_ERR_UNSUPPORTED, "pytorch_model.bin*pickle");
    write_scratch_text("m/q4.gguf", "");
    check_folder_fails(TENON_ERR_INVALID, "GGUF file q4.gguf");
    const char *weights = write_one_weight("m/adapter_model.safetensors", "a", 1);
    check_folder_fails(TENON_ERR_NOT_FOUND, "config.json is missing");
    check_open_fails(weights, TENON_ERR_UNSUPPORTED, "a safetensors file, which holds weights alone");
    write_scratch_json("m/adapter_config.json", "{}");
    tenon_source *adapter = open_source(weights);
    tenon_fault fault;
    assert_refused(source_require_model(adapter, &fault), &fault, TENON_ERR_INVALID, "LoRA adapter");
    source_close(adapter);
}
