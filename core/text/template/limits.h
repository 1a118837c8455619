/* What one template may use. docs/templates.md states these. */
#ifndef TENON_CORE_TEXT_TEMPLATE_LIMITS_H
#define TENON_CORE_TEXT_TEMPLATE_LIMITS_H

#include <stdint.h>

#define TEMPLATE_MAX_SOURCE_BYTES (UINT64_C(1) << 20)
#define TEMPLATE_MAX_STRING_BYTES (UINT64_C(64) << 20) /* the prompt too */
#define TEMPLATE_MAX_MEMORY_BYTES (UINT64_C(512) << 20)
#define TEMPLATE_MAX_RANGE 100000 /* as in Jinja's sandbox */

/* A runaway template is stopped soon, while a large request earns the steps that it needs. Some published templates
 * look back over all earlier messages for each one, hence the large share of a message. */
#define TEMPLATE_BASE_STEPS UINT64_C(20000000)
#define TEMPLATE_STEPS_PER_MESSAGE UINT64_C(40000)
#define TEMPLATE_STEPS_PER_BYTE UINT64_C(10)
#define TEMPLATE_MAX_STEPS UINT64_C(200000000)

/* These keep a render within a 512 KiB stack. */
#define TEMPLATE_MAX_SYNTAX_DEPTH 100
#define TEMPLATE_MAX_REQUEST_DEPTH 128
#define TEMPLATE_MAX_DEPTH 400

#endif
