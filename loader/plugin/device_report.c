/* The report of a registry's devices, with the backends that were rejected for each. */
#include <string.h>

#include "json_report.h"
#include "plugin/backends.h"

struct survey {
    const struct registry *registry;
    json_t *devices;  /* the best first */
    json_t *by_name;  /* those that are never the default, and so come last */
    json_t *failures; /* {"plugin", "reason"} for each backend in turn, or null for one that did not fail */
    bool is_short_of_memory;
};

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static json_t *describe_rejection(const struct plugin *plugin, const char *reason)
{
    json_t *rejection = report_set(json_object(), "plugin", report_string(plugin->manifest.name));
    rejection = report_set(rejection, "path", report_string(plugin->path));
    return report_set(rejection, "reason", report_string(reason));
}

static json_t *describe_device(const struct device_choice *device)
{
    json_t *report = report_set(json_object(), "name", report_string(device->info.name));
    report = report_set(report, "description", report_string(device->info.description));
    report = report_set(report, "plugin", report_string(device->plugin));
    report = report_set(report, "memory_total", report_count(device->info.memory_total));
    report = report_set(report, "memory_free", report_count(device->info.memory_free));
    return report_set(report, "rejected", json_array());
}

static void append(struct survey *survey, json_t *array, json_t *element)
{
    survey->is_short_of_memory |= json_array_append_new(array, element) != 0;
}

static json_t *find_listed(const json_t *devices, const char *name)
{
    for (size_t index = 0; index < json_array_size(devices); index++) {
        if (strcmp(text_of(json_array_get(devices, index), "name"), name) == 0)
            return json_array_get(devices, index);
    }
    return NULL;
}

static void list_device(struct survey *survey, const struct plugin *plugin, const struct device_choice *device)
{
    json_t *listed = find_listed(survey->devices, device->info.name);
    if (!listed)
        listed = find_listed(survey->by_name, device->info.name);
    if (listed)
        append(survey, json_object_get(listed, "rejected"),
               describe_rejection(plugin, "another backend for this device ranks higher"));
    else
        append(survey, device->info.flags & TENON_DEVICE_BY_NAME ? survey->by_name : survey->devices,
               describe_device(device));
}

static void survey_backend(struct survey *survey, const struct plugin *plugin)
{
    struct device_choice device;
    tenon_fault why;
    tenon_status status = backend_first_device(survey->registry, plugin, &device, &why);
    const bool has_devices = status == TENON_OK;
    for (; status == TENON_OK; status = backend_next_device(survey->registry, &device, &why))
        list_device(survey, plugin, &device);
    const bool is_sound = has_devices && status == TENON_ERR_NOT_FOUND;
    append(survey, survey->failures, is_sound ? json_null() : describe_rejection(plugin, why.cause));
}

/* A failure is shown with the devices of its family. If there are none, with the one that is used instead. */
static void attach_failure(struct survey *survey, const struct plugin *plugin, json_t *failure)
{
    bool is_shown = false;
    for (size_t index = 0; index < json_array_size(survey->devices); index++) {
        const json_t *device = json_array_get(survey->devices, index);
        if (backend_serves_device(plugin, text_of(device, "name"))) {
            append(survey, json_object_get(device, "rejected"), json_incref(failure));
            is_shown = true;
        }
    }
    const json_t *best = json_array_get(survey->devices, 0);
    if (!is_shown && best)
        append(survey, json_object_get(best, "rejected"), json_incref(failure));
}

json_t *registry_report_devices(struct registry *registry)
{
    struct survey survey = {registry, json_array(), json_array(), json_array(), false};
    for (const struct plugin *plugin = backend_after(registry, NULL); plugin; plugin = backend_after(registry, plugin))
        survey_backend(&survey, plugin);
    survey.is_short_of_memory |= json_array_extend(survey.devices, survey.by_name) != 0;

    const struct plugin *plugin = NULL;
    for (size_t index = 0; index < json_array_size(survey.failures) && !survey.is_short_of_memory; index++) {
        plugin = backend_after(registry, plugin);
        json_t *failure = json_array_get(survey.failures, index);
        if (!json_is_null(failure))
            attach_failure(&survey, plugin, failure);
    }
    json_decref(survey.by_name);
    json_decref(survey.failures);
    if (!survey.is_short_of_memory)
        return survey.devices;
    json_decref(survey.devices);
    return NULL;
}
