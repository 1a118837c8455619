/* The plugins that a search found, with a reason for each one that cannot be used. */
#ifndef TENON_LOADER_PLUGIN_REGISTRY_H
#define TENON_LOADER_PLUGIN_REGISTRY_H

#include <stdbool.h>

#include <jansson.h>

#include <tenon/plugin/arch.h>
#include <tenon/plugin/backend.h>
#include <tenon/plugin/parser.h>

struct registry;

typedef const void *table_finder(const char *name);

/* Searches `folders`, then the standard places. Runs no plugin's code. Keeps `core`.
 * The other functions may be called from any thread, concurrently. */
tenon_status registry_create(const tenon_core *core, const char *const *folders, uint32_t folder_count,
                             struct registry **registry, tenon_fault *fault);

/* Accepts NULL. Plugins stay loaded. */
void registry_free(struct registry *registry);

/* Tables are copies in this release's layout, with their required functions checked. */
struct arch_choice {
    const char *plugin; /* its name; lives as long as the registry */
    tenon_arch arch;
    tenon_tokenizer tokenizer; /* all zero if the plugin has none */
    tenon_parser parser;       /* likewise */
    table_finder *table;       /* for its other tables, as they are: read them with tenon_read_sized() */
};

/* Opens the first usable plugin that serves `architecture`. If none does, the result is TENON_ERR_NOT_FOUND
 * and the fault names the architecture, the folders searched and the plugins found. */
tenon_status registry_choose_arch(struct registry *registry, const char *architecture, struct arch_choice *choice,
                                  tenon_fault *fault);

/* The name of the first plugin whose manifest serves `architecture`, or NULL. Runs none of its code. */
const char *registry_name_arch(const struct registry *registry, const char *architecture, size_t length);

struct device_choice {
    const char *plugin; /* its name; lives as long as the registry */
    tenon_backend backend;
    int32_t priority;
    uint32_t index;
    tenon_device_info info;
};

/* Opens a device that has passed its probe. If it fails, the next candidate gets its turn. */
struct device_taker {
    tenon_status (*take)(void *user, const struct device_choice *choice, tenon_fault *why);
    void *user;
};

/* Takes the device called `name`, opening only the plugins of its family; a family alone ("cuda") means its first
 * device that works. With NULL, the best device. There is a notice for each better candidate that was passed over. */
tenon_status registry_choose_device(struct registry *registry, const char *name, const struct device_taker *taker,
                                    tenon_fault *fault);

/* The same choice, without opening the device. */
tenon_status registry_find_device(struct registry *registry, const char *name, struct device_choice *choice,
                                  tenon_fault *fault);

/* Takes the later devices of the family of `first` that have memory of their own, each through the backend that suits
 * it best, or tells why not. */
void registry_choose_siblings(struct registry *registry, const struct device_choice *first,
                              const struct device_taker *taker);

/* The reports of <tenon/runtime.h>. NULL if memory is short. */
json_t *registry_report_plugins(struct registry *registry);
json_t *registry_report_devices(struct registry *registry);

#endif
