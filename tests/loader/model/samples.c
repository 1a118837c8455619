#include "loader/model/samples.h"

#include <string.h>

#include <criterion/criterion.h>

void add_sample(struct gguf_writer *writer)
{
    gguf_add_string(writer, "general.architecture", "quokka");
    gguf_add_u32(writer, "quokka.block_count", 2);
    gguf_add_array(writer, "tokens", GGUF_STRING, (const char *[]){"a", "", "\xFF\xFE"}, 3);
    gguf_add_array(writer, "scores", GGUF_F32, (float[]){0.5F, -1, 2}, 3);
    gguf_add_tensor(writer, "matrix", TENON_TYPE_F32, TENON_SHAPE(2, 3), (float[]){1, 2, 3, 4, 5, 6}, 24);
    gguf_add_tensor(writer, "private", PRIVATE_TYPE_ID, TENON_SHAPE(8), "abcdefgh", 8);
    gguf_add_tensor(writer, "blocks", TENON_TYPE_Q8_0, TENON_SHAPE(1, 2, 32), NULL, 68);
}

const char *write_sample(void)
{
    struct gguf_writer writer = {0};
    add_sample(&writer);
    return gguf_save(&writer, "sample.gguf");
}

const char *write_shard(uint32_t number, uint32_t tensor_total, const char *tensor)
{
    struct gguf_writer writer = {.alignment = number == 2 ? 64 : 0};
    if (number == 1)
        gguf_add_string(&writer, "general.architecture", "quokka");
    gguf_add_raw(&writer, "split.no", GGUF_U16, &(uint16_t){(uint16_t)(number - 1)}, 2);
    gguf_add_raw(&writer, "split.count", GGUF_U16, &(uint16_t){3}, 2);
    gguf_add_u32(&writer, "split.tensors.count", tensor_total);
    if (tensor)
        gguf_add_tensor(&writer, tensor, TENON_TYPE_F32, TENON_SHAPE(1), &(float){(float)number}, 4);
    return gguf_save(&writer, format_text("model-%05u-of-00003.gguf", number));
}

const char *write_safetensors(const char *relative, const char *header, const void *data, size_t bytes)
{
    tenon_bytes file = {0};
    tenon_bytes_append(&file, &(uint64_t){strlen(header)}, sizeof(uint64_t));
    tenon_bytes_append_string(&file, quoted(header));
    tenon_bytes_append(&file, data, bytes);
    const char *path = write_scratch_file(relative, file.data, file.length);
    tenon_bytes_free(&file);
    return path;
}

const char *write_one_weight(const char *relative, const char *tensor, float weight)
{
    const char *header = format_text("{`%s`:{`dtype`:`F32`,`shape`:[1],`data_offsets`:[0,4]}}", tensor);
    return write_safetensors(relative, header, &weight, sizeof weight);
}

void check_open_fails(const char *path, tenon_status code, const char *cause)
{
    tenon_source *source = NULL;
    tenon_fault fault;
    assert_refused(source_open(NULL, path, &source, &fault), &fault, code, cause);
    cr_assert_null(source);
}

tenon_datum element_of(const tenon_source *source, const char *key, uint64_t index, uint64_t kind)
{
    tenon_datum datum = {0};
    cr_assert(source->api->get_key(source, key, index, &datum), "%s is absent", key);
    cr_assert_eq(datum.kind, kind, "%s is of another kind", key);
    return datum;
}

const char *text_of(const tenon_source *source, const char *key, uint64_t index)
{
    const tenon_datum datum = element_of(source, key, index, TENON_DATUM_TEXT);
    return format_text("%.*s", (int)datum.text_len, datum.text);
}

float weight_of(tenon_source *source, const char *name, uint64_t index)
{
    const tenon_tensor *tensor = source->api->find_tensor(source, name);
    cr_assert_not_null(tensor, "%s is absent", name);
    float weight = 0;
    tensor->type->decode((const char *)tensor->data + index * tensor->type->block_bytes, 1, &weight);
    return weight;
}
