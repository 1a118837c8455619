/* Running another program. */
#ifndef TENON_SDK_OS_PROCESS_H
#define TENON_SDK_OS_PROCESS_H

#include "sdk/fault.h"

enum tenon_process_end {
    TENON_PROCESS_EXITED,
    TENON_PROCESS_SIGNALLED,
    TENON_PROCESS_TIMED_OUT,
    TENON_PROCESS_VANISHED /* the host collects its children itself, so only the output is known */
};

typedef struct tenon_process_result {
    enum tenon_process_end end;
    int number; /* the exit status, or the signal */
    size_t output_bytes;
} tenon_process_result;

/* Runs the program `arguments[0]` with no input, keeps the first `capacity` bytes of its standard output, and discards
 * its standard error. It is killed after `seconds`. Fails only if it cannot be started. */
tenon_status tenon_run_process(const char *const *arguments, uint32_t seconds, void *output, size_t capacity,
                               tenon_process_result *result, tenon_fault *fault);

#endif
