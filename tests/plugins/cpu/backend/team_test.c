#include <criterion/criterion.h>
#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

#include "sdk/fault.h"
#include "support/allocations.h"
#include "team.h"

#define ITEMS 37
#define ROUNDS 100

TestSuite(team, .timeout = 120);

static struct team *make_team(uint32_t size)
{
    struct team *team = NULL;
    tenon_fault fault;
    cr_assert_eq(team_create(size, &team, &fault), TENON_OK);
    cr_assert_eq(team_size(team), size);
    return team;
}

/* Plain integers, so that ThreadSanitizer sees any barrier that fails to order them. */
struct tally {
    uint32_t claims[ITEMS];
    atomic_uint mistakes;
};

static void claim_items(const struct worker *worker, struct tally *tally)
{
    for (uint32_t item = 0; team_claim(worker, ITEMS, &item);)
        tally->claims[item]++;
}

static void claim_shares(const struct worker *worker, struct tally *tally)
{
    for (struct share share = {.total = ITEMS}; team_claim_share(worker, &share);) {
        for (uint64_t item = share.first; item < share.end; item++)
            tally->claims[item]++;
    }
}

/* In one round of four, the first worker is left to do everyone's stretch. */
static void claim_in_rounds(const struct worker *worker, void *argument)
{
    struct tally *tally = argument;
    for (uint32_t round = 1; round <= ROUNDS; round++) {
        if (round % 2 == 1)
            claim_items(worker, tally);
        else if (round % 4 == 0 || worker->index == 0)
            claim_shares(worker, tally);
        team_barrier(worker);
        for (uint32_t item = 0; item < ITEMS; item++)
            atomic_fetch_add(&tally->mistakes, tally->claims[item] != round);
        team_barrier(worker);
    }
    team_claim(worker, ITEMS, &(uint32_t){0}); /* the next run must start afresh even so */
}

Test(team, hands_out_each_item_once_a_round)
{
    static const uint32_t sizes[] = {1, 2, 3, 16};
    for (size_t i = 0; i < TENON_COUNT(sizes); i++) {
        struct team *team = make_team(sizes[i]);
        for (int run = 0; run < 2; run++) {
            struct tally tally = {0};
            team_run(team, claim_in_rounds, &tally);
            cr_assert_eq(tally.mistakes, 0);
            cr_assert_eq(tally.claims[ITEMS - 1], ROUNDS);
        }
        team_free(team);
    }
}

struct sighting {
    bool blocks_signals;
    clockid_t clock;
};

static void report_in(const struct worker *worker, void *argument)
{
    struct sighting *sighting = (struct sighting *)argument + worker->index;
    sigset_t mask;
    pthread_sigmask(SIG_SETMASK, NULL, &mask);
    sighting->blocks_signals = sigismember(&mask, SIGINT) && sigismember(&mask, SIGTERM);
    pthread_getcpuclockid(pthread_self(), &sighting->clock);
}

Test(team, blocks_signals_in_its_own_threads_alone)
{
    struct team *team = make_team(3);
    struct sighting sightings[3] = {0};
    team_run(team, report_in, sightings);
    cr_assert(!sightings[0].blocks_signals && sightings[1].blocks_signals && sightings[2].blocks_signals);
    team_free(team);
}

static bool clock_stands_still(clockid_t clock)
{
    struct timespec before;
    struct timespec after;
    cr_assert_eq(clock_gettime(clock, &before), 0);
    nanosleep(&(struct timespec){.tv_nsec = 100000000}, NULL);
    cr_assert_eq(clock_gettime(clock, &after), 0);
    return before.tv_sec == after.tv_sec && before.tv_nsec == after.tv_nsec;
}

Test(team, falls_asleep_when_idle_and_wakes_again)
{
    struct team *team = make_team(2);
    struct sighting sightings[2] = {0};
    team_run(team, report_in, sightings);
    int tries = 0;
    while (!clock_stands_still(sightings[1].clock))
        cr_assert_lt(tries++, 100);

    memset(sightings, 0, sizeof sightings);
    team_run(team, report_in, sightings);
    cr_assert(sightings[1].blocks_signals);
    team_free(team);
}

Test(team, fails_cleanly_without_memory)
{
    for (long successes = 0; successes < 2; successes++) {
        struct team *team = NULL;
        tenon_fault fault;
        fail_allocation(successes);
        cr_assert_eq(team_create(2, &team, &fault), TENON_ERR_NO_MEMORY);
        cr_assert(allocation_failed());
        cr_assert_null(team);
    }
}

/* The linker's --wrap gives these names. */
int real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                        void *argument) __asm__("__real_pthread_create");
int scarce_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *),
                          void *argument) __asm__("__wrap_pthread_create");

static int threads_left = -1; /* no limit */

int scarce_pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*run)(void *), void *argument)
{
    return threads_left-- == 0 ? EAGAIN : real_pthread_create(thread, attributes, run, argument);
}

Test(team, dismisses_its_threads_when_one_cannot_start)
{
    struct team *team = NULL;
    tenon_fault fault;
    threads_left = 2;
    cr_assert_eq(team_create(6, &team, &fault), TENON_ERR_NO_MEMORY);
    cr_assert_null(team);
    cr_assert_not_null(strstr(fault.cause, "thread 4 of 6"), "%s", fault.cause);
}
