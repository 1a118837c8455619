#include "cli/commands.h"
#include "cli/terminal.h"

bool command_pull(struct job *job)
{
    const char *path = job_model_path(job, HUB_REFRESH);
    if (path)
        print_result(text_of(pool_format(&job->pool, "%s\n", path)));
    return path != NULL;
}
