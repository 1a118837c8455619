/* Jansson's objects can hold a key with a NUL, as some vocabularies have, but its parser refuses one. So a NUL
 * passes through the parser in disguise, as three code points that Unicode reserves for a program's own use. */
#ifndef TENON_LOADER_MODEL_JSON_NUL_H
#define TENON_LOADER_MODEL_JSON_NUL_H

#include <jansson.h>

#define DISGUISED_NUL "\xEF\xB7\x90\xEF\xB7\xAF\xEF\xB7\x91"

/* A copy of `value` with a NUL for each disguised one, in keys and strings. NULL if memory is short. */
json_t *json_nul_reveal(json_t *value);

#endif
