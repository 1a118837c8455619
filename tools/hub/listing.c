#include "hub/listing.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/checksum.h"
#include "common/json.h"
#include "common/text.h"
#include "hub/choice.h"
#include "hub/http.h"

#define MOST_PAGES 200

static bool is_digest(const char *text)
{
    return is_hexadecimal(text, SHA256_DIGITS) || is_hexadecimal(text, SHA1_DIGITS);
}

static bool set_commit(struct pull *pull, const char *commit)
{
    if (pull->commit || !commit || !*commit)
        return true;
    if (!is_hexadecimal(commit, COMMIT_DIGITS))
        return fail(pull->failure, "Check HF_ENDPOINT.",
                    "the hub names \"%.100s\" as a commit of %s, which it cannot be", commit, pull->repository);
    pull->commit = pool_format(pull->pool, "%s", commit);
    return true;
}

/* A negative size is unknown. */
static void add_file(json_t *files, const char *path, const char *digest, json_int_t size)
{
    if (is_contained_path(path))
        json_object_set_new_nocheck(files, path,
                                    json_pack("{s:s, s:I}", "digest", is_digest(digest) ? digest : "", "size", size));
}

/* Whether a failed request ends the pull. Otherwise it only shows that this server lacks that part of the API. */
static bool is_final(const struct response *response)
{
    const char *code = response->error_code ? response->error_code : "";
    return response->status == 0 || strcmp(code, "RepoNotFound") == 0 || strcmp(code, "GatedRepo") == 0;
}

static const char *api_url(struct pull *pull, const char *subject)
{
    return pool_format(pull->pool, "%s/api/models/%s/%s", pull->endpoint, pull->repository, subject);
}

/* Learns the commit, and names without sizes. */
static bool read_revision(struct pull *pull, json_t *files)
{
    struct response response;
    json_t *revision = pool_json(pull->pool, http_get_json(pull, api_url(pull, "revision/main"), &response));
    if (!revision)
        return !is_final(&response);
    size_t index;
    json_t *sibling;
    json_array_foreach (json_object_get(revision, "siblings"), index, sibling)
        add_file(files, string_field(sibling, "rfilename"), NULL, -1);
    return set_commit(pull, string_field(revision, "sha"));
}

static bool read_branches(struct pull *pull)
{
    struct response response;
    json_t *refs = pool_json(pull->pool, http_get_json(pull, api_url(pull, "refs"), &response));
    size_t index;
    json_t *branch;
    json_array_foreach (json_object_get(refs, "branches"), index, branch) {
        if (strcmp(string_field(branch, "name"), "main") == 0)
            return set_commit(pull, string_field(branch, "targetCommit"));
    }
    return refs || !is_final(&response);
}

static void add_page(json_t *files, const json_t *page)
{
    size_t index;
    json_t *entry;
    json_array_foreach (page, index, entry) {
        const json_t *large = json_object_get(entry, "lfs");
        const json_t *size = json_object_get(entry, "size");
        if (strcmp(string_field(entry, "type"), "file") == 0)
            add_file(files, string_field(entry, "path"), string_field(json_is_object(large) ? large : entry, "oid"),
                     json_is_integer(size) ? json_integer_value(size) : -1);
    }
}

static bool read_tree(struct pull *pull, json_t *files)
{
    const char *url =
        api_url(pull, pool_format(pull->pool, "tree/%s?recursive=true", pull->commit ? pull->commit : "main"));
    for (int pages = 0; url; pages++) {
        if (pages == MOST_PAGES)
            return fail(pull->failure, "Check HF_ENDPOINT.", "the listing of %s has over %d pages", pull->repository,
                        MOST_PAGES);
        struct response response;
        json_t *page = http_get_json(pull, url, &response);
        if (!page)
            return pages == 0 && !is_final(&response);
        add_page(files, page);
        json_decref(page);
        url = http_next_page(pull, url, &response);
    }
    return true;
}

