#include "faults/sweep.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "faults/calls.h"
#include "sdk/checksum.h"

/* Under a sanitizer the gaps between failed allocations grow by this fraction, unless TENON_EVERY_FAULT is set. */
#define GAP_DIVISOR 40

struct outcome {
    tenon_status status;
    uint64_t digest;
    bool was_disturbed;
    bool is_explained;
    bool is_tidy;
    char cause[200];
    struct balance balance;
};

void trip_note(struct trip *trip, const void *bytes, size_t count)
{
    trip->digest = tenon_checksum(bytes, count, trip->digest);
}

static struct outcome attempt(const struct sweep *sweep, struct sabotage sabotage)
{
    struct trip trip = {.settings = sweep->settings};
    watch_begin();
    sabotage_begin(sabotage);
    struct outcome outcome = {.status = sweep->run(&trip)};
    outcome.was_disturbed = sabotage_end();
    outcome.digest = trip.digest;
    outcome.is_explained = tenon_error_code(trip.error) == outcome.status && tenon_error_cause(trip.error)[0] &&
                           tenon_error_remedy(trip.error)[0];
    snprintf(outcome.cause, sizeof outcome.cause, "%s", tenon_error_cause(trip.error));
    tenon_error_free(trip.error);
    outcome.balance = watch_end();
    outcome.is_tidy = !sweep->is_tidy || sweep->is_tidy(sweep->settings, outcome.status);
    return outcome;
}

static bool leaks(const struct outcome *outcome)
{
    return memcmp(&outcome->balance, &(struct balance){0}, sizeof outcome->balance) != 0;
}

/* NULL if all is well. A sound file must never be blamed. */
static const char *judge(const struct outcome *outcome, uint64_t digest)
{
    if (leaks(outcome))
        return "it leaks";
    if (!outcome->is_tidy)
        return "it leaves the wrong file";
    if (outcome->status == TENON_OK)
        return outcome->digest == digest ? NULL : "it gives another result";
    if (!outcome->was_disturbed || !outcome->is_explained)
        return "it fails without a reason";
    const bool blames_system = outcome->status == TENON_ERR_NO_MEMORY || outcome->status == TENON_ERR_IO ||
                               outcome->status == TENON_ERR_NOT_FOUND;
    return blames_system ? NULL : "it blames the wrong thing";
}

/* The C library keeps a few blocks from the first time that it meets something, but only then. */
static bool survives(const struct sweep *sweep, struct sabotage sabotage, uint64_t digest, bool *was_disturbed)
{
    static const char *const names[] = {"allocation", "read", "write", "thread start"};
    struct outcome outcome = attempt(sweep, sabotage);
    if (leaks(&outcome))
        outcome = attempt(sweep, sabotage);
    *was_disturbed = outcome.was_disturbed;
    const char *complaint = judge(&outcome, digest);
    const struct balance *left = &outcome.balance;
    if (complaint)
        cr_expect_fail("when %s %ld fails%s, %s: status %d, \"%s\"; %ld blocks, %ld pages, %ld files, %ld threads",
                       names[sabotage.kind], sabotage.successes, sabotage.persists ? " for good" : "", complaint,
                       outcome.status, outcome.cause, left->blocks, left->mapped_pages, left->descriptors,
                       left->threads);
    return !complaint;
}

static long next_to_fail(struct sabotage sabotage)
{
#ifdef __SANITIZE_ADDRESS__
    if (sabotage.kind == ALLOCATION && !getenv("TENON_EVERY_FAULT"))
        return sabotage.successes + 1 + sabotage.successes / GAP_DIVISOR;
#endif
    return sabotage.successes + 1;
}

void sweep(struct sweep sweep)
{
    const struct outcome sound = attempt(&sweep, (struct sabotage){.successes = LONG_MAX});
    cr_assert_eq(sound.status, TENON_OK, "%s", sound.cause);
    for (enum call kind = ALLOCATION; kind <= THREAD_START; kind++) {
        long runs = 0;
        for (int persists = 0; persists < 2; persists++) {
            struct sabotage sabotage = {.kind = kind, .persists = persists};
            int complaints = 0;
            for (bool was_disturbed = true; was_disturbed && complaints < 5;
                 sabotage.successes = next_to_fail(sabotage)) {
                complaints += !survives(&sweep, sabotage, sound.digest, &was_disturbed);
                runs += was_disturbed;
            }
        }
        cr_expect(runs > 0 || !(sweep.kinds >> kind & 1), "no call of kind %d was seen", kind);
        cr_log_info("%ld faults of kind %d", runs, kind);
    }
}
