#include "model/formats/template_file.h"

#include <inttypes.h>
#include <string.h>

#include "model/formats/identify.h"
#include "model/limits.h"
#include "sdk/checked.h"
#include "sdk/utf8.h"

static bool holds(const tenon_mapping *file, uint64_t within, const char *bytes, size_t count)
{
    return memmem(file->data, tenon_min(file->bytes, within), bytes, count) != NULL;
}

static tenon_status check_text(const char *path, const tenon_mapping *file, tenon_fault *fault)
{
    if (file->bytes > MOST_STRING_BYTES)
        return tenon_fail(fault, TENON_ERR_LIMIT, "check that it is the right file",
                          "%s has %" PRIu64 " bytes, and the limit is %" PRIu64, path, file->bytes, MOST_STRING_BYTES);
    const bool is_wide = holds(file, 2, "\xFF\xFE", 2) || holds(file, 4, "\xFE\xFF", 2) || holds(file, 3, "{\0", 2);
    if (is_wide)
        return tenon_fail(fault, TENON_ERR_UNSUPPORTED, "save it as UTF-8", "%s is in UTF-16 or UTF-32", path);
    const bool has_jinja = holds(file, file->bytes, "{{", 2) || holds(file, file->bytes, "{%", 2);
    if (!has_jinja || holds(file, 32, "<!DOCTYPE", strlen("<!DOCTYPE")) ||
        holds(file, 32, "<!doctype", strlen("<!doctype")))
        return identify_stranger(path, file, "a Jinja template", fault);
    return TENON_OK;
}

static tenon_status append_text(const char *path, const tenon_mapping *file, tenon_bytes *text, tenon_fault *fault)
{
    TENON_TRY(check_text(path, file, fault));
    const size_t mark = strlen(TENON_BYTE_ORDER_MARK);
    for (uint64_t at = tenon_mapping_has_at(file, 0, TENON_BYTE_ORDER_MARK, mark) ? mark : 0; at < file->bytes; at++) {
        if (file->data[at] != '\r' || at + 1 == file->bytes || file->data[at + 1] != '\n')
            tenon_bytes_append(text, &file->data[at], 1);
    }
    return text->failed ? tenon_fail_memory(fault, "the chat template") : TENON_OK;
}

tenon_status template_file_read(const char *path, tenon_bytes *text, tenon_fault *fault)
{
    tenon_mapping file;
    TENON_TRY(tenon_map_file(path, &file, fault));
    const tenon_status status = file.bytes > 0 ? append_text(path, &file, text, fault) : TENON_OK;
    tenon_unmap_file(&file);
    return status;
}
