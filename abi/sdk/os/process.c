#include "sdk/os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "sdk/checked.h"
#include "sdk/os/thread.h"

#define SECOND UINT64_C(1000000000)
#define MILLISECOND UINT64_C(1000000)
#define LONGEST_POLL_MILLISECONDS 1000

/* A process that is stuck in a driver does not die at once, or ever. */
#define SECONDS_TO_DIE 2

static int redirect(posix_spawn_file_actions_t *actions, int output)
{
    int error = posix_spawn_file_actions_adddup2(actions, output, STDOUT_FILENO);
    if (error == 0)
        error = posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (error == 0)
        error = posix_spawn_file_actions_addopen(actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    return error;
}

/* The child inherits neither the signals that the host blocks nor those that it ignores. In a group of its own, it also
 * misses a terminal's Ctrl-C, which is the host's to act on. */
static int spawn_with(const posix_spawn_file_actions_t *actions, const char *const *arguments, pid_t *child)
{
    posix_spawnattr_t attributes;
    int error = posix_spawnattr_init(&attributes);
    if (error != 0)
        return error;
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigfillset(&signals);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);
    error = posix_spawn(child, arguments[0], actions, &attributes, (char *const *)arguments, environ);
    posix_spawnattr_destroy(&attributes);
    return error;
}

static int spawn(const char *const *arguments, int output, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    int error = posix_spawn_file_actions_init(&actions);
    if (error != 0)
        return error;
    error = redirect(&actions, output);
    if (error == 0)
        error = spawn_with(&actions, arguments, child);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

static size_t read_until(int input, uint64_t deadline, char *output, size_t capacity)
{
    size_t length = 0;
    for (uint64_t now = tenon_nanoseconds(); now < deadline && length < capacity; now = tenon_nanoseconds()) {
        struct pollfd wanted = {.fd = input, .events = POLLIN};
        const uint64_t left = tenon_divide_up(deadline - now, MILLISECOND);
        if (poll(&wanted, 1, (int)tenon_min(left, LONGEST_POLL_MILLISECONDS)) <= 0)
            continue;
        const ssize_t count = read(input, output + length, capacity - length);
        if (count == 0 || (count < 0 && errno != EINTR))
            break;
        length += count > 0 ? (size_t)count : 0;
    }
    return length;
}

/* False if the child still runs at the deadline. */
static bool collect(pid_t child, uint64_t deadline, tenon_process_result *result)
{
    int status = 0;
    pid_t ended = waitpid(child, &status, WNOHANG);
    for (; ended == 0 && tenon_nanoseconds() < deadline; ended = waitpid(child, &status, WNOHANG))
        poll(NULL, 0, 1);
    if (ended < 0) {
        result->end = TENON_PROCESS_VANISHED;
    } else if (ended > 0) {
        result->end = WIFSIGNALED(status) ? TENON_PROCESS_SIGNALLED : TENON_PROCESS_EXITED;
        result->number = WIFSIGNALED(status) ? WTERMSIG(status) : WEXITSTATUS(status);
    }
    return ended != 0;
}

static tenon_status fail_to_start(const char *program, int error, tenon_fault *fault)
{
    return tenon_fail(fault, TENON_ERR_IO, "check the program's permissions and the limit on processes",
                      "%s cannot be started: %s", program, strerrordesc_np(error));
}

tenon_status tenon_run_process(const char *const *arguments, uint32_t seconds, void *output, size_t capacity,
                               tenon_process_result *result, tenon_fault *fault)
{
    *result = (tenon_process_result){0};
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return fail_to_start(arguments[0], errno, fault);
    pid_t child = 0;
    const int error = spawn(arguments, ends[1], &child);
    close(ends[1]);
    const uint64_t deadline = tenon_nanoseconds() + seconds * SECOND;
    if (error == 0)
        result->output_bytes = read_until(ends[0], deadline, output, capacity);
    close(ends[0]);
    if (error != 0)
        return fail_to_start(arguments[0], error, fault);

    if (!collect(child, deadline, result)) {
        kill(child, SIGKILL);
        collect(child, tenon_nanoseconds() + SECONDS_TO_DIE * SECOND, result);
        result->end = TENON_PROCESS_TIMED_OUT;
    }
    return TENON_OK;
}
