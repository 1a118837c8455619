/* `tenon serve`: listening, loading the given models, and draining at the end. */
#include <errno.h>
#include <math.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#include "cli/commands/commands.h"
#include "cli/options/placement.h"
#include "cli/terminal.h"
#include "common/clock.h"
#include "hub/choice.h"
#include "hub/file_names.h"
#include "server/http/http.h"

#define USUAL_PORT 8080
#define USUAL_TIMEOUT 60
#define USUAL_QUEUE 512
#define TICK_NANOSECONDS 100000000

static bool add_given(struct job *job, struct server *server, const char *name)
{
    const struct entry *listed = job_find_listed(job, name);
    struct entry entry = listed ? *listed : (struct entry){.name = name};
    if (!listed) {
        struct hub_offers offers = {0};
        entry.path = job_resolve(job, name, HUB_PREFER_CACHE, &offers);
        if (!entry.path)
            return false;
        entry.projector = offers.projector;
        entry.draft = offers.draft;
        const char *whole = pool_keep(&job->pool, realpath(name, NULL));
        if (entry.path == name && !whole)
            return fail_system(&job->failure, "open", name);
        if (entry.path == name) /* a folder may have been given as "." or with a final slash */
            entry.name = name_of_file(file_name(has_suffix(name, ".gguf") ? name : whole), &job->pool);
    }
    if (job->options.alias && !server->given.first)
        entry.name = job->options.alias;
    if (catalog_find(&server->given, entry.name))
        entry.name = name;
    if (json_is_null(pool_json(&job->pool, pack("[s, s]", entry.name, entry.path))))
        return fail(&job->failure, "Rename it.", "the name of %s is not UTF-8", name);
    entry.origin = ORIGIN_GIVEN;
    catalog_add(&server->given, entry);
    return true;
}

static bool read_keys(struct job *job, struct server *server)
{
    const struct texts given = job->options.api_keys;
    for (size_t i = 0; i < given.count; i++) {
        if (!*given.list[i])
            return fail_usage(&job->failure, "--api-key is empty");
        texts_add(&server->api_keys, given.list[i], &job->pool);
    }
    if (setting("TENON_API_KEY"))
        texts_add(&server->api_keys, setting("TENON_API_KEY"), &job->pool);
    return true;
}

static bool configure(struct job *job, struct server *server)
{
    const struct options *options = &job->options;
    server->options = options;
    server->given.pool = &job->pool;
    server->timeout = options->timeout.given ? (unsigned)options->timeout.value : USUAL_TIMEOUT;
    server->most_queued = options->most_queued.given ? (unsigned)options->most_queued.value : USUAL_QUEUE;
    server->residents.words = options->words;
    server->residents.keep_alive = NAN;
    if (options->keep_alive && !read_duration(options->keep_alive, &server->residents.keep_alive))
        return fail_usage(&job->failure, "--keep-alive takes seconds or a time such as 5m, not \"%s\"",
                          options->keep_alive);

    /* Only workers use these, but a mistake in them should show now. */
    tenon_model_options placement;
    uint32_t pooling = 0;
    if (!read_placement(options, &placement, &job->pool, &job->failure) || !read_pooling(job, &pooling))
        return false;
    for (size_t i = 0; i < options->inputs.count; i++) {
        if (!add_given(job, server, options->inputs.list[i]))
            return false;
    }
    return read_keys(job, server);
}

