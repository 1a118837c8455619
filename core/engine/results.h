/* Errors and texts, as they are handed to the host. */
#ifndef TENON_CORE_ENGINE_RESULTS_H
#define TENON_CORE_ENGINE_RESULTS_H

#include <jansson.h>

#include "sdk/bytes.h"

/* The last step of an exported function: passes `status` on, and gives the host an error for a failure. */
tenon_status conclude(tenon_status status, const tenon_fault *fault, tenon_error **error);

/* The failure of an exported function that was given a NULL. */
tenon_status refuse_null(const char *function, tenon_error **error);

/* Takes `bytes` and leaves them empty, whether or not it succeeds. */
tenon_status text_from_bytes(tenon_bytes *bytes, tenon_text **text, tenon_fault *fault);

/* Takes the reference to `json`, which is NULL if memory ran short. */
tenon_status text_from_json(json_t *json, tenon_text **text, tenon_fault *fault);

#endif
