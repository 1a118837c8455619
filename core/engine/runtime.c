#include "engine/runtime.h"

#include "engine/results.h"
#include "sdk/os/memory.h"
#include "sdk/sized.h"

static void pass_notice(const tenon_core *core, const char *text, uint64_t text_len)
{
    const tenon_runtime *runtime = (const tenon_runtime *)core;
    if (runtime->notice)
        runtime->notice(runtime->notice_user, text, text_len);
}

static tenon_status create(const tenon_runtime_options *given, tenon_runtime **result, tenon_fault *fault)
{
    tenon_runtime_options options;
    TENON_TRY(tenon_read_sized(&options, sizeof options, given, "tenon_runtime_options", fault));
    tenon_runtime *runtime = tenon_allocate(1, sizeof *runtime);
    if (!runtime)
        return tenon_fail_memory(fault, "a runtime");
    runtime->core =
        (tenon_core){.size = sizeof runtime->core, .abi_revision = TENON_ABI_REVISION, .notice = pass_notice};
    runtime->references = 1;
    runtime->notice = options.notice;
    runtime->notice_user = options.notice_user;

    const tenon_status status =
        registry_create(&runtime->core, options.plugin_folders, options.plugin_folder_count, &runtime->registry, fault);
    if (status == TENON_OK)
        *result = runtime;
    else
        tenon_free(runtime);
    return status;
}

tenon_status tenon_runtime_create(const tenon_runtime_options *options, tenon_runtime **runtime, tenon_error **error)
{
    if (!runtime)
        return refuse_null(__func__, error);
    *runtime = NULL;
    tenon_fault fault = {0};
    return conclude(create(options, runtime, &fault), &fault, error);
}

tenon_runtime *runtime_retain(tenon_runtime *runtime)
{
    runtime->references++;
    return runtime;
}

void tenon_runtime_free(tenon_runtime *runtime)
{
    if (!runtime || --runtime->references > 0)
        return;
    registry_free(runtime->registry);
    tenon_free(runtime);
}

tenon_status tenon_runtime_plugins(tenon_runtime *runtime, tenon_text **json, tenon_error **error)
{
    if (json)
        *json = NULL;
    if (!runtime || !json)
        return refuse_null(__func__, error);
    tenon_fault fault = {0};
    return conclude(text_from_json(registry_report_plugins(runtime->registry), json, &fault), &fault, error);
}

tenon_status tenon_runtime_devices(tenon_runtime *runtime, tenon_text **json, tenon_error **error)
{
    if (json)
        *json = NULL;
    if (!runtime || !json)
        return refuse_null(__func__, error);
    tenon_fault fault = {0};
    return conclude(text_from_json(registry_report_devices(runtime->registry), json, &fault), &fault, error);
}

const char *tenon_version(void)
{
    return TENON_VERSION;
}

uint32_t tenon_abi_revision(void)
{
    return TENON_ABI_REVISION;
}
