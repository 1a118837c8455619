/* Two tests that must fail, or else the check for races checks nothing. */
#include <pthread.h>

#include <criterion/criterion.h>

static void *count(void *counter)
{
    ++*(volatile int *)counter;
    return NULL;
}

Test(planted, race)
{
    static int counter;
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, count, &counter), 0);
    count(&counter);
    pthread_join(thread, NULL);
}

Test(planted, assertion)
{
    cr_assert_fail("planted");
}
