#include <string.h>
#include <sys/stat.h>

#include <criterion/criterion.h>

#include "loader/model/samples.h"
#include "model/purpose.h"

#define QUANTS_WEIGHTS 1024

Test(gguf, reads_both_versions_at_any_alignment)
{
    const uint32_t alignments[] = {0, 1, 24, 64, 4096};
    for (uint32_t index = 0; index < TENON_COUNT(alignments); index++) {
        struct gguf_writer writer = {.version = 2 + index % 2, .alignment = alignments[index]};
        add_sample(&writer);
        tenon_source *source = open_source(gguf_save(&writer, "no-extension"));
        cr_assert_eq(source->api->format(source), TENON_FORMAT_GGUF);
        cr_assert_eq(source->api->key_count(source, "tokens"), 3);
        cr_assert_str_empty(text_of(source, "tokens", 1));
        cr_assert_str_eq(text_of(source, "tokens", 2), "\xFF\xFE");
        cr_assert_eq(element_of(source, "scores", 1, TENON_DATUM_REAL).real, -1);
        cr_assert(tenon_shape_equal(&source->api->find_tensor(source, "matrix")->shape, TENON_SHAPE(2, 3)));
        cr_assert_eq(weight_of(source, "matrix", 5), 6);
        source_close(source);
    }
}

Test(gguf, reads_numbers_of_every_width)
{
    static const struct {
        enum gguf_type type;
        size_t bytes;
        int64_t integer;
        double real;
    } cases[] = {{GGUF_U8, 1, 255, 255},
                 {GGUF_I8, 1, -1, -1},
                 {GGUF_U16, 2, 65535, 65535},
                 {GGUF_I16, 2, -1, -1},
                 {GGUF_U32, 4, UINT32_MAX, UINT32_MAX},
                 {GGUF_I32, 4, -1, -1},
                 {GGUF_U64, 8, INT64_MAX, 0x1p64},
                 {GGUF_I64, 8, -1, -1}};
    struct gguf_writer writer = {0};
    for (size_t index = 0; index < TENON_COUNT(cases); index++)
        gguf_add_raw(&writer, format_text("%zu", index), cases[index].type, &(int64_t){-1}, cases[index].bytes);
    gguf_add_raw(&writer, "double", GGUF_F64, &(double){0.1}, 8);
    gguf_add_raw(&writer, "bool", GGUF_BOOL, "\2", 1);
    tenon_source *source = open_source(gguf_save(&writer, "numbers.gguf"));
    for (size_t index = 0; index < TENON_COUNT(cases); index++) {
        const tenon_datum datum = element_of(source, format_text("%zu", index), 0, TENON_DATUM_INTEGER);
        cr_assert(datum.integer == cases[index].integer && datum.real == cases[index].real, "case %zu", index);
    }
    cr_assert_eq(element_of(source, "double", 0, TENON_DATUM_REAL).real, 0.1);
    cr_assert_eq(element_of(source, "bool", 0, TENON_DATUM_BOOL).integer, 1);
    source_close(source);
}

/* A key that is `depth` arrays, one inside the other. */
static void add_nested_arrays(struct gguf_writer *writer, int depth)
{
    gguf_add_raw(writer, "nested", GGUF_ARRAY, NULL, 0);
    for (int level = 1; level < depth; level++)
        tenon_bytes_append(&writer->keys, (uint32_t[]){GGUF_ARRAY, 1, 0}, 12);
    tenon_bytes_append(&writer->keys, (uint32_t[]){GGUF_U32, 1, 0, 7}, 16);
}

Test(gguf, passes_over_arrays_of_arrays)
{
    struct gguf_writer writer = {0};
    add_nested_arrays(&writer, 3);
    add_sample(&writer);
    tenon_source *source = open_source(gguf_save(&writer, "nested.gguf"));
    cr_assert_eq(source->api->key_count(source, "nested"), 0);
    cr_assert_str_eq(text_of(source, "general.architecture", 0), "quokka");
    assert_mentions(heard_notices(), "ignoring the key nested");
    source_close(source);

    add_nested_arrays(&writer, 100000);
    check_open_fails(gguf_save(&writer, "deep.gguf"), TENON_ERR_LIMIT, "levels of arrays");
}

