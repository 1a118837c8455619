#include "store/manifests.h"

#include <string.h>
#include <strings.h>

#include "common/checksum.h"
#include "common/folders.h"
#include "common/json.h"
#include "hub/pull.h"

#define DEFAULT_SPACE "library"
#define LONGEST_PART 200

static bool is_part(const char *text, const char *characters)
{
    const size_t length = strspn(text, characters);
    return length > 0 && length <= LONGEST_PART && text[length] == '\0' && !strchr(".-:", text[0]);
}

/* Cuts off and returns what follows the last `mark`; NULL if there is none. */
static const char *cut_last(char *text, char mark)
{
    char *at = strrchr(text, mark);
    if (!at || strchr(at + 1, '/'))
        return NULL;
    *at = '\0';
    return at + 1;
}

bool read_registry_name(const char *text, struct registry_name *name, struct pool *pool)
{
    const char *plain = after_prefix(text, "http://");
    const char *secure = after_prefix(text, "https://");
    char *rest = pool_format(pool, "%s", plain ? plain : secure ? secure : text);
    const char *tag = cut_last(rest, ':');
    const char *model = cut_last(rest, '/');
    const char *space = model ? cut_last(rest, '/') : NULL;
    *name = (struct registry_name){.host = space ? rest : DEFAULT_REGISTRY,
                                   .space = space   ? space
                                            : model ? rest
                                                    : DEFAULT_SPACE,
                                   .model = model ? model : rest,
                                   .tag = tag ? tag : "latest",
                                   .is_plain_http = plain != NULL};
    return is_part(name->host, NAME_CHARACTERS ":") && is_part(name->space, NAME_CHARACTERS) &&
           is_part(name->model, NAME_CHARACTERS) && is_part(name->tag, NAME_CHARACTERS);
}

const char *short_name(const struct registry_name *name, struct pool *pool)
{
    if (strcasecmp(name->host, DEFAULT_REGISTRY) != 0)
        return pool_format(pool, "%s/%s/%s:%s", name->host, name->space, name->model, name->tag);
    if (strcasecmp(name->space, DEFAULT_SPACE) != 0)
        return pool_format(pool, "%s/%s:%s", name->space, name->model, name->tag);
    return pool_format(pool, "%s:%s", name->model, name->tag);
}

const char *own_store(struct pool *pool)
{
    const char *data = setting("XDG_DATA_HOME");
    return data ? pool_format(pool, "%s/tenon/models", data)
                : pool_format(pool, "%s/.local/share/tenon/models", user_home());
}

const char *ollama_store(struct pool *pool)
{
    return setting("OLLAMA_MODELS") ? setting("OLLAMA_MODELS") : pool_format(pool, "%s/.ollama/models", user_home());
}

const char *manifest_path(const char *store, const struct registry_name *name, struct pool *pool)
{
    return pool_format(pool, "%s/manifests/%s/%s/%s/%s", store, name->host, name->space, name->model, name->tag);
}

const char *layer_path(const char *store, const char *digest, struct pool *pool)
{
    return pool_format(pool, "%s/blobs/" BLOB_PREFIX "%s", store, digest);
}

const char *layer_digest(const json_t *layer)
{
    const char *digits = after_prefix(string_field(layer, "digest"), "sha256:");
    return is_hexadecimal(digits, SHA256_DIGITS) ? digits : NULL;
}

const char *layer_kind(const json_t *layer)
{
    const char *kind = after_prefix(string_field(layer, "mediaType"), "application/vnd.ollama.image.");
    return kind ? kind : "";
}

static const char *blob_of(const char *store, const json_t *layers, const char *kind, struct pool *pool)
{
    for (size_t i = 0; i < json_array_size(layers); i++) {
        const json_t *layer = json_array_get(layers, i);
        if (strcmp(layer_kind(layer), kind) == 0 && layer_digest(layer))
            return layer_path(store, layer_digest(layer), pool);
    }
    return NULL;
}

static struct entry read_layers(const char *store, const json_t *layers, struct pool *pool)
{
    const char *system = blob_of(store, layers, "system", pool);
    const char *parameters = blob_of(store, layers, "params", pool);
    return (struct entry){.path = blob_of(store, layers, "model", pool),
                          .projector = blob_of(store, layers, "projector", pool),
                          .adapter = blob_of(store, layers, "adapter", pool),
                          .system = system ? read_small_file(system, MOST_MANIFEST_BYTES, pool).data : NULL,
                          .parameters = parameters ? pool_json(pool, json_load_file(parameters, 0, NULL)) : NULL};
}

static struct entry read_reference(const json_t *reference)
{
    return (struct entry){.path = json_string_value(json_object_get(reference, "path")),
                          .projector = json_string_value(json_object_get(reference, "projector")),
                          .draft = json_string_value(json_object_get(reference, "draft")),
                          .adapter = json_string_value(json_object_get(reference, "adapter")),
                          .system = json_string_value(json_object_get(reference, "system")),
                          .parameters = json_object_get(reference, "parameters")};
}

void add_manifests(struct catalog *catalog, const char *store, enum origin origin)
{
    struct pool *pool = catalog->pool;
    json_t *files = files_below(pool_format(pool, "%s/manifests", store), MANIFEST_DEPTH, pool);
    const char *file;
    json_t *size;
    json_object_foreach (files, file, size) {
        char *spelled = pool_format(pool, "%s", file);
        if (strchr(spelled, '/'))
            *strrchr(spelled, '/') = ':';
        struct registry_name name;
        if (!read_registry_name(spelled, &name, pool))
            continue;
        const struct text text = read_small_file(manifest_path(store, &name, pool), MOST_MANIFEST_BYTES, pool);
        const json_t *manifest = text.data ? pool_json(pool, json_loadb(text.data, text.length, 0, NULL)) : NULL;
        if (!manifest)
            continue;
        const json_t *reference = origin == ORIGIN_OWN ? json_object_get(manifest, REFERENCE_KEY) : NULL;
        struct entry entry =
            reference ? read_reference(reference) : read_layers(store, json_object_get(manifest, "layers"), pool);
        entry.origin = origin;
        entry.name = short_name(&name, pool);
        entry.digest = sha256_of(text, pool);
        catalog_add(catalog, entry);
    }
}
