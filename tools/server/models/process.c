#include "server/models/process.h"

#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define DYING_MILLISECONDS 200

static int spawn(struct process *process, char *const *words, int socket)
{
    struct pool pool = {0};
    size_t count = 0;
    while (words[count])
        count++;
    const char **arguments = pool_allocate(&pool, count + 3, sizeof *arguments);
    arguments[0] = "tenon";
    arguments[1] = "worker";
    memcpy(arguments + 2, words, count * sizeof *words);

    /* It inherits the blocking of SIGINT and SIGTERM, so those reach the server alone, which drains first. */
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, socket, CONTROL_SOCKET);
    posix_spawn_file_actions_addclosefrom_np(&actions, CONTROL_SOCKET + 1);
    const int error = posix_spawn(&process->id, "/proc/self/exe", &actions, NULL, (char **)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    pool_free(&pool);
    return error;
}

bool process_start(struct process *process, char *const *words, json_t *task, struct failure *failure)
{
    *process = (struct process){.control = {.socket = NO_SOCKET}};
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) {
        json_decref(task);
        return fail(failure, "Raise the limit on open files (ulimit -n).", "cannot make a channel for a worker");
    }
    const int error = spawn(process, words, ends[1]);
    close(ends[1]);
    process->control.socket = ends[0];
    channel_send(&process->control, task);
    if (error == 0)
        return true;
    process->id = 0;
    channel_close(&process->control);
    return fail(failure, "Check the limits on processes and memory.", "cannot start a worker: %s", strerror(error));
}

bool process_has_ended(struct process *process)
{
    process->has_ended = process->has_ended || waitpid(process->id, &process->status, WNOHANG) != 0;
    return process->has_ended;
}

const char *process_fate(struct process *process, struct pool *pool)
{
    for (int waited = 0; waited < DYING_MILLISECONDS && !process_has_ended(process); waited++)
        usleep(1000);
    if (!process->has_ended)
        return "it dropped the request";
    if (!WIFSIGNALED(process->status))
        return pool_format(pool, "it exited with status %d", WEXITSTATUS(process->status));
    const int number = WTERMSIG(process->status);
    return number == SIGKILL ? "it was killed, perhaps for lack of memory" : strsignal(number);
}

void process_stop(struct process *process)
{
    if (process->id == 0)
        return;
    if (!process->has_ended) {
        kill(process->id, SIGKILL);
        waitpid(process->id, NULL, 0);
    }
    channel_close(&process->control);
    process->id = 0;
}
