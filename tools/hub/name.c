/* Names from users and from servers. Each ends up in a path, so each is checked here first. */
#include <string.h>

#include "common/text.h"
#include "hub/pull.h"

#define LONGEST_PART 96
#define LONGEST_PATH 1024

bool is_contained_path(const char *path)
{
    if (!path || strlen(path) > LONGEST_PATH)
        return false;
    for (const char *at = path; *at; at++) {
        if ((unsigned char)*at < ' ' || *at == '\\')
            return false;
    }
    for (const char *part = path;; part++) {
        const size_t length = strcspn(part, "/");
        if (length <= 2 && strspn(part, ".") == length)
            return false;
        part += length;
        if (!*part)
            return true;
    }
}

static const char *skip(const char *text, const char *prefix)
{
    const char *rest = after_prefix(text, prefix);
    return rest ? rest : text;
}

static const char *after_host(const char *text)
{
    const char *host = skip(skip(skip(text, "https://"), "http://"), "www.");
    const char *rest = after_prefix(host, "hf.co/");
    return rest ? rest : after_prefix(host, "huggingface.co/");
}

bool hub_is_name(const char *text)
{
    return after_host(text) != NULL;
}

/* The length of the owner's or the repository's name at `text`; 0 if the hub would not allow it. */
static size_t part_length(const char *text)
{
    const size_t length = strspn(text, NAME_CHARACTERS);
    const bool allowed =
        length <= LONGEST_PART && text[0] != '.' && !memmem(text, length, "--", 2) && !memmem(text, length, "..", 2);
    return allowed ? length : 0;
}

/* What follows the repository: a quantisation, or the rest of an address that was copied from a browser. */
static bool read_tail(struct pull *pull, const char *tail)
{
    if (tail[0] == ':') {
        pull->quant = strcmp(tail + 1, "latest") == 0 ? NULL : tail + 1;
        return is_contained_path(tail + 1);
    }
    const char *page = pool_format(pull->pool, "%.*s", (int)strcspn(tail, "?#"), tail);
    const char *file = skip(skip(page, "/blob/main/"), "/resolve/main/");
    if (file != page && has_suffix(file, ".gguf")) {
        pull->quant = file;
        return is_contained_path(file);
    }
    return *skip(skip(page, "/tree/main"), "/") == '\0';
}

bool pull_read_name(struct pull *pull, const char *text)
{
    const char *owner = after_host(text);
    const size_t owner_length = owner ? part_length(owner) : 0;
    if (owner_length > 0 && owner[owner_length] == '/') {
        const size_t name_length = part_length(owner + owner_length + 1);
        const size_t length = owner_length + 1 + name_length;
        pull->repository = pool_format(pull->pool, "%.*s", (int)length, owner);
        if (name_length > 0 && read_tail(pull, owner + length))
            return true;
    }
    return fail(pull->failure, "Write hf.co/OWNER/REPO or hf.co/OWNER/REPO:QUANT; the main branch is used.",
                "\"%s\" is not the name of a model on the hub", text);
}
