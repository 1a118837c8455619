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

/* A core that only collects notices. */
const tenon_core *listening_core(void);

/* The notices since the last call, a line each. */
const char *heard_notices(void);

#endif
