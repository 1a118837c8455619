/* Holding one record to another, within the tolerance of a precision. */
#ifndef TENON_TESTS_CONFORMANCE_COMPARE_H
#define TENON_TESTS_CONFORMANCE_COMPARE_H

#include "conformance/record.h"

/* Compares the sequence `only`, or EVERY_SEQUENCE. */
tenon_status record_compare(const struct graph *graph, const struct record *wanted, const struct record *got,
                            enum precision precision, uint32_t only, tenon_fault *fault);

#endif
