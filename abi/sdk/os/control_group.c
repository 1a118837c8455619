#include "sdk/os/control_group.h"

#include <string.h>

#include "sdk/os/system_file.h"

static bool list_has(const char *list, const char *item)
{
    while (*list) {
        const size_t length = strcspn(list, ",");
        if (length == strlen(item) && strncmp(list, item, length) == 0)
            return true;
        list += length + (list[length] == ',');
    }
    return false;
}

/* Lines are ID:CONTROLLERS:PATH. A controller that v1 doesn't list belongs to v2, whose list is empty. */
static bool find_membership(const char *root, const char *controller, char path[TENON_LINE_BYTES], bool *unified)
{
    FILE *file = tenon_open_system_file(root, "proc/self/cgroup");
    char line[TENON_LINE_BYTES];
    bool found = false;
    while (tenon_read_system_line(file, line)) {
        char *rest = line;
        strsep(&rest, ":");
        const char *controllers = strsep(&rest, ":");
        if (rest && (list_has(controllers, controller) || (!*controllers && !found))) {
            memcpy(path, rest, strlen(rest) + 1);
            *unified = !*controllers;
            found = true;
        }
    }
    tenon_close_system_file(file);
    return found;
}

struct mount {
    const char *top; /* the group that appears at `point` */
    const char *point;
    const char *type;
    const char *options;
};

/* Lines are ID PARENT DEVICE TOP POINT ... - TYPE SOURCE OPTIONS. */
static bool parse_mount(char *line, struct mount *mount)
{
    char *tail = strstr(line, " - ");
    if (!tail)
        return false;
    *tail = '\0';
    tail += strlen(" - ");

    for (int skipped = 0; skipped < 3; skipped++)
        strsep(&line, " ");
    mount->top = strsep(&line, " ");
    mount->point = strsep(&line, " ");
    mount->type = strsep(&tail, " ");
    strsep(&tail, " ");
    mount->options = tail;
    return mount->point && mount->options;
}

/* A container may see its group's whole path, though only that group is mounted. */
static const char *path_below(const char *path, const char *top)
{
    const size_t length = strcmp(top, "/") == 0 ? 0 : strlen(top);
    const bool below = strncmp(path, top, length) == 0 && path[length] == '/' && !strstr(path, "/..");
    return below ? path + length : "";
}

bool tenon_find_control_group(const char *root, const char *controller, tenon_control_group *group)
{
    char path[TENON_LINE_BYTES];
    if (!find_membership(root, controller, path, &group->unified))
        return false;

    FILE *file = tenon_open_system_file(root, "proc/self/mountinfo");
    char line[TENON_LINE_BYTES];
    bool found = false;
    while (!found && tenon_read_system_line(file, line)) {
        struct mount mount;
        if (!parse_mount(line, &mount) || strcmp(mount.type, group->unified ? "cgroup2" : "cgroup") != 0)
            continue;
        if (!group->unified && !list_has(mount.options, controller))
            continue;
        const int length =
            snprintf(group->folder, sizeof group->folder, "%s%s%s", root, mount.point, path_below(path, mount.top));
        group->mount_length = strlen(root) + strlen(mount.point);
        found = length > 0 && (size_t)length < sizeof group->folder;
    }
    tenon_close_system_file(file);
    return found;
}

bool tenon_go_to_parent_group(tenon_control_group *group)
{
    char *slash = strrchr(group->folder + group->mount_length, '/');
    if (slash)
        *slash = '\0';
    return slash != NULL;
}
