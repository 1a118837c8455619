/* Runs Criterion's tests under ThreadSanitizer, each in a child process, and reports them as TAP.
 *
 * Criterion's own runner cannot start there: it maps shared memory at addresses that the sanitizer has reserved. These
 * definitions take the place of those that its macros call. Every failed assertion ends its test. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <criterion/criterion.h>

#define SKIPPED 77

/* The linker marks the ends of the sections in which Test() and TestSuite() leave their pointers. */
extern struct criterion_test *tests_start[] __asm__("__start_cr_tst");
extern struct criterion_test *tests_end[] __asm__("__stop_cr_tst");
extern struct criterion_suite *suites_start[] __asm__("__start_cr_sts") __attribute__((weak));
extern struct criterion_suite *suites_end[] __asm__("__stop_cr_sts") __attribute__((weak));

void criterion_internal_test_setup(void)
{
}

void criterion_internal_test_main(void (*fn)(void))
{
    fn();
}

void criterion_internal_test_teardown(void)
{
}

void criterion_send_assert(struct criterion_assert_stats *stats)
{
    fprintf(stderr, "%s:%u: %s\n", stats->file, stats->line, stats->message);
    criterion_abort_test();
}

void criterion_abort_test(void)
{
    _exit(EXIT_FAILURE);
}

void criterion_skip_test(const char *format, ...)
{
    fprintf(stderr, "%s\n", format);
    _exit(SKIPPED);
}

static struct criterion_test_extra_data settings_of_suite(const char *name)
{
    for (struct criterion_suite **suite = suites_start; suite != suites_end; suite++) {
        if (*suite && strcmp((*suite)->name, name) == 0)
            return *(*suite)->data;
    }
    return (struct criterion_test_extra_data){0};
}

static void call(void (*function)(void))
{
    if (function)
        function();
}

/* The sanitizer changes the exit status of a process in which it found a race. */
static _Noreturn void run_in_child(const struct criterion_test *test)
{
    const struct criterion_test_extra_data suite = settings_of_suite(test->category);
    alarm((unsigned)(test->data->timeout > 0 ? test->data->timeout : suite.timeout));
    call(suite.init);
    call(test->data->init);
    test->test();
    call(test->data->fini);
    call(suite.fini);
    exit(EXIT_SUCCESS);
}

static bool passes(const struct criterion_test *test)
{
    const pid_t child = fork();
    if (child == 0)
        run_in_child(test);
    int status = 0;
    const bool exited = child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status);
    const bool skipped = exited && WEXITSTATUS(status) == SKIPPED;
    const bool ok = skipped || (exited && WEXITSTATUS(status) == EXIT_SUCCESS);
    printf("%s - %s::%s%s\n", ok ? "ok" : "not ok", test->category, test->name, skipped ? " # SKIP" : "");
    fflush(stdout);
    return ok;
}

int main(void)
{
    bool all_pass = true;
    for (struct criterion_test **test = tests_start; test != tests_end; test++) {
        if (*test)
            all_pass &= passes(*test);
    }
    return all_pass ? EXIT_SUCCESS : EXIT_FAILURE;
}