static bool ask_for_file(struct pull *pull, json_t *files, const char *path, struct response *response)
{
    const struct request request = {.url = http_file_url(pull, path)};
    if (!http_send(pull, &request, response) || !set_commit(pull, response->commit))
        return false;
    const char *etag = response->linked_etag ? response->linked_etag : response->etag ? response->etag : "";
    etag += strspn(etag, "W/\"");
    const char *size = response->linked_size ? response->linked_size : response->content_length;
    add_file(files, path, pool_format(pull->pool, "%.*s", (int)strcspn(etag, "\""), etag),
             size && isdigit((unsigned char)*size) ? strtoll(size, NULL, 10) : -1);
    return true;
}

/* False only if the answer leaves open whether the file exists. Some stores say 403 for a missing file. */
static bool probe(struct pull *pull, json_t *files, const char *path)
{
    struct response response;
    return ask_for_file(pull, files, path, &response) ||
           ((response.status == 404 || response.status == 403) && !is_final(&response));
}

static bool probe_safetensors(struct pull *pull, json_t *files)
{
    for (const char *const *name = companion_files; *name; name++) {
        if (!probe(pull, files, *name))
            return false;
        if (!json_object_get(files, CONFIG_FILE))
            return true;
    }
    return probe(pull, files, WEIGHTS_FILE) && (json_object_get(files, WEIGHTS_FILE) || probe(pull, files, INDEX_FILE));
}

static const char *in_case(struct pool *pool, const char *text, int (*convert)(int))
{
    char *copy = pool_format(pool, "%s", text);
    for (char *at = copy; *at; at++)
        *at = (char)convert((unsigned char)*at);
    return copy;
}

/* OWNER/Name-GGUF usually holds Name-QUANT.gguf or Name.QUANT.gguf, or one of them in lower case. */
static bool probe_gguf(struct pull *pull, json_t *files, const char *quant)
{
    if (has_suffix(quant, ".gguf"))
        return probe(pull, files, quant);
    const char *name = strchr(pull->repository, '/') + 1;
    const int stem = (int)(strlen(name) - (has_suffix(name, "-GGUF") ? strlen("-GGUF") : 0));
    const size_t known = json_object_size(files);
    for (const char *separator = "-."; *separator && json_object_size(files) == known; separator++) {
        const char *path =
            pool_format(pull->pool, "%.*s%c%s.gguf", stem, name, *separator, in_case(pull->pool, quant, toupper));
        if (!probe(pull, files, path))
            return false;
        if (json_object_size(files) == known && !probe(pull, files, in_case(pull->pool, path, tolower)))
            return false;
    }
    return true;
}

static bool probe_usual_names(struct pull *pull, json_t *files)
{
    if (!pull->quant && !probe_safetensors(pull, files))
        return false;
    if (json_object_get(files, WEIGHTS_FILE) || json_object_get(files, INDEX_FILE))
        return true;
    if (!probe_gguf(pull, files, pull->quant ? pull->quant : DEFAULT_QUANT))
        return false;
    if (json_object_size(files) > 0)
        return true;
    const char *remedy =
        pool_format(pull->pool, "%s Name an unusual file as hf.co/OWNER/REPO:FILE.gguf.", pull->failure->remedy);
    return fail(pull->failure, remedy, "%s; there is no listing, and none of the usual file names is there",
                pull->failure->cause);
}

json_t *list_files(struct pull *pull)
{
    json_t *files = pool_json(pull->pool, json_object());
    if (!read_revision(pull, files) || (!pull->commit && !read_branches(pull)) || !read_tree(pull, files))
        return NULL;
    return json_object_size(files) > 0 || probe_usual_names(pull, files) ? files : NULL;
}

bool describe_file(struct pull *pull, json_t *files, const char *path, struct remote_file *file)
{
    struct response response;
    const bool described = pull->commit && *string_field(json_object_get(files, path), "digest");
    if (!described && !ask_for_file(pull, files, path, &response))
        return false;

    const json_t *entry = json_object_get(files, path);
    const json_int_t size = json_integer_value(json_object_get(entry, "size"));
    const char *digest = string_field(entry, "digest");
    *file = (struct remote_file){
        .path = path,
        .digest = *digest ? pool_format(pull->pool, "%s", digest) : NULL,
        .size = size < 0 ? UNKNOWN_SIZE : (uint64_t)size,
    };
    return true;
}
