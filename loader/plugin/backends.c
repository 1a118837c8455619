#include "plugin/backends.h"

#include <string.h>

#include "plugin/open.h"
#include "plugin/refusals.h"

#define MOST_DEVICES 256

const struct plugin *backend_after(const struct registry *registry, const struct plugin *previous)
{
    const struct plugin *best = NULL;
    bool is_later = false;
    for (const struct plugin *plugin = registry->plugins; plugin; plugin = plugin->next) {
        const int32_t priority = plugin->manifest.priority;
        const bool is_after = !previous || priority < previous->manifest.priority ||
                              (priority == previous->manifest.priority && is_later);
        if (is_after && manifest_is(&plugin->manifest, KIND_BACKEND) && (!best || priority > best->manifest.priority))
            best = plugin;
        is_later |= plugin == previous;
    }
    return best;
}

bool backend_serves_device(const struct plugin *plugin, const char *name)
{
    return manifest_serves(&plugin->manifest, name, strcspn(name, ":"));
}

static tenon_status describe(const struct registry *registry, struct device_choice *device, tenon_fault *why)
{
    tenon_device_info *info = &device->info;
    *info = (tenon_device_info){.size = sizeof *info};
    tenon_fault told = {0};
    tenon_status status = TENON_ERR_NOT_FOUND;
    if (device->index < MOST_DEVICES)
        status = device->backend.describe_device(registry->core, device->index, info, &told);

    /* What a plugin wrote may lack its NUL. */
    info->name[sizeof info->name - 1] = '\0';
    info->description[sizeof info->description - 1] = '\0';
    told.cause[sizeof told.cause - 1] = '\0';
    told.remedy[sizeof told.remedy - 1] = '\0';
    if (status != TENON_OK)
        return tenon_fail(why, status, told.remedy, "%s", told.cause[0] ? told.cause : "it found no device");
    if (!info->name[0])
        return tenon_fail(why, TENON_ERR_PLUGIN, "report this to the plugin's author", "its device %u has no name",
                          device->index);
    return TENON_OK;
}

tenon_status backend_first_device(const struct registry *registry, const struct plugin *plugin,
                                  struct device_choice *device, tenon_fault *why)
{
    if (plugin_is_hidden(plugin, why))
        return TENON_ERR_NOT_FOUND;
    struct tables tables;
    TENON_TRY(plugin_open(plugin, &tables, why));
    *device = (struct device_choice){.plugin = plugin->manifest.name, .backend = tables.backend};
    return describe(registry, device, why);
}

tenon_status backend_next_device(const struct registry *registry, struct device_choice *device, tenon_fault *why)
{
    device->index++;
    return describe(registry, device, why);
}

static bool is_wanted(const tenon_device_info *info, const char *name)
{
    if (!name)
        return !(info->flags & TENON_DEVICE_BY_NAME);
    const size_t length = strlen(name);
    return strncmp(info->name, name, length) == 0 && (info->name[length] == '\0' || info->name[length] == ':');
}

static tenon_status find_device(const struct registry *registry, const struct plugin *plugin, const char *name,
                                struct device_choice *device, tenon_fault *why)
{
    TENON_TRY(backend_first_device(registry, plugin, device, why));
    tenon_bytes others = {0};
    tenon_status status = TENON_OK;
    while (status == TENON_OK && !is_wanted(&device->info, name)) {
        tenon_bytes_print(&others, "%s%s", others.length > 0 ? ", " : "", device->info.name);
        status = backend_next_device(registry, device, why);
    }
    if (status == TENON_ERR_NOT_FOUND)
        tenon_fault_set(
            why, status, "name one of the devices that there are", "%s %s",
            name ? "it has only" : "it has only devices that must be asked for by name:", tenon_bytes_string(&others));
    tenon_bytes_free(&others);
    return status;
}

tenon_status registry_choose_device(struct registry *registry, const char *name, struct device_choice *choice,
                                    tenon_fault *fault)
{
    struct refusals refusals = {0};
    for (const struct plugin *plugin = backend_after(registry, NULL); plugin;
         plugin = backend_after(registry, plugin)) {
        if (name && !backend_serves_device(plugin, name))
            continue;
        tenon_fault why;
        if (find_device(registry, plugin, name, choice, &why) == TENON_OK)
            return refusals_announce(&refusals, registry, plugin, fault);
        refusals_add(&refusals, plugin, &why);
    }
    const char *remedy = "use a name that `tenon devices` lists, or put a backend (backend-NAME.so) in one of those "
                         "folders or in TENON_PLUGIN_PATH";
    if (name)
        tenon_fault_set(fault, TENON_ERR_NOT_FOUND, remedy, "there is no device called \"%.200s\"", name);
    else
        tenon_fault_set(fault, TENON_ERR_NOT_FOUND, remedy, "no usable backend offers a device");
    return refusals_explain(&refusals, registry, KIND_BACKEND, fault);
}