Test(gguf, says_what_a_wrong_file_is)
{
    static const struct {
        const char *bytes;
        size_t length; /* 0 for a string */
        tenon_status code;
        const char *cause;
    } cases[] = {
        {"", 0, TENON_ERR_DAMAGED, "empty"},
        {"\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0weights", 23, TENON_ERR_DAMAGED, "zeros"},
        {"version https://git-lfs.github.com/spec/v1\r\noid sha256:00\r\n", 0, TENON_ERR_DAMAGED, "Git LFS pointer"},
        {"\xEF\xBB\xBF\n <!doctype html><title>Sign in</title>", 0, TENON_ERR_DAMAGED, "web page"},
        {"{\"error\":\n\"Invalid credentials\"}", 0, TENON_ERR_DAMAGED, "JSON*Invalid credentials"},
        {"Entry not found", 0, TENON_ERR_DAMAGED, "text*Entry not found"},
        {"PK\3\4", 0, TENON_ERR_UNSUPPORTED, "zip"},
        {"\x80\2\x8A", 0, TENON_ERR_UNSUPPORTED, "pickle"},
        {"\3757zXZ", 0, TENON_ERR_UNSUPPORTED, "xz"},
        {"tjgg\3", 0, TENON_ERR_UNSUPPORTED, "old GGML format"},
        {"\2\0\0\0\0\0\0\0{}", 10, TENON_ERR_UNSUPPORTED, "safetensors"},
        {"GGUF\0\0\0\3", 8, TENON_ERR_UNSUPPORTED, "big-endian"},
        {"GGUF\1\0\0\0", 8, TENON_ERR_UNSUPPORTED, "version 1"},
        {"GGUF\4\0\0\0", 8, TENON_ERR_UNSUPPORTED, "version 4"},
        {"GG", 0, TENON_ERR_DAMAGED, "incomplete*has 2 bytes"},
        {"\x91\x02\x03", 0, TENON_ERR_DAMAGED, "bytes 91 02 03"},
    };
    for (size_t index = 0; index < TENON_COUNT(cases); index++) {
        const size_t length = cases[index].length ? cases[index].length : strlen(cases[index].bytes);
        check_open_fails(write_scratch_file("model.gguf", cases[index].bytes, length), cases[index].code,
                         format_text("model.gguf*%s", cases[index].cause));
    }
}

Test(gguf, says_what_is_wrong_with_a_path)
{
    check_open_fails("", TENON_ERR_INVALID, "empty");
    check_open_fails(scratch_file("absent.safetensors"), TENON_ERR_NOT_FOUND, "absent.safetensors does not exist");
    check_open_fails(link_scratch_file("link", "nowhere"), TENON_ERR_NOT_FOUND, "link to a file that does not exist");
    cr_assert_eq(mkfifo(scratch_file("pipe"), S_IRWXU), 0);
    check_open_fails(scratch_file("pipe"), TENON_ERR_INVALID, "a pipe");
}

static void check_refused(struct gguf_writer *writer, tenon_status code, const char *cause)
{
    check_open_fails(gguf_save(writer, "wrong.gguf"), code, cause);
}

Test(gguf, refuses_wrong_keys)
{
    struct gguf_writer writer = {0};
    gguf_add_u32(&writer, "twice", 1);
    gguf_add_u32(&writer, "twice", 2);
    check_refused(&writer, TENON_ERR_DAMAGED, "twice*duplicated");
    gguf_add_u32(&writer, "", 1);
    check_refused(&writer, TENON_ERR_DAMAGED, "zeros in place of a name");
    gguf_add_raw(&writer, "odd", 13, "", 1);
    check_refused(&writer, TENON_ERR_DAMAGED, "odd*type 13");
    gguf_add_u32(&writer, "general.alignment", 0);
    check_refused(&writer, TENON_ERR_DAMAGED, "general.alignment*at least 1");
}

Test(gguf, refuses_counts_beyond_the_limits_or_the_file)
{
    struct gguf_writer writer = {.key_count = 65537};
    check_refused(&writer, TENON_ERR_LIMIT, "65537 keys*65536");
    writer.tensor_count = UINT64_MAX;
    check_refused(&writer, TENON_ERR_LIMIT, "tensors*1048576");
    writer.tensor_count = 1 << 20;
    check_refused(&writer, TENON_ERR_DAMAGED, "inside its header");
    gguf_add_raw(&writer, "long", GGUF_STRING, &(uint64_t){UINT64_MAX - 7}, 8);
    check_refused(&writer, TENON_ERR_LIMIT, "long*bytes in a string");
    gguf_add_raw(&writer, "many", GGUF_ARRAY, (uint32_t[]){GGUF_U64, 0, 1U << 29}, 12);
    check_refused(&writer, TENON_ERR_LIMIT, "many*elements in an array");
    gguf_add_raw(&writer, "many", GGUF_ARRAY, (uint32_t[]){GGUF_STRING, 1 << 24, 0}, 12);
    check_refused(&writer, TENON_ERR_DAMAGED, "inside its header");
    gguf_add_u32(&writer, format_text("%01025d", 0), 1);
    check_refused(&writer, TENON_ERR_LIMIT, "1025 bytes in a name");
}

