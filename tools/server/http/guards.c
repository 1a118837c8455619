#include "server/http/guards.h"

#include <arpa/inet.h>
#include <string.h>
#include <strings.h>

#include <openssl/crypto.h>

#include "common/checksum.h"

#define MOST_DEPTH 256

/* A parsed value takes about a hundred bytes, so this bounds a body's memory. */
#define MOST_VALUES (4 << 20)

static bool is_among(struct texts allowed, const char *text)
{
    for (size_t i = 0; i < allowed.count; i++) {
        if (strcmp(allowed.list[i], "*") == 0 || strcasecmp(allowed.list[i], text) == 0)
            return true;
    }
    return false;
}

/* Of NAME, NAME:PORT or [ADDRESS]:PORT. */
static const char *without_port(const char *host, struct pool *pool)
{
    const bool has_brackets = host[0] == '[';
    return pool_format(pool, "%.*s", (int)strcspn(host + has_brackets, has_brackets ? "]" : ":"), host + has_brackets);
}

static bool is_address(const char *name)
{
    struct in6_addr address;
    return inet_pton(AF_INET, name, &address) == 1 || inet_pton(AF_INET6, name, &address) == 1;
}

static bool is_local_name(const char *name)
{
    return strcasecmp(name, "localhost") == 0 || has_suffix(name, ".localhost");
}

bool check_host(struct exchange *exchange, const char *host)
{
    const struct server *server = exchange->server;
    if (!host || !server->checks_host)
        return true;
    const char *name = without_port(host, &exchange->pool);
    return is_address(name) || is_local_name(name) || is_among(server->options->allowed_hosts, name) ||
           refuse(exchange, 403, "Start the server with --allow-host and that name.",
                  "this server does not answer to the name %.200s", name);
}

bool check_origin(struct exchange *exchange, const char *origin, const char *host)
{
    if (!origin || is_among(exchange->server->options->allowed_origins, origin))
        return true;
    const char *site =
        after_prefix(origin, "http://") ? after_prefix(origin, "http://") : after_prefix(origin, "https://");
    const char *name = without_port(site ? site : "", &exchange->pool);
    const bool is_loopback = is_local_name(name) || strcmp(name, "127.0.0.1") == 0 || strcmp(name, "::1") == 0;
    return is_loopback || (site && host && strcasecmp(site, host) == 0) ||
           refuse(exchange, 403, "Start the server with --allow-origin and that origin.",
                  "pages from %.200s may not call this server", origin);
}

/* Digests are compared, so that the time tells nothing of a key, nor of its length. */
static bool is_key(struct exchange *exchange, const char *offered)
{
    const struct texts keys = exchange->server->api_keys;
    const char *digest = sha256_of(text_of(offered ? offered : ""), &exchange->pool);
    bool matches = false;
    for (size_t i = 0; i < keys.count; i++)
        matches |= CRYPTO_memcmp(digest, sha256_of(text_of(keys.list[i]), &exchange->pool), strlen(digest)) == 0;
    return offered && matches;
}

bool check_key(struct exchange *exchange, const char *authorization, const char *api_key)
{
    if (exchange->server->api_keys.count == 0 || is_key(exchange, api_key) ||
        is_key(exchange, authorization ? after_prefix(authorization, "Bearer ") : NULL))
        return true;
    exchange->code = "invalid_api_key";
    return refuse(exchange, 401, "Send it as \"Authorization: Bearer KEY\" or \"x-api-key: KEY\".",
                  "the API key is missing or wrong");
}

bool check_body_size(struct exchange *exchange, unsigned long long bytes)
{
    return bytes <= MOST_BODY_BYTES ||
           refuse(exchange, 413, "Send less, or smaller pictures.", "the body is over %d bytes", MOST_BODY_BYTES);
}

static bool check_structure(struct exchange *exchange, struct text body)
{
    long depth = 0;
    size_t values = 0;
    bool is_quoted = false;
    for (size_t i = 0; i < body.length; i++) {
        const char character = body.data[i];
        if (is_quoted && character == '\\')
            i++;
        else if (character == '"')
            is_quoted = !is_quoted;
        if (is_quoted)
            continue;
        const bool opens = character == '[' || character == '{';
        depth += opens - (character == ']' || character == '}');
        values += opens || character == ',';
        if (depth > MOST_DEPTH)
            return refuse(exchange, 400, "Flatten it.", "the body nests more than %d deep", MOST_DEPTH);
    }
    return values <= MOST_VALUES || refuse(exchange, 413, "Send less.", "the body has over %d values", MOST_VALUES);
}

bool parse_body(struct exchange *exchange, struct text body)
{
    const char *unmarked = after_prefix(body.data, "\xEF\xBB\xBF");
    if (unmarked)
        body = (struct text){unmarked, body.length - (size_t)(unmarked - body.data)};
    if (!check_structure(exchange, body))
        return false;
    json_error_t error;
    exchange->body = pool_json(&exchange->pool, json_loadb(body.data, body.length, JSON_ALLOW_NUL, &error));
    if (!exchange->body)
        return refuse(exchange, 400, "Send a JSON object, in UTF-8.", "the body is not JSON: %s, at byte %d",
                      error.text, error.position);
    return json_is_object(exchange->body) || refuse(exchange, 400, "Send a JSON object.", "the body is an array");
}
