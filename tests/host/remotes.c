#include "host/remotes.h"

#include <dlfcn.h>
#include <string.h>

#include "host/models.h"
#include "support/paths.h"

#define FOLDER "tests/host/remote"

static const void *table_of(const char *plugin, const char *name)
{
    void *library = dlopen(build_file(plugin), RTLD_NOW);
    cr_assert_not_null(library);
    const void *(*table)(const char *) = NULL;
    *(void **)&table = dlsym(library, "tenon_plugin_table");
    return table(name);
}

struct remote_device *connect_remotes(const struct remote_device *devices, size_t count)
{
    cr_assert_lt(count, MOST_REMOTE_DEVICES);
    struct remote_control *control =
        (struct remote_control *)table_of(FOLDER "/backend-remote.so", REMOTE_CONTROL_TABLE);
    *control = (struct remote_control){.cpu = table_of("lib/tenon/backend-cpu.so", TENON_BACKEND_TABLE)};
    memcpy(control->devices, devices, count * sizeof *devices);
    if (strcmp(devices[count - 1].name, "cpu") != 0)
        control->devices[count] =
            (struct remote_device){.name = "cpu", .flags = TENON_DEVICE_HOST_POOL, .memory = PLENTY};
    return control->devices;
}

struct remote_device *connect_remote(const char *declined, uint64_t memory)
{
    return connect_remotes(&(struct remote_device){.name = "remote:0", .declined = declined, .memory = memory}, 1);
}

tenon_status try_remote_model(const char *path, tenon_model_options options, tenon_model **model, tenon_error **error)
{
    options.size = sizeof options;
    options.threads = 1;
    tenon_runtime *runtime = open_runtime(build_file(FOLDER));
    const tenon_status status = tenon_model_open(runtime, path, &options, model, error);
    tenon_runtime_free(runtime);
    return status;
}

tenon_model *open_remote_model(const char *path, tenon_model_options options)
{
    tenon_model *model = NULL;
    ASSERT_OK(try_remote_model(path, options, &model, &error));
    return model;
}

tenon_context *open_remote_family(const char *family, tenon_context_options options)
{
    tenon_model *model = open_remote_model(family_file(family), (tenon_model_options){.device = "remote:0"});
    options.kv_type = "f32";
    return open_sole_context(model, options);
}
