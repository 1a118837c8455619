#include "team.h"

#include "sdk/checked.h"
#include "sdk/fault.h"
#include "sdk/os/memory.h"
#include "sdk/os/thread.h"

/* A waiting worker spins, which covers the barriers within a token. Then it yields, for long enough to cover the host's
 * work between two tokens. Then it sleeps. */
#define SPIN_NANOSECONDS 200000
#define YIELD_NANOSECONDS 2000000
#define PAUSES_PER_CLOCK 32

/* Spins fail again and again if the awaited worker has no core, or wants this very one. They are then cut short for a
 * while, which keeps the waste to a twentieth. */
#define FAILED_SPINS_IN_A_ROW 2
#define BRIEF_SPIN_NANOSECONDS 3000
#define IMPATIENT_NANOSECONDS (20 * SPIN_NANOSECONDS)

/* A slow yield means that others want the core, and that each yield will cost a whole time slice. A sleeper gets its
 * core back sooner, so for a while the team goes straight from spinning to sleeping. Beside two busy processes on two
 * cores, that made barriers eight times as fast. */
#define SLOW_YIELD_NANOSECONDS 500000
#define CROWDED_NANOSECONDS 100000000

/* A share is this part of what is left, so the late ones are small and the workers finish together. */
#define SHARE_DIVISOR 2

#define CACHE_LINE_PAIR 128

/* Each on cache lines of its own, so that spinning on one does not slow down changes to another. */
struct counter {
    char apart[CACHE_LINE_PAIR - sizeof(atomic_uint)];
    atomic_uint value;
};

struct member {
    struct worker worker;
    tenon_thread thread;
    uint32_t failed_spins; /* in a row, and of full length */
    uint64_t impatient_until;

    char apart[CACHE_LINE_PAIR];
    _Atomic uint64_t progress; /* a round, above how much of this member's stretch has been taken in it */
    char also_apart[CACHE_LINE_PAIR];
};

struct team {
    uint32_t size;
    uint32_t present; /* the caller and the threads that have started */
    struct member *members;
    void (*work)(const struct worker *worker, void *argument); /* NULL dismisses the team */
    void *argument;

    _Atomic uint64_t crowded_until;

    struct counter awaited; /* workers yet to reach the barrier */
    struct counter round;   /* barriers passed */
    struct counter sleepers;
    struct counter next_claim;
};

static bool round_is_over(struct team *team, unsigned round)
{
    return atomic_load(&team->round.value) != round;
}

/* These three return whether the round is over. */
static bool spin_until(struct team *team, unsigned round, uint64_t deadline)
{
    do {
        for (int pause = 0; pause < PAUSES_PER_CLOCK; pause++) {
            if (round_is_over(team, round))
                return true;
            tenon_thread_pause();
        }
    } while (tenon_nanoseconds() < deadline);
    return false;
}

static bool spin_through_round(struct member *member, unsigned round)
{
    const uint64_t now = tenon_nanoseconds();
    if (now < member->impatient_until)
        return spin_until(member->worker.team, round, now + BRIEF_SPIN_NANOSECONDS);

    if (spin_until(member->worker.team, round, now + SPIN_NANOSECONDS)) {
        if (member->failed_spins > 0) /* a store would take the cache line from the neighbours */
            member->failed_spins = 0;
        return true;
    }
    if (++member->failed_spins >= FAILED_SPINS_IN_A_ROW)
        member->impatient_until = now + IMPATIENT_NANOSECONDS;
    return false;
}

static bool yield_through_round(struct team *team, unsigned round)
{
    uint64_t now = tenon_nanoseconds();
    const uint64_t deadline = now + YIELD_NANOSECONDS;
    while (now < deadline && now >= atomic_load_explicit(&team->crowded_until, memory_order_relaxed)) {
        const uint64_t before = now;
        tenon_thread_yield();
        now = tenon_nanoseconds();
        if (now - before > SLOW_YIELD_NANOSECONDS)
            atomic_store_explicit(&team->crowded_until, now + CROWDED_NANOSECONDS, memory_order_relaxed);
        if (round_is_over(team, round))
            return true;
    }
    return false;
}

static void wait_out_round(const struct worker *worker, unsigned round)
{
    struct team *team = worker->team;
    if (spin_through_round(&team->members[worker->index], round) || yield_through_round(team, round))
        return;

    atomic_fetch_add(&team->sleepers.value, 1);
    while (!round_is_over(team, round))
        tenon_thread_sleep_on(&team->round.value, round);
    atomic_fetch_sub(&team->sleepers.value, 1);
}

