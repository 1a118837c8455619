/* Making an allocation fail, in code that is linked into the test. */
#ifndef TENON_TESTS_SUPPORT_ALLOCATIONS_H
#define TENON_TESTS_SUPPORT_ALLOCATIONS_H

#include <stdbool.h>

/* Lets `successes` allocations through, and fails the one after them. */
void fail_allocation(long successes);

/* Whether that failure has happened. Calls it off if not. */
bool allocation_failed(void);

/* For the tests' own allocations. */
long suspend_allocation_failure(void);
void resume_allocation_failure(long pending);

#endif
