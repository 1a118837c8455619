/* The JSON files of a model's folder. */
#ifndef TENON_LOADER_MODEL_FORMATS_JSON_FILE_H
#define TENON_LOADER_MODEL_FORMATS_JSON_FILE_H

#include <jansson.h>

#include <tenon/plugin/plugin.h>

/* Reads FOLDER/NAME, which must hold an object, as Python writes it and people save it. If the file is missing,
 * `*object` is NULL and the result is TENON_OK. The caller owns the object. */
tenon_status json_file_read(const char *folder, const char *name, json_t **object, tenon_fault *fault);

/* The same for a file that may hold any value. */
tenon_status json_file_read_any(const char *folder, const char *name, json_t **value, tenon_fault *fault);

#endif
