/* Choosing an architecture plugin, and the report of all plugins. search.c makes a registry. */
#include "plugin/registry.h"

#include <string.h>

#include "json/report.h"
#include "plugin/open.h"
#include "plugin/refusals.h"
#include "sdk/os/path.h"

tenon_status registry_choose_arch(struct registry *registry, const char *architecture, struct arch_choice *choice,
                                  tenon_fault *fault)
{
    struct refusals refusals = {0};
    for (const struct plugin *plugin = registry->plugins; plugin; plugin = plugin->next) {
        const struct manifest *manifest = &plugin->manifest;
        if (!manifest_is(manifest, KIND_ARCH) || !manifest_serves(manifest, architecture, strlen(architecture)))
            continue;
        struct tables tables;
        tenon_fault why;
        if (!plugin_is_hidden(plugin, &why) && plugin_open(plugin, &tables, &why) == TENON_OK) {
            *choice = (struct arch_choice){.plugin = manifest->name,
                                           .arch = tables.arch,
                                           .tokenizer = tables.tokenizer,
                                           .parser = tables.parser,
                                           .table = tables.find};
            return refusals_announce(&refusals, registry, plugin, fault);
        }
        refusals_add(&refusals, plugin, &why);
    }
    tenon_fault_set(
        fault, TENON_ERR_NOT_FOUND,
        "put a plugin for it (arch-NAME.so) in one of those folders, or add its folder to TENON_PLUGIN_PATH",
        "no usable plugin serves the architecture \"%.200s\"", architecture);
    return refusals_explain(&refusals, registry, KIND_ARCH, fault);
}

const char *registry_name_arch(const struct registry *registry, const char *architecture, size_t length)
{
    for (const struct plugin *plugin = registry->plugins; plugin; plugin = plugin->next) {
        const struct manifest *manifest = &plugin->manifest;
        if (!plugin->cause && manifest_is(manifest, KIND_ARCH) && manifest_serves(manifest, architecture, length))
            return manifest->name;
    }
    return NULL;
}

static json_t *describe_folder(const struct folder *folder)
{
    const bool is_there = folder->path[0] == '/' && tenon_path_kind(folder->path) == TENON_PATH_FOLDER;
    json_t *report = report_set(json_object(), "path", report_string(folder->path));
    report = report_set(report, "origin", report_string(folder->origin));
    report = report_set(report, "found", json_boolean(is_there));
    return report_set(report, "reason", report_string(folder->reason));
}

static json_t *describe_plugin(const struct plugin *plugin)
{
    const struct manifest *manifest = &plugin->manifest;
    json_t *serves = json_array();
    for (size_t index = 0; index < manifest->serves_count; index++)
        serves = report_append(serves, report_string(manifest->serves[index]));

    struct tables tables;
    tenon_fault why;
    const bool is_usable = !plugin_is_hidden(plugin, &why) && plugin_open(plugin, &tables, &why) == TENON_OK;

    json_t *report = report_set(json_object(), "path", report_string(plugin->path));
    report = report_set(report, "kind", report_string(manifest->kind));
    report = report_set(report, "name", report_string(manifest->name));
    report = report_set(report, "version", report_string(manifest->version));
    report = report_set(report, "serves", serves);
    report = report_set(report, "toolkit", report_string(manifest->toolkit));
    report = report_set(report, "least_driver", report_string(manifest->least_driver));
    report = report_set(report, "targets", report_string(manifest->targets));
    report = report_set(report, "usable", json_boolean(is_usable));
    report = report_set(report, "reason", report_string(is_usable ? NULL : why.cause));
    return report_set(report, "remedy", report_string(is_usable ? NULL : why.remedy));
}

json_t *registry_report_plugins(struct registry *registry)
{
    json_t *folders = json_array();
    for (const struct folder *folder = registry->folders; folder; folder = folder->next)
        folders = report_append(folders, describe_folder(folder));
    json_t *plugins = json_array();
    for (const struct plugin *plugin = registry->plugins; plugin; plugin = plugin->next)
        plugins = report_append(plugins, describe_plugin(plugin));
    return report_set(report_set(json_object(), "folders", folders), "plugins", plugins);
}
