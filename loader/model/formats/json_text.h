/* The JSON of a file, as Python writes it. */
#ifndef TENON_LOADER_MODEL_FORMATS_JSON_TEXT_H
#define TENON_LOADER_MODEL_FORMATS_JSON_TEXT_H

#include <tenon/plugin/plugin.h>

#include "json/read.h"

enum { READ_ANY_VALUE = 1 << 8 }; /* beside json_read()'s flags: it need not be an object */

/* `path` is for messages. */
tenon_status json_text_parse(const char *path, const char *text, size_t length, unsigned flags, json_t **object,
                             tenon_fault *fault);

#endif
