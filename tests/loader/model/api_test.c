#include <stdio.h>
#include <string.h>

#include <criterion/criterion.h>

#include "loader/model/samples.h"
#include "sdk/types/types.h"

static tenon_source *source;
static const tenon_source_api *api;

static void open_sample(void)
{
    source = open_source(write_sample());
    api = source->api;
}

static void close_sample(void)
{
    source_close(source);
}

TestSuite(api, .init = open_sample, .fini = close_sample);

static void check_failure(tenon_status code, const char *cause)
{
    tenon_fault fault;
    assert_refused(source_check(source, &fault), &fault, code, cause);
    source_clear_failure(source);
}

Test(api, keys_are_copied_replaced_and_removed)
{
    char text[] = "abc";
    const tenon_datum texts[] = {{.kind = TENON_DATUM_TEXT}, {.kind = TENON_DATUM_TEXT, .text = text, .text_len = 2}};
    api->set_key(source, "tokens", texts, 2);
    text[0] = 'x';
    cr_assert_str_eq(text_of(source, "tokens", 1), "ab");
    cr_assert_not(api->get_key(source, "tokens", 2, &(tenon_datum){0}));

    api->set_key(source, "number", &(tenon_datum){.kind = TENON_DATUM_INTEGER, .integer = 7}, 1);
    cr_assert_eq(element_of(source, "number", 0, TENON_DATUM_INTEGER).real, 7);
    api->set_key(source, "tokens", NULL, 0);
    cr_assert_eq(api->key_count(source, "tokens"), 0);
    cr_assert_eq(api->status(source), TENON_OK);
}

Test(api, wrong_keys_are_the_plugins_failure)
{
    api->set_key(source, "mixed", (tenon_datum[]){{.kind = TENON_DATUM_REAL}, {.kind = TENON_DATUM_BOOL}}, 2);
    check_failure(TENON_ERR_PLUGIN, "element 1 of the key mixed");
    api->set_key(source, "kindless", &(tenon_datum){0}, 1);
    check_failure(TENON_ERR_PLUGIN, "kindless has the kind 0");
    api->set_key(source, "null", &(tenon_datum){.kind = TENON_DATUM_TEXT, .text_len = 1}, 1);
    check_failure(TENON_ERR_PLUGIN, "is NULL");
    api->set_key(source, NULL, NULL, 0);
    check_failure(TENON_ERR_PLUGIN, "without a name");
}

Test(api, the_first_failure_sticks_and_stops_changes)
{
    tenon_fault unended;
    memset(&unended, 'x', sizeof unended);
    unended.code = TENON_OK;
    api->fail(source, &unended);
    api->fail(source, &(tenon_fault){TENON_ERR_IO, "later", "none"});
    api->remove_tensor(source, "matrix");
    api->set_key(source, "tokens", NULL, 0);
    cr_assert_null(api->define_tensor(source, api->find_tensor(source, "matrix")));
    cr_assert(source_has_tensor(source, "matrix") && api->key_count(source, "tokens") == 3);
    check_failure(TENON_ERR_PLUGIN, "xxx");

    cr_assert_null(api->allocate(source, UINT64_MAX));
    check_failure(TENON_ERR_NO_MEMORY, "out of memory");
}

static tenon_status make_no_rows(const tenon_tensor *tensor, uint64_t first, uint64_t count, void *rows,
                                 tenon_fault *fault)
{
    (void)first;
    (void)count;
    (void)rows;
    return tenon_fail(fault, TENON_ERR_PLUGIN, "none", "%s is never made", tensor->name);
}

Test(api, a_recipe_is_copied_and_outlives_the_names_of_its_inputs)
{
    const tenon_tensor *matrix = api->find_tensor(source, "matrix");
    const tenon_tensor *inputs[] = {matrix};
    char name[] = "recipe";
    tenon_tensor recipe = *matrix;
    recipe.data = NULL;
    recipe.make_rows = make_no_rows;
    recipe.name = name;
    recipe.inputs = inputs;
    recipe.input_count = 1;
    recipe.parameters = name;
    recipe.parameter_bytes = sizeof name;
    const tenon_tensor *copy = api->define_tensor(source, &recipe);
    name[0] = '\0';
    inputs[0] = NULL;
    api->remove_tensor(source, "matrix");

    cr_assert(copy == api->find_tensor(source, "recipe") && !api->find_tensor(source, "matrix"));
    cr_assert_str_eq(copy->parameters, "recipe");
    cr_assert_str_eq(copy->inputs[0]->name, "matrix");
    cr_assert_str_eq(api->tensor_name(source, 0), "matrix");
    cr_assert_str_eq(api->tensor_name(source, 3), "recipe");

    recipe.name = "orphan";
    cr_assert_null(api->define_tensor(source, &recipe));
    check_failure(TENON_ERR_PLUGIN, "orphan is made from a tensor that is missing");
}

