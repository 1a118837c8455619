/* The environment, read as huggingface_hub reads it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/folders.h"
#include "hub/pull.h"

#define DEFAULT_ENDPOINT "https://huggingface.co"
#define DEFAULT_PATIENCE 30
#define MOST_PATIENCE 3600
#define LONGEST_TOKEN 4096

static const char *either_setting(const char *name, const char *older_name)
{
    return setting(name) ? setting(name) : setting(older_name);
}

static const char *expand_home(struct pool *pool, const char *path)
{
    return path && after_prefix(path, "~/") ? pool_format(pool, "%s%s", user_home(), path + 1) : path;
}

static const char *hub_home(struct pool *pool)
{
    if (setting("HF_HOME"))
        return expand_home(pool, setting("HF_HOME"));
    const char *caches = setting("XDG_CACHE_HOME") ? setting("XDG_CACHE_HOME") : "~/.cache";
    return pool_format(pool, "%s/huggingface", expand_home(pool, caches));
}

const char *pull_cache_root(struct pool *pool)
{
    const char *root = expand_home(pool, either_setting("HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"));
    return root ? root : pool_format(pool, "%s/hub", hub_home(pool));
}

static void find_cache(struct pull *pull)
{
    const char *root = pull_cache_root(pull->pool);
    const int owner_length = (int)strcspn(pull->repository, "/");
    const char *name = pool_format(pull->pool, "models--%.*s--%s", owner_length, pull->repository,
                                   pull->repository + owner_length + 1);
    pull->folder = pool_format(pull->pool, "%s/%s", root, name);
    pull->lock_folder = pool_format(pull->pool, "%s/.locks/%s", root, name);
}

static const char *read_token_file(struct pool *pool)
{
    const char *path = expand_home(pool, setting("HF_TOKEN_PATH"));
    FILE *file = fopen(path ? path : pool_format(pool, "%s/token", hub_home(pool)), "r");
    if (!file)
        return "";
    char *token = pool_allocate(pool, LONGEST_TOKEN + 1, 1);
    token[fread(token, 1, LONGEST_TOKEN, file)] = '\0';
    fclose(file);
    return token;
}

static bool find_token(struct pull *pull)
{
    const char *token = either_setting("HF_TOKEN", "HUGGING_FACE_HUB_TOKEN");
    if (!token)
        token = read_token_file(pull->pool);
    token += strspn(token, BLANKS);

    size_t length = 0;
    while (token[length] > ' ' && token[length] <= '~')
        length++;
    if (token[length + strspn(token + length, BLANKS)] != '\0')
        return fail(pull->failure, "Put the token alone, as plain text, in HF_TOKEN or the token file.",
                    "the hub token holds a space, a line break or a character that is not ASCII");
    pull->token = length > 0 ? pool_format(pull->pool, "%.*s", (int)length, token) : NULL;
    return true;
}

static bool find_endpoint(struct pull *pull)
{
    const char *endpoint = either_setting("HF_ENDPOINT", "MODEL_ENDPOINT");
    if (!endpoint)
        endpoint = DEFAULT_ENDPOINT;
    if (!after_prefix(endpoint, "https://") && !after_prefix(endpoint, "http://"))
        return fail(pull->failure, "Start it with https:// or http://.",
                    "HF_ENDPOINT is \"%s\", which is not an address", endpoint);
    size_t length = strlen(endpoint);
    while (endpoint[length - 1] == '/')
        length--;
    pull->endpoint = pool_format(pull->pool, "%.*s", (int)length, endpoint);
    return true;
}

static bool is_switched_on(const char *name)
{
    static const char *const spellings[] = {"1", "on", "yes", "true"};
    const char *value = setting(name);
    for (size_t i = 0; value && i < COUNT_OF(spellings); i++) {
        if (strcasecmp(value, spellings[i]) == 0)
            return true;
    }
    return false;
}

long pull_patience(void)
{
    const char *timeout = setting("HF_HUB_DOWNLOAD_TIMEOUT");
    const long seconds = timeout ? strtol(timeout, NULL, 10) : 0;
    return seconds <= 0 ? DEFAULT_PATIENCE : seconds > MOST_PATIENCE ? MOST_PATIENCE : seconds;
}

bool pull_read_settings(struct pull *pull)
{
    pull->patience = pull_patience();
    pull->offline = is_switched_on("HF_HUB_OFFLINE");
    find_cache(pull);
    return find_endpoint(pull) && find_token(pull);
}
