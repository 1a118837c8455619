/* What a model file may hold. Beyond these the refusal is immediate (docs/files.md). */
#ifndef TENON_LOADER_MODEL_LIMITS_H
#define TENON_LOADER_MODEL_LIMITS_H

#include <stdint.h>

#define MOST_KEYS (UINT64_C(1) << 16)
#define MOST_TENSORS (UINT64_C(1) << 20)
#define MOST_ARRAY_ELEMENTS (UINT64_C(1) << 24)
#define MOST_TOKENS (UINT64_C(1) << 22)
#define MOST_STRING_BYTES (UINT64_C(256) << 20)
#define MOST_HEADER_BYTES (UINT64_C(1) << 30)
#define MOST_NAME_BYTES UINT64_C(1024)
#define MOST_SHARDS UINT64_C(65535)
#define MOST_NESTING 32
#define MOST_JSON_BYTES (UINT64_C(256) << 20)
#define MOST_JSON_VALUES (UINT64_C(1) << 24)

#endif
