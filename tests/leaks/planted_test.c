#include <criterion/criterion.h>
#include <stdlib.h>

static void *volatile latest;

Test(planted, leaks)
{
    for (int i = 0; i < 10; i++)
        latest = malloc(100);
    cr_assert_not_null(latest);
}