void team_barrier(const struct worker *worker)
{
    struct team *team = worker->team;
    const unsigned round = atomic_load(&team->round.value);
    if (atomic_fetch_sub(&team->awaited.value, 1) > 1) {
        wait_out_round(worker, round);
        return;
    }

    atomic_store_explicit(&team->awaited.value, team->size, memory_order_relaxed);
    atomic_store_explicit(&team->next_claim.value, 0, memory_order_relaxed);
    atomic_store(&team->round.value, round + 1);
    if (atomic_load(&team->sleepers.value) > 0)
        tenon_thread_wake_all(&team->round.value);
}

bool team_claim(const struct worker *worker, uint32_t count, uint32_t *item)
{
    *item = atomic_fetch_add_explicit(&worker->team->next_claim.value, 1, memory_order_relaxed);
    return *item < count;
}

/* Takes a part of what is left of the owner's stretch. Progress from an earlier round counts as none. */
static bool take_from(const struct worker *worker, uint32_t owner, struct share *share)
{
    struct team *team = worker->team;
    const uint64_t start = share->total * owner / worker->count;
    const uint64_t length = share->total * (owner + 1) / worker->count - start;
    const uint64_t round = atomic_load_explicit(&team->round.value, memory_order_relaxed);
    _Atomic uint64_t *progress = &team->members[owner].progress;
    uint64_t seen = atomic_load_explicit(progress, memory_order_relaxed);
    for (;;) {
        const uint64_t taken = seen >> 32 == round ? seen & UINT32_MAX : 0;
        if (taken >= length)
            return false;
        share->first = start + taken;
        share->end = share->first + tenon_divide_up(length - taken, SHARE_DIVISOR);
        if (atomic_compare_exchange_weak(progress, &seen, round << 32 | (share->end - start)))
            return true;
    }
}

bool team_claim_share(const struct worker *worker, struct share *share)
{
    for (; share->finished_stretches < worker->count; share->finished_stretches++) {
        if (take_from(worker, (worker->index + share->finished_stretches) % worker->count, share))
            return true;
    }
    return false;
}

/* A run lies between two barriers. An idle thread is waiting at the first. */
static bool take_part(const struct worker *worker)
{
    const struct team *team = worker->team;
    team_barrier(worker);
    if (!team->work)
        return false;
    team->work(worker, team->argument);
    team_barrier(worker);
    return true;
}

static void *serve(void *worker)
{
    while (take_part(worker))
        continue;
    return NULL;
}

void team_run(struct team *team, void (*work)(const struct worker *worker, void *argument), void *argument)
{
    team->work = work;
    team->argument = argument;
    take_part(&team->members[0].worker);
}

tenon_status team_create(uint32_t thread_count, struct team **team, tenon_fault *fault)
{
    *team = NULL;
    const uint32_t size = thread_count > 0 ? thread_count : 1;
    struct team *made = tenon_allocate(1, sizeof *made);
    struct member *members = tenon_allocate(size, sizeof *members);
    if (!made || !members) {
        tenon_free(made);
        tenon_free(members);
        return tenon_fail_memory(fault, "a team of threads");
    }

    made->size = size;
    made->members = members;
    atomic_store(&made->awaited.value, size);
    for (uint32_t i = 0; i < size; i++)
        members[i].worker = (struct worker){.team = made, .index = i, .count = size};

    for (made->present = 1; made->present < size; made->present++) {
        struct member *member = &members[made->present];
        const tenon_status status = tenon_thread_start(&member->thread, serve, &member->worker, fault);
        if (status != TENON_OK) {
            tenon_fault_locate(fault, "thread %u of %u", made->present + 1, size);
            team_free(made);
            return status;
        }
    }
    *team = made;
    return TENON_OK;
}

void team_free(struct team *team)
{
    if (!team)
        return;
    atomic_fetch_sub(&team->awaited.value, team->size - team->present);
    team_run(team, NULL, NULL);
    for (uint32_t i = 1; i < team->present; i++)
        tenon_thread_join(&team->members[i].thread);
    tenon_free(team->members);
    tenon_free(team);
}

uint32_t team_size(const struct team *team)
{
    return team->size;
}
