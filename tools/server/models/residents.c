#include "server/models/residents.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <tenon/base.h>

#include "cli/terminal.h"
#include "common/clock.h"

#define USUAL_KEEP_ALIVE 300

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

/* With the size and the time, so that a file that was replaced is loaded again. */
static const char *files_of(const struct entry *entry, struct pool *pool)
{
    return pool_format(pool, "%s\n%s\n%s\n%llu %lld", entry->path, or_empty(entry->projector), or_empty(entry->adapter),
                       (unsigned long long)entry->size, (long long)entry->modified);
}

static void destroy(struct resident *resident)
{
    process_stop(&resident->process);
    pool_free(&resident->pool);
    free(resident);
}

/* Needs the mutex, as do the next three. */
static void sweep(struct residents *residents, double now)
{
    for (struct resident **link = &residents->first; *link;) {
        struct resident *resident = *link;
        resident->is_retired |= process_has_ended(&resident->process);
        if (resident->users > 0 || (!resident->is_retired && now < resident->idle_since + resident->keep_alive)) {
            link = &resident->next;
            continue;
        }
        *link = resident->next;
        print_notice("unloaded %s", resident->name);
        destroy(resident);
    }
}

static struct resident *find(struct residents *residents, const struct entry *entry)
{
    struct pool pool = {0};
    const char *files = files_of(entry, &pool);
    struct resident *resident = residents->first;
    while (resident && (resident->is_retired || strcmp(resident->files, files) != 0))
        resident = resident->next;
    pool_free(&pool);
    return resident && !process_has_ended(&resident->process) ? resident : NULL;
}

static struct resident *longest_idle(const struct residents *residents)
{
    struct resident *oldest = NULL;
    for (struct resident *resident = residents->first; resident; resident = resident->next) {
        if (resident->users == 0 && (!oldest || resident->idle_since < oldest->idle_since))
            oldest = resident;
    }
    return oldest;
}

/* While another could make room, a plan that has to give way in anything is refused. */
static json_t *loading_task(const struct residents *residents, const struct entry *entry)
{
    json_t *others = pack("[]");
    for (const struct resident *other = residents->first; other; other = other->next)
        add_item(others, json_deep_copy(json_object_get(other->report, "plan")));
    return pack("{s:s, s:s, s:s*, s:s*, s:s*, s:b, s:b, s:o}", "task", "model", "path", entry->path, "projector",
                entry->projector, "draft", entry->draft, "adapter", entry->adapter, "was_given",
                entry->origin == ORIGIN_GIVEN, "must_fit_whole", longest_idle(residents) != NULL, "others", others);
}

static struct resident *use_loaded(struct residents *residents, const struct entry *entry, double keep_alive)
{
    pthread_mutex_lock(&residents->mutex);
    struct resident *resident = find(residents, entry);
    if (resident) {
        resident->users++;
        resident->keep_alive = isnan(keep_alive) ? resident->keep_alive : keep_alive;
    }
    pthread_mutex_unlock(&residents->mutex);
    return resident;
}

/* Returns the library's status. */
static json_int_t start(struct residents *residents, struct resident *resident, json_t *task, int client,
                        struct failure *failure)
{
    if (!process_start(&resident->process, residents->words, task, failure))
        return TENON_ERR_IO;
    json_t *message = NULL;
    const enum news news = channel_receive(&resident->process.control, client, FOREVER, &message);
    resident->report = pool_json(&resident->pool, message);
    if (news == NEWS_MESSAGE && field_is(message, "kind", "ready"))
        return TENON_OK;
    if (news == NEWS_MESSAGE)
        fail(failure, string_field(message, "remedy"), "cannot load %s: %s", resident->name,
             string_field(message, "cause"));
    else if (news == NEWS_CLOSED)
        fail(failure, "`tenon plugins` and `tenon devices` tell what it was running.",
             "the process that was loading %s ended: %s", resident->name,
             process_fate(&resident->process, &resident->pool));
    else
        fail(failure, "Wait longer.", "the load of %s was given up, since nobody waits for it", resident->name);
    process_stop(&resident->process);
    return news == NEWS_MESSAGE ? integer_field(message, "code") : TENON_ERR_PLUGIN;
}

static enum acquisition load(struct residents *residents, const struct entry *entry, int client,
                             struct resident *resident, struct failure *failure)
{
    for (;;) {
        pthread_mutex_lock(&residents->mutex);
        json_t *task = loading_task(residents, entry);
        pthread_mutex_unlock(&residents->mutex);
        const bool was_strict = field_is_true(task, "must_fit_whole");
        const json_int_t status = start(residents, resident, task, client, failure);
        if (status != TENON_ERR_NO_MEMORY)
            return status == TENON_OK ? ACQUIRED : NOT_LOADABLE;

        pthread_mutex_lock(&residents->mutex);
        const bool has_others = residents->first != NULL;
        struct resident *idle = longest_idle(residents);
        if (idle)
            idle->is_retired = true;
        sweep(residents, clock_seconds());
        pthread_mutex_unlock(&residents->mutex);
        if (!idle && !was_strict)
            return has_others ? NO_ROOM_YET : NOT_LOADABLE;
    }
}

