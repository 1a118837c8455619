/* The tojson filter of transformers, which is Python's json.dumps(). */
#ifndef TENON_CORE_TEXT_TEMPLATE_BUILTINS_JSON_OUTPUT_H
#define TENON_CORE_TEXT_TEMPLATE_BUILTINS_JSON_OUTPUT_H

#include "text/template/builtins/builtin.h"

#define TOJSON_PARAMETERS "ensure_ascii indent separators sort_keys"

struct value filter_tojson(struct render *render, const struct call *call);

#endif
