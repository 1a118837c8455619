/* tenon-probe PLUGIN INDEX: the child's side of plugin/probe.h. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "plugin/open.h"
#include "plugin/probe.h"
#include "probe/trial.h"

/* The host hears the same notices when it opens the device. */
static void ignore_notice(const tenon_core *core, const char *text, uint64_t text_len)
{
    (void)core;
    (void)text;
    (void)text_len;
}

static tenon_status probe(const char *path, uint32_t index, tenon_fault *fault)
{
    static const tenon_core core = {.size = sizeof core, .abi_revision = TENON_ABI_REVISION, .notice = ignore_notice};
    const struct plugin plugin = {.path = path, .manifest.kind = KIND_BACKEND};
    struct tables tables;
    TENON_TRY(plugin_open(&plugin, &tables, fault));
    const tenon_device_options options = {.size = sizeof options, .threads = 1};
    tenon_device *device = NULL;
    TENON_TRY(tables.backend.open_device(&core, index, &options, &device, fault));
    return run_trial(&tables.backend, device, fault);
}

int main(int count, char **arguments)
{
    if (count != 3) {
        fputs("The tenon library starts " PROBE_PROGRAM " to try a device. `tenon devices` shows the results.\n",
              stderr);
        return 2;
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});

    /* Whatever a driver prints must not mix with the verdict. */
    const int verdicts = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    dup2(STDERR_FILENO, STDOUT_FILENO);

    tenon_fault verdict = {0};
    verdict.code = probe(arguments[1], (uint32_t)strtoul(arguments[2], NULL, 10), &verdict);

    /* A driver that has failed may hang in its exit handlers. */
    _exit(write(verdicts, &verdict, sizeof verdict) == sizeof verdict ? 0 : 1);
}
