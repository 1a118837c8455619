#include "fuzz/harness.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "sdk/c_strings.h"
#include "sdk/os/mapping.h"
#include "sdk/os/path.h"
#include "sdk/utf8.h"

static const struct target targets[] = {
    {"gguf", FORM_BINARY, fuzz_gguf},         {"safetensors", FORM_JSON, fuzz_safetensors},
    {"manifest", FORM_BINARY, fuzz_manifest}, {"sequence", FORM_BINARY, fuzz_sequence},
    {"tokenizer", FORM_JSON, fuzz_tokenizer}, {"template", FORM_TEXT, fuzz_template},
    {"grammar", FORM_TEXT, fuzz_grammar},     {"schema", FORM_JSON, fuzz_schema},
    {"adapter", FORM_BINARY, fuzz_adapter},   {"importance", FORM_BINARY, fuzz_importance},
};

static tenon_runtime *runtime;
static char folder[PATH_MAX / 2];

void break_promise(const char *promise)
{
    fprintf(stderr, "broken promise: %s\n", promise);
    abort();
}

static bool is_utf8(const char *text, size_t length)
{
    return tenon_utf8_valid_length(text, length) == length;
}

static void require_explained(const char *cause, const char *remedy)
{
    require(cause[0] && remedy[0], "a failure has a cause and a remedy");
    require(is_utf8(cause, strlen(cause)) && is_utf8(remedy, strlen(remedy)), "a failure is told in UTF-8");
}

bool succeeded(tenon_status status, tenon_error **error)
{
    require(tenon_error_code(*error) == status, "an error has the code that was returned");
    if (status != TENON_OK)
        require_explained(tenon_error_cause(*error), tenon_error_remedy(*error));
    tenon_error_free(*error);
    *error = NULL;
    return status == TENON_OK;
}

bool passed(tenon_status status, const tenon_fault *fault)
{
    if (status != TENON_OK)
        require_explained(fault->cause, fault->remedy);
    return status == TENON_OK;
}

static void hear_notice(void *user, const char *text, uint64_t length)
{
    (void)user;
    require(length > 0 && is_utf8(text, length), "a notice is UTF-8");
}

static void remove_folder(void)
{
    tenon_arena arena = {0};
    tenon_fault fault;
    const char *const *names = NULL;
    if (tenon_list_folder(&arena, folder, "", &names, &fault) == TENON_OK) {
        for (; *names; names++)
            put_file(*names, (struct input){0});
    }
    tenon_arena_free(&arena);
    rmdir(folder);
}

const struct target *start_target(const char *name)
{
    const struct target *target = targets;
    while (target < targets + TENON_COUNT(targets) && strcmp(target->name, name) != 0)
        target++;
    require(target < targets + TENON_COUNT(targets), "the target is one of those in tests/fuzz/harness.c");

    const char *parent = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/tenon-fuzz-XXXXXX", parent ? parent : "/tmp");
    require(mkdtemp(folder) && atexit(remove_folder) == 0, "there is a scratch folder");

    const char *const plugins = PLUGINS;
    const tenon_runtime_options options = {
        .size = sizeof options, .plugin_folder_count = 1, .plugin_folders = &plugins, .notice = hear_notice};
    require(tenon_runtime_create(&options, &runtime, NULL) == TENON_OK, "a runtime starts");
    return target;
}

tenon_runtime *shared_runtime(void)
{
    return runtime;
}

const char *scratch_folder(void)
{
    return folder;
}

struct input take_part(struct input *rest)
{
    const char *end = rest->data ? memchr(rest->data, '\0', rest->length) : NULL;
    const struct input part = {rest->data, end ? (size_t)(end - rest->data) : rest->length};
    *rest = end ? (struct input){end + 1, rest->length - part.length - 1} : (struct input){0};
    return part;
}

const char *put_file(const char *name, struct input input)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    unlink(path);
    if (!input.data)
        return path;
    FILE *file = fopen(path, "wb");
    require(file && fwrite(input.data, 1, input.length, file) == input.length && fclose(file) == 0,
            "a scratch file is written");
    return path;
}