static enum acquisition add(struct residents *residents, const struct entry *entry, int client, double keep_alive,
                            struct resident **added, struct failure *failure)
{
    struct resident *resident = must_have(calloc(1, sizeof *resident));
    resident->name = pool_format(&resident->pool, "%s", entry->name);
    resident->files = files_of(entry, &resident->pool);
    resident->users = 1;
    const bool stays = entry->origin == ORIGIN_GIVEN && isnan(residents->keep_alive);
    const double usual = stays ? INFINITY : isnan(residents->keep_alive) ? USUAL_KEEP_ALIVE : residents->keep_alive;
    resident->keep_alive = isnan(keep_alive) ? usual : keep_alive;
    const enum acquisition result = load(residents, entry, client, resident, failure);
    if (result != ACQUIRED) {
        destroy(resident);
        return result;
    }
    print_notice("loaded %s", resident->name);
    pthread_mutex_lock(&residents->mutex);
    resident->next = residents->first;
    *added = residents->first = resident;
    pthread_mutex_unlock(&residents->mutex);
    return ACQUIRED;
}

enum acquisition residents_acquire(struct residents *residents, const struct entry *entry, int client,
                                   double keep_alive, struct resident **resident, struct failure *failure)
{
    *resident = use_loaded(residents, entry, keep_alive);
    if (*resident)
        return ACQUIRED;
    pthread_mutex_lock(&residents->loading);
    residents_sweep(residents, clock_seconds());
    *resident = use_loaded(residents, entry, keep_alive);
    const enum acquisition result = *resident ? ACQUIRED : add(residents, entry, client, keep_alive, resident, failure);
    pthread_mutex_unlock(&residents->loading);
    return result;
}

void residents_release(struct residents *residents, struct resident *resident)
{
    pthread_mutex_lock(&residents->mutex);
    resident->users--;
    resident->idle_since = clock_seconds();
    sweep(residents, resident->idle_since);
    pthread_mutex_unlock(&residents->mutex);
}

void residents_explain_loss(struct residents *residents, struct resident *resident, struct failure *failure)
{
    pthread_mutex_lock(&residents->mutex);
    fail(failure, "The next request loads the model again. If it recurs, its plugin or driver is at fault.",
         "the process of %s ended: %s", resident->name, process_fate(&resident->process, &resident->pool));
    resident->is_retired = true;
    pthread_mutex_unlock(&residents->mutex);
}

void residents_note_plan(struct residents *residents, struct resident *resident, const json_t *plan)
{
    pthread_mutex_lock(&residents->mutex);
    if (integer_field(plan, "context") > integer_field(json_object_get(resident->report, "plan"), "context"))
        set_field(resident->report, "plan", json_deep_copy(plan));
    pthread_mutex_unlock(&residents->mutex);
}

json_t *residents_report(struct residents *residents, const struct resident *resident)
{
    pthread_mutex_lock(&residents->mutex);
    json_t *report = must_have(json_deep_copy(resident->report));
    pthread_mutex_unlock(&residents->mutex);
    return report;
}

void residents_retire(struct residents *residents, struct resident *resident)
{
    pthread_mutex_lock(&residents->mutex);
    resident->is_retired = true;
    pthread_mutex_unlock(&residents->mutex);
}

void residents_unload(struct residents *residents, const struct entry *entry)
{
    pthread_mutex_lock(&residents->mutex);
    struct resident *resident = find(residents, entry);
    if (resident)
        resident->keep_alive = 0;
    sweep(residents, clock_seconds());
    pthread_mutex_unlock(&residents->mutex);
}

void residents_sweep(struct residents *residents, double now)
{
    pthread_mutex_lock(&residents->mutex);
    sweep(residents, now);
    pthread_mutex_unlock(&residents->mutex);
}

json_t *residents_describe(struct residents *residents)
{
    json_t *list = pack("[]");
    pthread_mutex_lock(&residents->mutex);
    for (const struct resident *resident = residents->first; resident; resident = resident->next) {
        if (resident->is_retired)
            continue;
        const double left = resident->keep_alive - (resident->users > 0 ? 0 : clock_seconds() - resident->idle_since);
        json_t *description = must_have(json_deep_copy(resident->report));
        json_object_del(description, "kind");
        set_field(description, "name", string_of(text_of(resident->name)));
        set_field(description, "users", json_integer(resident->users));
        set_field(description, "seconds_left", isfinite(left) ? json_real(left) : json_null());
        add_item(list, description);
    }
    pthread_mutex_unlock(&residents->mutex);
    return list;
}
