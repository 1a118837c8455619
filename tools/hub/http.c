#include "hub/http.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "common/text.h"

#define MOST_REDIRECTS 10
#define MOST_HEADER_BYTES (1 << 20)
#define MOST_JSON_BYTES (32 << 20)

struct exchange {
    struct pull *pull;
    const struct request *request;
    struct response *response;
    size_t header_bytes;
    bool declined; /* the receiver ended the transfer */
};

static bool is_success(long status)
{
    return status >= 200 && status < 300;
}

static const char **header_slot(struct response *response, const char *line)
{
    const struct {
        const char *name;
        const char **slot;
    } headers[] = {
        {"x-repo-commit:", &response->commit},
        {"x-linked-etag:", &response->linked_etag},
        {"x-linked-size:", &response->linked_size},
        {"x-error-code:", &response->error_code},
        {"x-error-message:", &response->error_message},
        {"etag:", &response->etag},
        {"content-length:", &response->content_length},
        {"content-range:", &response->content_range},
        {"link:", &response->link},
        {"location:", &response->location},
    };
    for (size_t i = 0; i < COUNT_OF(headers); i++) {
        if (after_prefix(line, headers[i].name))
            return headers[i].slot;
    }
    return NULL;
}

static size_t take_header(char *bytes, size_t size, size_t count, void *user)
{
    struct exchange *exchange = user;
    size_t length = size * count;
    exchange->header_bytes += length;
    if (exchange->header_bytes > MOST_HEADER_BYTES)
        return 0;
    while (length > 0 && (unsigned char)bytes[length - 1] <= ' ')
        length--;

    const char *line = pool_format(exchange->pull->pool, "%.*s", (int)length, bytes);
    const char **slot = header_slot(exchange->response, line);
    if (slot) {
        const char *value = line + strcspn(line, ":") + 1;
        *slot = value + strspn(value, " \t");
    }
    return size * count;
}

static size_t take_body(char *bytes, size_t size, size_t count, void *user)
{
    struct exchange *exchange = user;
    const struct request *request = exchange->request;
    curl_easy_getinfo(exchange->pull->curl, CURLINFO_RESPONSE_CODE, &exchange->response->status);
    if (!is_success(exchange->response->status))
        return 0; /* the headers say enough, and such a body need not end */
    exchange->declined = !request->receive(request->user, exchange->response, bytes, size * count);
    return exchange->declined ? 0 : size * count;
}

static const char *url_part(struct pool *pool, const char *url, const char *relative, CURLUPart which)
{
    CURLU *parsed = must_have(curl_url());
    char *part = NULL;
    if (curl_url_set(parsed, CURLUPART_URL, url, 0) == CURLUE_OK &&
        (!relative || curl_url_set(parsed, CURLUPART_URL, relative, 0) == CURLUE_OK))
        curl_url_get(parsed, which, &part, which == CURLUPART_PORT ? CURLU_DEFAULT_PORT : 0);
    const char *kept = pool_format(pool, "%s", part ? part : "");
    curl_free(part);
    curl_url_cleanup(parsed);
    return kept;
}

/* Leaves out the user, the password and any signature, so it is also what messages show. */
static const char *origin_of(struct pool *pool, const char *url)
{
    return pool_format(pool, "%s://%s:%s", url_part(pool, url, NULL, CURLUPART_SCHEME),
                       url_part(pool, url, NULL, CURLUPART_HOST), url_part(pool, url, NULL, CURLUPART_PORT));
}

static void trust_certificates(CURL *curl)
{
    static const char *const bundles[] = {"REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"};
    for (size_t i = 0; i < COUNT_OF(bundles); i++) {
        if (setting(bundles[i])) {
            curl_easy_setopt(curl, CURLOPT_CAINFO, setting(bundles[i]));
            break;
        }
    }
    if (setting("SSL_CERT_DIR"))
        curl_easy_setopt(curl, CURLOPT_CAPATH, setting("SSL_CERT_DIR"));
}

static CURLcode perform(struct exchange *exchange, const char *url, char detail[CURL_ERROR_SIZE])
{
    struct pull *pull = exchange->pull;
    if (!pull->curl)
        pull->curl = must_have(curl_easy_init());
    CURL *curl = pull->curl;
    curl_easy_reset(curl);

    struct curl_slist *headers = NULL;
    if (pull->token && strcasecmp(origin_of(pull->pool, url), origin_of(pull->pool, pull->endpoint)) == 0)
        headers = must_have(curl_slist_append(NULL, pool_format(pull->pool, "Authorization: Bearer %s", pull->token)));
    if (pull->accept)
        headers = must_have(curl_slist_append(headers, pool_format(pull->pool, "Accept: %s", pull->accept)));
    if (exchange->request->offset > 0)
        curl_easy_setopt(curl, CURLOPT_RANGE, pool_format(pull->pool, "%" PRIu64 "-", exchange->request->offset));

    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_NOBODY, exchange->request->receive ? 0L : 1L);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "tenon");
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, pull->patience);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, pull->patience);
    curl_easy_setopt(curl, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
    curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, take_header);
    curl_easy_setopt(curl, CURLOPT_HEADERDATA, exchange);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_body);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, exchange);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail);
    trust_certificates(curl);

    const CURLcode code = curl_easy_perform(curl);
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &exchange->response->status);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, NULL);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, NULL);
    curl_slist_free_all(headers);
    return code;
}

