/* tenon-conformance: holds a backend to the reference operations. */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "conformance/suite.h"
#include "sdk/sized.h"

#define EXIT_USAGE 2
#define EXIT_SKIPPED 77
#define CPU_THREADS 3 /* divides few sizes */

static const char usage[] =
    "usage: tenon-conformance PLUGIN.so [DEVICE] [--only TEXT] [--matrices TYPES] [--described TEXT]\n"
    "  DEVICE            such as cuda:1; the plugin's first if left out\n"
    "  --only TEXT       run the cases with TEXT in their names\n"
    "  --matrices TYPES  multiply only these, such as F32,Q4_K\n"
    "  --described TEXT  skip all, with status 77, unless TEXT is in the device's description\n";

struct request {
    const char *plugin;
    const char *device;
    const char *only;
    const char *matrices;
    const char *described;
};

static bool parse(int argc, char **argv, struct request *request)
{
    *request = (struct request){.only = "", .described = ""};
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--only") == 0 && i + 1 < argc)
            request->only = argv[++i];
        else if (strcmp(argv[i], "--matrices") == 0 && i + 1 < argc)
            request->matrices = argv[++i];
        else if (strcmp(argv[i], "--described") == 0 && i + 1 < argc)
            request->described = argv[++i];
        else if (argv[i][0] == '-' || request->device)
            return false;
        else if (request->plugin)
            request->device = argv[i];
        else
            request->plugin = argv[i];
    }
    return request->plugin != NULL;
}

static void print_notice(const tenon_core *core, const char *text, uint64_t text_len)
{
    (void)core;
    (void)fprintf(stderr, "%.*s\n", (int)text_len, text);
}

static const tenon_core core = {sizeof core, TENON_ABI_REVISION, print_notice};

static tenon_status open_plugin(const char *path, tenon_backend *backend, tenon_fault *fault)
{
    const char *remedy = "name a backend plugin that this machine can load";
    tenon_bytes local = {0}; /* without a slash, dlopen would search for it */
    insist(tenon_bytes_print(&local, "%s%s", strchr(path, '/') ? "" : "./", path), "out of memory");
    void *library = dlopen(local.data, RTLD_NOW | RTLD_LOCAL);
    tenon_bytes_free(&local);
    if (!library)
        return tenon_fail(fault, TENON_ERR_NOT_FOUND, remedy, "%s", dlerror());

    const void *(*table)(const char *name) = NULL;
    const void *symbol = dlsym(library, "tenon_plugin_table");
    memcpy(&table, &symbol, sizeof table);
    const tenon_backend *found = table ? table(TENON_BACKEND_TABLE) : NULL;
    if (!found || found->size < offsetof(tenon_backend, fence))
        return tenon_fail(fault, TENON_ERR_PLUGIN, remedy, "%s has no whole table %s", path, TENON_BACKEND_TABLE);
    return tenon_read_sized(backend, sizeof *backend, found, TENON_BACKEND_TABLE, fault);
}

static tenon_status find_device(const tenon_backend *backend, const char *name, uint32_t *index,
                                tenon_device_info *info, tenon_fault *fault)
{
    for (*index = 0;; ++*index) {
        *info = (tenon_device_info){.size = sizeof *info};
        const tenon_status status = backend->describe_device(&core, *index, info, fault);
        if (status == TENON_ERR_NOT_FOUND && *index > 0)
            return tenon_fail(fault, status, "leave the device out to test the first", "the plugin has no device %s",
                              name);
        if (status != TENON_OK || !name || strcmp(info->name, name) == 0)
            return status;
    }
}

static tenon_status open_suite(const struct request *request, struct suite *suite, tenon_device_info *info,
                               tenon_fault *fault)
{
    tenon_backend *backend = &suite->backend;
    uint32_t index = 0;
    TENON_TRY(open_plugin(request->plugin, backend, fault));
    TENON_TRY(find_device(backend, request->device, &index, info, fault));
    suite->target.backend = suite->lone_thread.backend = backend;

    const bool is_cpu = strcmp(info->name, "cpu") == 0;
    tenon_device_options options = {.size = sizeof options, .threads = is_cpu ? CPU_THREADS : 0};
    TENON_TRY(backend->open_device(&core, index, &options, &suite->target.device, fault));
    options.threads = 1;
    return is_cpu ? backend->open_device(&core, index, &options, &suite->lone_thread.device, fault) : TENON_OK;
}

static int run_suite(struct suite *suite, const tenon_device_info *info, const char *described)
{
    printf("%s: %s\n", info->name, info->description);
    if (!strstr(info->description, described)) {
        printf("skipped: the description lacks \"%s\"\n", described);
        return EXIT_SKIPPED;
    }

    judge_rows(suite);
    judge_products(suite);
    judge_elementwise(suite);
    judge_attention(suite);
    judge_recurrence(suite);
    judge_patterns(suite);
    judge_foreign(suite);
    printf("%u passed, %u failed, %u skipped\n", suite->passed, suite->failed, suite->skipped);
    return suite->failed == 0 && suite->passed > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    struct request request;
    if (!parse(argc, argv, &request)) {
        (void)fputs(usage, stderr);
        return EXIT_USAGE;
    }

    struct suite suite = {.only = request.only, .matrices = request.matrices};
    tenon_device_info info;
    tenon_fault fault = {0};
    int exit_status = EXIT_FAILURE;
    if (open_suite(&request, &suite, &info, &fault) == TENON_OK)
        exit_status = run_suite(&suite, &info, request.described);
    else
        (void)fprintf(stderr, "tenon-conformance: %s\n%s\n", fault.cause, fault.remedy);

    if (suite.target.device)
        suite.target.backend->close_device(suite.target.device);
    if (suite.lone_thread.device)
        suite.lone_thread.backend->close_device(suite.lone_thread.device);
    return exit_status;
}