static void announce(struct server *server, int listener)
{
    struct sockaddr_storage address = {0};
    socklen_t length = sizeof address;
    char host[NI_MAXHOST] = "";
    char port[NI_MAXSERV] = "";
    getsockname(listener, (struct sockaddr *)&address, &length);
    getnameinfo((struct sockaddr *)&address, length, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    const bool is_loopback = after_prefix(host, "127.") || strcmp(host, "::1") == 0;
    server->checks_host = is_loopback || server->options->allowed_hosts.count > 0;
    if (!is_loopback && server->api_keys.count == 0)
        print_notice("anyone who can reach this port can run, pull and remove models; --api-key prevents that");
    print_notice(strchr(host, ':') ? "listening on http://[%s]:%s" : "listening on http://%s:%s", host, port);
}

/* Returns the socket, or NO_SOCKET. */
static int listen_as_asked(struct job *job)
{
    const char *host = job->options.host ? job->options.host : "127.0.0.1";
    const char *port =
        pool_format(&job->pool, "%d", job->options.port.given ? (int)job->options.port.value : USUAL_PORT);
    struct addrinfo *found = NULL;
    const int lookup = getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (lookup != 0) {
        fail(&job->failure, "Give --host an address of this machine.", "cannot find %s: %s", host,
             gai_strerror(lookup));
        return NO_SOCKET;
    }
    int listener = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    if (bind(listener, found->ai_addr, found->ai_addrlen) != 0 || listen(listener, SOMAXCONN) != 0) {
        fail(&job->failure, "Choose another with --host and --port.", "cannot listen on port %s of %s: %s", port, host,
             strerror(errno));
        close(listener);
        listener = NO_SOCKET;
    }
    freeaddrinfo(found);
    return listener;
}

struct preloading {
    struct server *server;
    struct failure *failure;
    int ends[2]; /* closing the second calls it off */
    atomic_bool has_failed;
};

static void *preload(void *user)
{
    struct preloading *preloading = user;
    struct server *server = preloading->server;
    for (const struct entry *entry = server->given.first; entry; entry = entry->next) {
        struct resident *resident = NULL;
        if (residents_acquire(&server->residents, entry, preloading->ends[0], NAN, &resident, preloading->failure) !=
            ACQUIRED) {
            preloading->has_failed = !server->is_draining;
            return NULL;
        }
        residents_release(&server->residents, resident);
    }
    server->is_ready = true;
    return NULL;
}

/* The first signal lets the requests under way finish, and a second ends them. */
static void supervise(struct server *server, const sigset_t *signals, const struct preloading *preloading)
{
    while (!preloading->has_failed && (!server->is_draining || server->at_work > 0)) {
        const bool is_signalled = sigtimedwait(signals, NULL, &(struct timespec){.tv_nsec = TICK_NANOSECONDS}) > 0;
        if (is_signalled && server->is_draining)
            return;
        if (is_signalled) {
            server->is_draining = true;
            print_notice("stopping after %u requests; signal again to stop at once", (unsigned)server->at_work);
        }
        deadlines_enforce(&server->deadlines, clock_seconds());
        residents_sweep(&server->residents, clock_seconds());
    }
}

/* Each request takes two descriptors, and the usual soft limit is 1,024. */
static void allow_many_files(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

bool command_serve(struct job *job)
{
    struct server server = {.residents = {.loading = PTHREAD_MUTEX_INITIALIZER, .mutex = PTHREAD_MUTEX_INITIALIZER},
                            .deadlines = {.mutex = PTHREAD_MUTEX_INITIALIZER}};
    const int listener = configure(job, &server) ? listen_as_asked(job) : NO_SOCKET;
    if (listener == NO_SOCKET)
        return false;
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    signal(SIGCHLD, SIG_DFL); /* if it were ignored, a worker's fate would be lost */
    allow_many_files();
    announce(&server, listener);

    struct preloading preloading = {.server = &server, .failure = &job->failure};
    pthread_t preloader;
    struct MHD_Daemon *daemon = http_start(&server, listener);
    if (!daemon || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, preloading.ends) != 0 ||
        pthread_create(&preloader, NULL, preload, &preloading) != 0) {
        if (daemon)
            http_stop(&server, daemon);
        return fail(&job->failure, "Check the limits on threads and open files.", "cannot start the server's threads");
    }
    supervise(&server, &signals, &preloading);
    close(preloading.ends[1]);
    http_stop(&server, daemon);
    pthread_join(preloader, NULL);
    close(preloading.ends[0]);
    residents_sweep(&server.residents, INFINITY);
    return !preloading.has_failed;
}