static bool fail_transfer(struct pull *pull, const char *url, CURLcode code, const char *detail)
{
    const bool certificate = code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE;
    pull->unreachable = true;
    return fail(pull->failure,
                certificate ? "Install ca-certificates, or name your authority's certificates in SSL_CERT_FILE."
                            : "Check the network, https_proxy and HF_ENDPOINT, then try again: downloads resume.",
                "cannot get %s from %s: %s", pull->repository, origin_of(pull->pool, url),
                *detail ? detail : curl_easy_strerror(code));
}

static bool fail_status(struct pull *pull, const char *url, const struct response *response)
{
    const long status = response->status;
    const char *meaning = "was not delivered";
    const char *remedy = "Check HF_ENDPOINT, or try again later.";
    if (status == 403 || (response->error_code && strcmp(response->error_code, "GatedRepo") == 0)) {
        meaning = "is gated or forbidden";
        remedy = "Ask for access on the model's page, and set HF_TOKEN to a token that has it.";
    } else if (status == 401) {
        meaning = "does not exist, or is private";
        remedy = pull->token ? "Check the spelling, and that the token in HF_TOKEN or the token file is still valid."
                             : "Check the spelling. For a private model, set HF_TOKEN.";
    } else if (status == 404) {
        meaning = "was not found";
        remedy = "Check the spelling, and HF_ENDPOINT if it is set.";
    }
    pull->unreachable = status == 408 || status == 429 || status >= 500;
    return fail(pull->failure, remedy, "%s %s: %s answered HTTP %ld for %s%s%.300s", pull->repository, meaning,
                origin_of(pull->pool, url), status, url_part(pull->pool, url, NULL, CURLUPART_PATH),
                response->error_message ? ": " : "", response->error_message ? response->error_message : "");
}

/* Redirects are followed here, not by libcurl, to decide about the token and the scheme at each step. */
bool http_send(struct pull *pull, const struct request *request, struct response *response)
{
    const char *url = request->url;
    *response = (struct response){0};
    pull->unreachable = false;
    for (int redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
        *response = (struct response){.commit = response->commit};
        if (!after_prefix(url, "https://") && !after_prefix(url, "http://"))
            return fail(pull->failure, "Check HF_ENDPOINT.", "the hub points to %.200s, which is not HTTP", url);

        struct exchange exchange = {.pull = pull, .request = request, .response = response};
        char detail[CURL_ERROR_SIZE] = "";
        const CURLcode code = perform(&exchange, url, detail);
        if (code != CURLE_OK && response->status < 300) {
            response->status = 0;
            return exchange.declined ? false : fail_transfer(pull, url, code, detail);
        }
        if (is_success(response->status))
            return true;
        if (response->status >= 400 || !response->location)
            return fail_status(pull, url, response);
        if (!request->receive && response->linked_etag) {
            response->content_length = NULL;
            return true; /* the redirect describes the file; the storage behind it knows less */
        }
        url = url_part(pull->pool, url, response->location, CURLUPART_URL);
    }
    response->status = 0;
    return fail(pull->failure, "Check HF_ENDPOINT.", "the hub redirected more than %d times", MOST_REDIRECTS);
}

struct json_body {
    struct pull *pull;
    FILE *stream;
    size_t received;
};

static bool receive_json(void *user, const struct response *response, const char *bytes, size_t count)
{
    (void)response;
    struct json_body *body = user;
    body->received += count;
    if (body->received > MOST_JSON_BYTES || fwrite(bytes, 1, count, body->stream) != count)
        return fail(body->pull->failure, "Check HF_ENDPOINT.", "the hub's listing is over %d bytes", MOST_JSON_BYTES);
    return true;
}

json_t *http_get_json(struct pull *pull, const char *url, struct response *response)
{
    char *text = NULL;
    size_t length = 0;
    struct json_body body = {.pull = pull, .stream = must_have(open_memstream(&text, &length))};
    const struct request request = {.url = url, .receive = receive_json, .user = &body};
    const bool received = http_send(pull, &request, response);
    fclose(body.stream);

    json_t *value = received ? json_loadb(text, length, 0, NULL) : NULL;
    free(text);
    if (received && !value)
        fail(pull->failure, "Check HF_ENDPOINT and the proxy.", "the hub's listing of %s is not JSON",
             pull->repository);
    return value;
}

const char *http_next_page(struct pull *pull, const char *url, const struct response *response)
{
    for (const char *link = response->link ? strchr(response->link, '<') : NULL; link; link = strchr(link + 1, '<')) {
        const char *entry = pool_format(pull->pool, "%.*s", (int)strcspn(link + 1, "<"), link + 1);
        const size_t length = strcspn(entry, ">");
        if (strstr(entry + length, "rel=\"next\"") || strstr(entry + length, "rel=next"))
            return url_part(pull->pool, url, pool_format(pull->pool, "%.*s", (int)length, entry), CURLUPART_URL);
    }
    return NULL;
}

const char *http_file_url(struct pull *pull, const char *path)
{
    const char *url = pool_format(pull->pool, "%s/%s/resolve/%s", pull->endpoint, pull->repository,
                                  pull->commit ? pull->commit : "main");
    char *rest = pool_format(pull->pool, "%s", path);
    while (rest) {
        char *escaped = must_have(curl_easy_escape(pull->curl, strsep(&rest, "/"), 0));
        url = pool_format(pull->pool, "%s/%s", url, escaped);
        curl_free(escaped);
    }
    return url;
}
