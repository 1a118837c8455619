#include "model/formats/json_file.h"

#include <string.h>

#include "model/formats/identify.h"
#include "model/formats/json_text.h"
#include "model/limits.h"
#include "sdk/bytes.h"
#include "sdk/os/path.h"
#include "sdk/utf8.h"

#define UTF16_MARK 0xFEFF

/* Beyond ASCII, JSON has only strings, so each unit can become an escape; pairs then join up by themselves. */
static tenon_status parse_utf16(const char *path, const tenon_mapping *file, size_t high_byte, unsigned flags,
                                json_t **object, tenon_fault *fault)
{
    tenon_bytes text = {0};
    for (size_t at = 0; at + 1 < file->bytes && text.length <= MOST_JSON_BYTES && !text.failed; at += 2) {
        const unsigned unit = (unsigned)file->data[at + high_byte] << 8 | file->data[at + 1 - high_byte];
        if (unit < 0x80)
            tenon_bytes_append(&text, &(char){(char)unit}, 1);
        else if (at > 0 || unit != UTF16_MARK)
            tenon_bytes_print(&text, "\\u%04x", unit);
    }
    const tenon_status status =
        text.failed ? tenon_fail_memory(fault, path)
                    : json_text_parse(path, tenon_bytes_string(&text), text.length, flags, object, fault);
    tenon_bytes_free(&text);
    return status;
}

static tenon_status parse_mapping(const char *path, const tenon_mapping *file, unsigned flags, json_t **object,
                                  tenon_fault *fault)
{
    TENON_TRY(identify_placeholder(path, file, fault));
    if (tenon_mapping_has_at(file, 0, "\xFF\xFE\0\0", 4) || tenon_mapping_has_at(file, 0, "\0\0\xFE\xFF", 4))
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "save it as UTF-8", "%s is in UTF-32", path);
    if (tenon_mapping_has_at(file, 0, "\xFF\xFE", 2) || tenon_mapping_has_at(file, 0, "{\0", 2))
        return parse_utf16(path, file, 1, flags, object, fault);
    if (tenon_mapping_has_at(file, 0, "\xFE\xFF", 2) || tenon_mapping_has_at(file, 0, "\0{", 2))
        return parse_utf16(path, file, 0, flags, object, fault);
    const size_t start = tenon_mapping_has_at(file, 0, TENON_BYTE_ORDER_MARK, strlen(TENON_BYTE_ORDER_MARK))
                             ? strlen(TENON_BYTE_ORDER_MARK)
                             : 0;
    return json_text_parse(path, (const char *)file->data + start, file->bytes - start, flags, object, fault);
}

static tenon_status parse_file(const char *path, unsigned flags, json_t **object, tenon_fault *fault)
{
    tenon_mapping file;
    TENON_TRY(tenon_map_file(path, &file, fault));
    const tenon_status status = parse_mapping(path, &file, flags, object, fault);
    tenon_unmap_file(&file);
    return status;
}

static tenon_status read_in_folder(const char *folder, const char *name, unsigned flags, json_t **object,
                                   tenon_fault *fault)
{
    *object = NULL;
    tenon_arena arena = {0};
    const char *path = tenon_path_join(&arena, folder, name);
    tenon_status status = TENON_OK;
    if (!path)
        status = tenon_fail_memory(fault, "a path");
    else if (tenon_path_kind(path) != TENON_PATH_MISSING)
        status = parse_file(path, flags, object, fault);
    tenon_arena_free(&arena);
    return status;
}

tenon_status json_file_read(const char *folder, const char *name, json_t **object, tenon_fault *fault)
{
    return read_in_folder(folder, name, 0, object, fault);
}

tenon_status json_file_read_any(const char *folder, const char *name, json_t **value, tenon_fault *fault)
{
    return read_in_folder(folder, name, READ_ANY_VALUE, value, fault);
}
