/* JSON as Python writes it, which is more than the standard allows. */
#ifndef TENON_LOADER_MODEL_JSON_TEXT_H
#define TENON_LOADER_MODEL_JSON_TEXT_H

#include <jansson.h>

#include <tenon/plugin/plugin.h>

/* Parses UTF-8 that must hold an object, unless Jansson's `flags` have JSON_DECODE_ANY. NaN becomes null, an infinity
 * the largest real, an integer beyond 64 bits a real, and half a surrogate pair U+FFFD. Keys and strings may hold NULs.
 * `path` is for messages. */
tenon_status json_text_parse(const char *path, const char *text, size_t length, size_t flags, json_t **object,
                             tenon_fault *fault);

#endif
