#include "common/failure.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static void replace(struct failure *failure, struct failure fresh)
{
    free(failure->cause);
    free(failure->remedy);
    *failure = fresh;
}

bool fail(struct failure *failure, const char *remedy, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    replace(failure, (struct failure){.cause = format_list(format, arguments), .remedy = must_have(strdup(remedy))});
    va_end(arguments);
    return false;
}

bool fail_usage(struct failure *failure, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    replace(failure, (struct failure){.cause = format_list(format, arguments), .usage = true});
    va_end(arguments);
    return false;
}

static const char *remedy_for(int number)
{
    switch (number) {
    case ENOSPC:
    case EDQUOT:
        return "Free some space, or use another disk.";
    case EFBIG:
        return "Raise the limit on file sizes (ulimit -f), or use another disk.";
    case EACCES:
    case EPERM:
    case EROFS:
        return "Check the permissions of the file and of its folder.";
    case EPIPE:
        return "The program that was reading the output ended before it was complete.";
    case EISDIR:
        return "Name a file, not a folder.";
    case EBADF:
        return "Check the command's redirections.";
    default:
        return "Check the path.";
    }
}

bool fail_system(struct failure *failure, const char *action, const char *path)
{
    const int number = errno;
    return fail(failure, remedy_for(number), "cannot %s %s: %s", action, path, strerror(number));
}

void failure_clear(struct failure *failure)
{
    replace(failure, (struct failure){0});
}
