/* A folder's Jinja file, as people save it. */
#ifndef TENON_LOADER_MODEL_FORMATS_TEMPLATE_FILE_H
#define TENON_LOADER_MODEL_FORMATS_TEMPLATE_FILE_H

#include "sdk/bytes.h"

/* Appends the text, without a byte-order mark and with a newline for each CRLF, as Python reads it. Refuses UTF-16,
 * and what a failed download leaves. */
tenon_status template_file_read(const char *path, tenon_bytes *text, tenon_fault *fault);

#endif
