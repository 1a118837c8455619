/* Taking a graph through its scenario with the reference operations. */
#ifndef TENON_TESTS_CONFORMANCE_INTERPRETER_H
#define TENON_TESTS_CONFORMANCE_INTERPRETER_H

#include "conformance/record.h"

tenon_status record_reference(const struct graph *graph, struct record *record, tenon_fault *fault);

#endif