Test(api, tensors_of_older_and_newer_plugins_are_read_by_size)
{
    struct {
        tenon_tensor tensor;
        uint64_t added;
    } given = {*api->find_tensor(source, "matrix"), 0};
    given.tensor.size = sizeof given;
    cr_assert_eq(api->define_tensor(source, &given.tensor)->size, sizeof(tenon_tensor));
    given.added = 1;
    cr_assert_null(api->define_tensor(source, &given.tensor));
    check_failure(TENON_ERR_UNSUPPORTED, "tenon_tensor");

    given.tensor.size = offsetof(tenon_tensor, make_rows);
    given.tensor.make_rows = make_no_rows;
    cr_assert_null(api->define_tensor(source, &given.tensor)->make_rows);
}

static void check_definition(tenon_tensor *tensor, tenon_status code, const char *cause)
{
    cr_assert_null(api->define_tensor(source, tensor));
    check_failure(code, cause);
    *tensor = *api->find_tensor(source, "matrix");
}

Test(api, wrong_tensors_are_refused)
{
    tenon_tensor tensor = *api->find_tensor(source, "matrix");
    tensor.shape.rank = TENON_MAX_RANK + 1;
    check_definition(&tensor, TENON_ERR_PLUGIN, "too many dimensions");
    tensor.shape.dims[0] = 1000;
    check_definition(&tensor, TENON_ERR_PLUGIN, "[1000, 3]*does not fit in*sample.gguf");
    tensor.data = NULL;
    check_definition(&tensor, TENON_ERR_PLUGIN, "either data or make_rows");
    tensor.type = NULL;
    check_definition(&tensor, TENON_ERR_PLUGIN, "type is NULL");
    tensor.type = tenon_type_by_id(TENON_TYPE_Q4_0);
    check_definition(&tensor, TENON_ERR_DAMAGED, "multiple of 32");
    tensor.name = NULL;
    check_definition(&tensor, TENON_ERR_PLUGIN, "without a name");
}

static tenon_type private_type(uint32_t like)
{
    tenon_type type = *tenon_type_by_id(like);
    type.id = PRIVATE_TYPE_ID;
    return type;
}

Test(api, a_type_gives_meaning_to_the_tensors_that_wait_for_it)
{
    cr_assert(source_has_tensor(source, "private") && !api->find_tensor(source, "private"));
    check_failure(TENON_ERR_UNSUPPORTED, "private*type id 173");
    tenon_type type = private_type(TENON_TYPE_U8);
    api->define_type(source, &type);
    api->define_type(source, &type);
    cr_assert_eq(weight_of(source, "private", 7), 'h');
    cr_assert_eq(api->status(source), TENON_OK);

    type.id = TENON_TYPE_F32;
    api->define_type(source, &type);
    check_failure(TENON_ERR_PLUGIN, "belongs to F32");
    type.block_weights = 0;
    api->define_type(source, &type);
    check_failure(TENON_ERR_PLUGIN, "size of its blocks");
}

Test(api, a_type_too_large_for_the_file_is_refused)
{
    const tenon_type type = private_type(TENON_TYPE_F64);
    api->define_type(source, &type);
    check_failure(TENON_ERR_DAMAGED, "private*takes 64 bytes*only 32");
    cr_assert_null(api->find_tensor(source, "private"));
}

Test(api, released_pages_return)
{
    char *owned = api->allocate(source, 1 << 16);
    memset(owned, 1, 1 << 16);
    source_release_pages(source, owned, 1 << 16);
    source_release_pages(source, api->find_tensor(source, "matrix")->data, UINT64_MAX);
    cr_assert(owned[1 << 15] == 1 && weight_of(source, "matrix", 2) == 3);
}

/* Names in order would make a tree without balance a list, too deep for the stack. */
Test(api, many_names_in_order_are_all_found)
{
    enum { COUNT = 100000 };
    tenon_tensor tensor = *api->find_tensor(source, "matrix");
    char name[32];
    tensor.name = name;
    for (int index = 0; index < COUNT; index++) {
        snprintf(name, sizeof name, "%d", index < COUNT / 2 ? index : COUNT / 2 * 3 - 1 - index);
        api->define_tensor(source, &tensor);
    }
    int found = 0;
    for (int index = 0; index < COUNT + 10; index++) {
        snprintf(name, sizeof name, "%d", index);
        found += source_has_tensor(source, name);
    }
    cr_assert_eq(found, COUNT);
}
