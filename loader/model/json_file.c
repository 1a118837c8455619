#include "model/json_file.h"

#include "sdk/bytes.h"
#include "sdk/os/file.h"

static tenon_status parse_file(const char *path, json_t **object, tenon_fault *fault)
{
    tenon_mapping mapping;
    TENON_TRY(tenon_map_file(path, &mapping, fault));
    json_error_t error;
    *object = json_loadb(mapping.data ? (const char *)mapping.data : "", mapping.bytes, JSON_ALLOW_NUL, &error);
    tenon_unmap_file(&mapping);
    if (json_is_object(*object))
        return TENON_OK;
    json_decref(*object);
    *object = NULL;
    return tenon_fail(fault, TENON_ERR_DAMAGED, "download the file again", "%s is not a JSON object (line %d: %s)",
                      path, error.line, error.text);
}

tenon_status json_file_read(const char *folder, const char *name, json_t **object, tenon_fault *fault)
{
    *object = NULL;
    tenon_bytes path = {0};
    tenon_status status = TENON_OK;
    if (!tenon_bytes_print(&path, "%s/%s", folder, name))
        status = tenon_fail_memory(fault, "a path");
    else if (tenon_path_kind(path.data) != TENON_PATH_MISSING)
        status = parse_file(path.data, object, fault);
    tenon_bytes_free(&path);
    return status;
}