Test(gguf, refuses_wrong_tensors)
{
    struct gguf_writer writer = {0};
    add_sample(&writer);
    gguf_add_tensor(&writer, "matrix", TENON_TYPE_F32, TENON_SHAPE(1), NULL, 4);
    check_refused(&writer, TENON_ERR_DAMAGED, "matrix is duplicated");
    gguf_add_tensor(&writer, "greedy", TENON_TYPE_F32, TENON_SHAPE(9), NULL, 32);
    add_sample(&writer);
    check_refused(&writer, TENON_ERR_DAMAGED, "greedy*matrix*overlap");
    gguf_add_tensor(&writer, "ragged", TENON_TYPE_Q8_0, TENON_SHAPE(2, 48), NULL, 102);
    check_refused(&writer, TENON_ERR_DAMAGED, "wrong.gguf*ragged*[2, 48]*multiple of 32");
    gguf_add_tensor(&writer, "vast", TENON_TYPE_Q4_0, TENON_SHAPE(UINT64_C(1) << 32, UINT64_C(1) << 32), NULL, 0);
    check_refused(&writer, TENON_ERR_DAMAGED, "vast*fits in no file");
    gguf_add_tensor(&writer, "cut", TENON_TYPE_F32, TENON_SHAPE(100), NULL, 36);
    check_refused(&writer, TENON_ERR_DAMAGED, "unfinished download*has 100 bytes*at least 464");

    writer.alignment = 4;
    add_sample(&writer);
    writer.alignment = 0;
    check_refused(&writer, TENON_ERR_DAMAGED, "private*24*alignment, 32");
}

static void check_no_model(struct gguf_writer *writer, tenon_status code, const char *cause)
{
    tenon_source *source = open_source(gguf_save(writer, "other.gguf"));
    tenon_fault fault;
    assert_refused(source_require_model(source, &fault), &fault, code, cause);
    source_close(source);
}

Test(gguf, tells_companion_files_from_models)
{
    const char *const kinds[][2] = {{"adapter", "LoRA"}, {"mmproj", "projector"}, {"imatrix", "importance matrix"}};
    struct gguf_writer writer = {0};
    for (size_t index = 0; index < TENON_COUNT(kinds); index++) {
        add_sample(&writer);
        gguf_add_string(&writer, "general.type", kinds[index][0]);
        check_no_model(&writer, TENON_ERR_INVALID, kinds[index][1]);
    }
    check_no_model(&writer, TENON_ERR_INVALID, "no tensors");
    gguf_add_u32(&writer, "general.architecture", 7);
    gguf_add_tensor(&writer, "weight", TENON_TYPE_F32, TENON_SHAPE(1), NULL, 4);
    check_no_model(&writer, TENON_ERR_DAMAGED, "general.architecture is missing or is not text");

    tenon_source *source = open_source(write_sample());
    tenon_fault fault;
    assert_ok(source_require_model(source, &fault), &fault);
    source_close(source);
}

/* Each tensor NAME has its weights in NAME.expected. Returns how many were compared. */
static int compare_with_expected(const char *path)
{
    tenon_source *source = open_source(path);
    int compared = 0;
    for (uint64_t index = 0; source->api->tensor_name(source, index); index++) {
        const tenon_tensor *tensor = source->api->find_tensor(source, source->api->tensor_name(source, index));
        const char *expected = format_text("%s.expected", tensor->name);
        if (!source_has_tensor(source, expected))
            continue;
        float weights[QUANTS_WEIGHTS];
        cr_assert_eq(tenon_shape_elements(&tensor->shape), QUANTS_WEIGHTS);
        tensor->type->decode(tensor->data, QUANTS_WEIGHTS / tensor->type->block_weights, weights);
        for (uint64_t i = 0; i < QUANTS_WEIGHTS; i++)
            cr_assert_eq(weights[i], weight_of(source, expected, i), "%s differs", tensor->name);
        compared++;
    }
    source_close(source);
    return compared;
}

Test(gguf, extra_files_of_every_type_decode_exactly)
{
    cr_assert_eq(compare_with_expected(extra_fixture("quants.gguf")), 22);
    cr_assert_eq(compare_with_expected(extra_fixture("quants-ollama.gguf")), 1);
}
