/* Checking what faults and notices say. */
#ifndef TENON_TESTS_SUPPORT_MESSAGES_H
#define TENON_TESTS_SUPPORT_MESSAGES_H

#include <tenon/plugin/plugin.h>

/* Shows the fault if `status` is a failure. */
void assert_ok(tenon_status status, const tenon_fault *fault);

/* `text` must hold each part of `parts`, in order. A star stands between them. */
void assert_mentions(const char *text, const char *parts);

/* The failure must have this code, a cause that mentions `parts`, and a remedy. */
void assert_refused(tenon_status status, const tenon_fault *fault, tenon_status code, const char *parts);

/* These collect notices: a runtime's callback, and a core that does nothing else. */
void hear_notice(void *user, const char *text, uint64_t text_len);
const tenon_core *listening_core(void);

/* The notices since the last call, a line each. */
const char *heard_notices(void);

#endif
