#include <stdio.h>

#include <criterion/criterion.h>

#include "loader/model/samples.h"

Test(shards, any_one_finds_the_rest)
{
    const char *const paths[] = {write_shard(1, 2, NULL), write_shard(2, 2, "b"), write_shard(3, 2, "c"),
                                 link_scratch_file("elsewhere/latest.gguf", "../model-00002-of-00003.gguf")};
    for (size_t index = 0; index < TENON_COUNT(paths); index++) {
        tenon_source *source = open_source(paths[index]);
        cr_assert_str_eq(source_path(source), paths[index]);
        cr_assert_str_eq(text_of(source, "general.architecture", 0), "quokka");
        cr_assert_str_eq(source->api->tensor_name(source, 0), "b");
        cr_assert(weight_of(source, "b", 0) == 2 && weight_of(source, "c", 0) == 3);
        assert_mentions(source_file_at(source, 2), "model-00003-of-00003.gguf");
        cr_assert_null(source_file_at(source, 3));
        source_close(source);
    }
}

Test(shards, a_merged_file_may_keep_their_keys)
{
    cr_assert_eq(rename(write_shard(1, 1, "a"), scratch_file("merged.gguf")), 0);
    tenon_source *source = open_source(scratch_file("merged.gguf"));
    cr_assert_eq(weight_of(source, "a", 0), 1);
    source_close(source);
}

Test(shards, a_wrong_one_is_named)
{
    const char *first = write_shard(1, 3, "a");
    const char *third = write_shard(3, 3, "c");
    check_open_fails(third, TENON_ERR_NOT_FOUND, "shard 2 of 3 is missing*model-00002-of-00003.gguf");
    write_scratch_text("model-00002-of-00003.gguf", "<html></html>");
    check_open_fails(first, TENON_ERR_DAMAGED, "shard 2 of 3*web page");
    write_shard(2, 3, "a");
    check_open_fails(first, TENON_ERR_DAMAGED, "tensor a is duplicated*00001-of*00002-of");
    write_shard(2, 9, "b");
    check_open_fails(first, TENON_ERR_DAMAGED, "different models*9 tensors");
    const char *second = write_shard(2, 3, NULL);
    check_open_fails(first, TENON_ERR_DAMAGED, "hold 2 tensors*is 3");
    cr_assert_eq(rename(third, second), 0);
    write_shard(3, 3, "d");
    check_open_fails(first, TENON_ERR_DAMAGED, "should be shard 2 of 3*split.no 2");
    cr_assert_eq(rename(first, scratch_file("renamed.gguf")), 0);
    check_open_fails(scratch_file("renamed.gguf"), TENON_ERR_NOT_FOUND, "shard 1 of 3*NAME-00001-of-00003.gguf");
}
