#include "api.h"

#include <string.h>

#include "sdk/os/library.h"

#define LIBRARY "libvulkan.so.1"
#define REMEDY_INSTALL "install the Vulkan loader and a driver for the GPU (libvulkan1, mesa-vulkan-drivers)"

tenon_status api_check(VkResult result, const char *doing, tenon_fault *fault)
{
    if (result == VK_SUCCESS || result == VK_INCOMPLETE)
        return TENON_OK;
    if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY || result == VK_ERROR_OUT_OF_HOST_MEMORY)
        return tenon_fail(fault, TENON_ERR_NO_MEMORY,
                          "free some memory, or use a shorter context or fewer layers on the GPU (-c, -ngl)",
                          "Vulkan ran out of the %s's memory while %s",
                          result == VK_ERROR_OUT_OF_HOST_MEMORY ? "host" : "device", doing);
    if (result == VK_ERROR_DEVICE_LOST)
        return tenon_fail(fault, TENON_ERR_DEVICE,
                          "open the model again; if a watchdog reset the GPU, use smaller steps (-b)",
                          "the device was lost while %s", doing);
    return tenon_fail(fault, TENON_ERR_DEVICE, "update the driver, or choose another device",
                      "Vulkan failed while %s, with the result %d", doing, (int)result);
}

#define FIND_FUNCTION(name)                                                                                            \
    api->name = (PFN_##name)api->find(api->instance, #name);                                                           \
    missing = api->name ? missing : #name;

static tenon_status find_functions(struct api *api, tenon_fault *fault)
{
    const char *missing = NULL;
    FUNCTIONS(FIND_FUNCTION)
    if (missing)
        return tenon_fail(fault, TENON_ERR_NOT_FOUND, REMEDY_INSTALL, "the Vulkan loader is too old: it lacks %s",
                          missing);
    return TENON_OK;
}

tenon_status api_open(struct api *api, tenon_fault *fault)
{
    *api = (struct api){0};
    void *symbol = NULL;
    if (tenon_library_symbol(LIBRARY, "vkGetInstanceProcAddr", &symbol, fault) != TENON_OK || !symbol)
        return tenon_fail(fault, TENON_ERR_NOT_FOUND, REMEDY_INSTALL, "there is no Vulkan loader (" LIBRARY ")");
    memcpy(&api->find, &symbol, sizeof symbol);

    const VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .pEngineName = "tenon", .apiVersion = VK_API_VERSION_1_3};
    const VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                       .pApplicationInfo = &application};
    const PFN_vkCreateInstance create = (PFN_vkCreateInstance)api->find(NULL, "vkCreateInstance");
    VkInstance instance = NULL;
    const VkResult result = create ? create(&info, NULL, &instance) : VK_ERROR_INCOMPATIBLE_DRIVER;
    if (result != VK_SUCCESS)
        return tenon_fail(fault, TENON_ERR_NOT_FOUND, REMEDY_INSTALL, "no Vulkan driver starts (result %d)",
                          (int)result);
    api->instance = instance;
    return find_functions(api, fault);
}

void api_close(struct api *api)
{
    if (api->vkDestroyInstance)
        api->vkDestroyInstance(api->instance, NULL);
}
