/* Finding the folders of this process's control groups: v1 or v2, nested or not. */
#ifndef TENON_SDK_OS_CONTROL_GROUP_H
#define TENON_SDK_OS_CONTROL_GROUP_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

/* One group, on the way from the process's own up to the highest that is mounted. */
typedef struct tenon_control_group {
    bool unified; /* v2 */
    char folder[PATH_MAX];
    size_t mount_length;
} tenon_control_group;

/* The process's own, for a controller such as "memory". `root` is put before /proc and /sys. */
bool tenon_find_control_group(const char *root, const char *controller, tenon_control_group *group);

/* False at the highest. */
bool tenon_go_to_parent_group(tenon_control_group *group);

#endif
