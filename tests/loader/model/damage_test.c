/* Whatever happens to a file or to memory, opening gives a fault or a source that can be read to its last byte. */
#include <string.h>

#include <criterion/criterion.h>

#include "loader/model/samples.h"
#include "sdk/checked.h"
#include "support/allocations.h"
#include "support/random.h"

#define MUTATIONS 1500

static void write_folder(void)
{
    write_scratch_json("m/config.json", "{`model_type`: `quokka`, `a`: {`b`: [1, 2.5], `c`: [{`d`: NaN}, `\\ud83d`]},"
                                        "`e`: 1000000000000000019884624838656}");
    write_scratch_json("m/generation_config.json", "{`do_sample`: false, `top_k`: 5, `\\u0000`: [`\\u0000`]}");
    write_scratch_json("m/model.safetensors.index.json", "{`weight_map`: {`a`: `one`, `b`: `two`, `c`: `two`}}");
    write_one_weight("m/one", "a", 1);
    write_safetensors("m/two",
                      "{`b`:{`dtype`:`F16`,`shape`:[2,1],`data_offsets`:[0,4]},"
                      "`c`:{`dtype`:`BOOL`,`shape`:[4],`data_offsets`:[4,8]}}",
                      "8 bytes", 8);
}

static const char *write_shards(void)
{
    write_shard(1, 3, "a");
    write_shard(2, 3, "b");
    return write_shard(3, 3, "c");
}

static bool lies_in_a_file(const tenon_source *source, const void *bytes, uint64_t count)
{
    for (uint64_t index = 0; source_file_at(source, index); index++) {
        size_t length = 0;
        const char *file = read_whole_file(source_file_at(source, index), &length);
        if (memmem(file, length, bytes, count))
            return true;
    }
    return false;
}

static void read_everything(tenon_source *source)
{
    bool is_array = false;
    for (uint64_t index = 0; source_key_at(source, index, &is_array); index++) {
        const char *key = source_key_at(source, index, &is_array);
        tenon_datum datum;
        for (uint64_t element = 0; source->api->get_key(source, key, element, &datum); element++) {
            if (datum.kind == TENON_DATUM_TEXT && source->api->format(source) == TENON_FORMAT_GGUF)
                cr_assert(lies_in_a_file(source, datum.text, datum.text_len));
        }
    }
    for (uint64_t index = 0; source->api->tensor_name(source, index); index++) {
        const tenon_tensor *tensor = source->api->find_tensor(source, source->api->tensor_name(source, index));
        struct tensor_summary summary;
        if (tensor && source_summarize_tensor(source, tensor->name, &summary))
            cr_assert(lies_in_a_file(source, tensor->data, summary.bytes));
    }
}

static bool opens(const char *path)
{
    tenon_source *source = NULL;
    tenon_fault fault;
    const tenon_status status = source_open(NULL, path, &source, &fault);
    if (status == TENON_OK)
        read_everything(source);
    else
        cr_assert(fault.code == status && status != TENON_ERR_NO_MEMORY && fault.cause[0] && fault.remedy[0]);
    source_close(source);
    return status == TENON_OK;
}

static void mutate(char *bytes, size_t length, uint64_t *seed)
{
    static const uint64_t extremes[] = {0, 1, 9, 0xFFFF, UINT32_MAX, INT64_MAX, UINT64_MAX - 31, UINT64_MAX};
    if (length == 0)
        return;
    const size_t at = random_bits(seed) % length;
    const size_t from = random_bits(seed) % length;
    const size_t count = tenon_min(1 + random_below(seed, 8), length - tenon_max(at, from));
    switch (random_below(seed, 3)) {
    case 0:
        bytes[at] = (char)(bytes[at] ^ 1 << random_below(seed, 8));
        break;
    case 1:
        memcpy(bytes + at, &extremes[random_below(seed, TENON_COUNT(extremes))], count);
        break;
    default:
        memmove(bytes + at, bytes + from, count);
    }
}

/* Damages the scratch file `victim` in many ways, and opens `path` after each. */
static void damage(const char *victim, const char *path)
{
    cr_assert(opens(path));
    size_t length = 0;
    const char *sound = read_whole_file(scratch_file(victim), &length);
    char *bytes = read_whole_file(scratch_file(victim), NULL);
    for (size_t cut = 0; cut < length; cut++) {
        write_scratch_file(victim, sound, cut);
        cr_assert_not(opens(path), "%s opens with %zu of its %zu bytes", victim, cut, length);
    }
    uint64_t seed = length;
    int opened = 0;
    for (int round = 0; round < MUTATIONS; round++) {
        memcpy(bytes, sound, length);
        for (int change = 0; change <= round % 3; change++)
            mutate(bytes, length, &seed);
        write_scratch_file(victim, bytes, length);
        opened += opens(path);
    }
    cr_assert(opened > 0 && opened < MUTATIONS);
    write_scratch_file(victim, sound, length);
}

Test(damage, to_a_gguf_file)
{
    damage("sample.gguf", write_sample());
}

Test(damage, to_a_shard)
{
    damage("model-00003-of-00003.gguf", write_shards());
}

Test(damage, to_a_folder)
{
    write_folder();
    damage("m/two", scratch_file("m"));
    damage("m/config.json", scratch_file("m"));
    damage("m/model.safetensors.index.json", scratch_file("m"));
}

static tenon_status open_and_change(const char *path, tenon_fault *fault)
{
    tenon_source *source = NULL;
    TENON_TRY(source_open(NULL, path, &source, fault));
    const tenon_source_api *api = source->api;
    tenon_tensor renamed = *api->find_tensor(source, api->tensor_name(source, 0));
    tenon_type type = *renamed.type;
    type.id = PRIVATE_TYPE_ID;
    renamed.name = "renamed";
    api->define_type(source, &type);
    api->define_tensor(source, &renamed);
    api->set_key(source, "new", &(tenon_datum){.kind = TENON_DATUM_TEXT, .text = "text", .text_len = 4}, 1);
    const tenon_status status = source_check(source, fault);
    source_close(source);
    return status;
}

Test(damage, any_allocation_may_fail)
{
    write_folder();
    const char *const paths[] = {write_sample(), write_shards(), scratch_file("m")};
    for (size_t index = 0; index < TENON_COUNT(paths); index++) {
        bool failed = true;
        for (long successes = 0; failed; successes++) {
            tenon_fault fault = {0};
            fail_allocation(successes);
            const tenon_status status = open_and_change(paths[index], &fault);
            failed = allocation_failed();
            cr_assert_eq(status, failed ? TENON_ERR_NO_MEMORY : TENON_OK, "after %ld: %s", successes, fault.cause);
        }
    }
}
