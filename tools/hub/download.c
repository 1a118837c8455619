#include "hub/download.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "common/output.h"
#include "common/text.h"
#include "hub/cache.h"
#include "hub/digest.h"
#include "hub/http.h"

#define MOST_FRUITLESS_ATTEMPTS 3
#define ANNOUNCED_BYTES 10000000

struct download {
    struct pull *pull;
    const struct remote_file *file;
    const char *partial_path;
    int descriptor;
    uint64_t length; /* of the partial file */
    bool body_begun; /* in the current attempt */
    bool spliced;    /* the file is made of more than one response */
};

static bool start_over(struct download *download)
{
    download->length = 0;
    download->spliced = false;
    return ftruncate(download->descriptor, 0) == 0 ||
           fail_system(download->pull->failure, "write", download->partial_path);
}

static bool begin_body(struct download *download, const struct response *response)
{
    download->body_begun = true;
    if (response->status != 206)
        return start_over(download); /* the server ignores ranges */
    const char *expected = pool_format(download->pull->pool, "bytes %" PRIu64 "-", download->length);
    download->spliced = true;
    if (response->content_range && after_prefix(response->content_range, expected))
        return true;
    return start_over(download) && fail(download->pull->failure, "Try again: the download will start afresh.",
                                        "the server sent the wrong part of %s", download->file->path);
}

static bool receive(void *user, const struct response *response, const char *bytes, size_t count)
{
    struct download *download = user;
    struct pull *pull = download->pull;
    const struct remote_file *file = download->file;
    if (!download->body_begun && !begin_body(download, response))
        return false;
    if (count > file->size - download->length)
        return start_over(download) &&
               fail(pull->failure, "Check HF_ENDPOINT and the proxy.",
                    "the server sent more than the %" PRIu64 " bytes of %s", file->size, file->path);
    if (!write_all(download->descriptor, bytes, count))
        return fail_system(pull->failure, "write", download->partial_path);
    download->length += count;
    if (file->size != UNKNOWN_SIZE)
        pull->observer->progress(pull->observer->user, file->path, download->length, file->size);
    return true;
}

/* Sets `*worth_retrying` on failure. */
static bool request_rest(struct download *download, bool *worth_retrying)
{
    struct pull *pull = download->pull;
    const struct remote_file *file = download->file;
    const struct request request = {.url = file->url ? file->url : http_file_url(pull, file->path),
                                    .offset = download->length,
                                    .receive = receive,
                                    .user = download};
    struct response response;
    download->body_begun = false;
    if (!http_send(pull, &request, &response)) {
        *worth_retrying = pull->unreachable || (response.status == 416 && start_over(download));
        return false;
    }
    *worth_retrying = true;
    return file->size == UNKNOWN_SIZE || download->length == file->size ||
           fail(pull->failure, "Try again: the download resumes.", "%s ended after %" PRIu64 " of %" PRIu64 " bytes",
                file->path, download->length, file->size);
}

static bool transfer(struct download *download)
{
    uint64_t furthest = download->length;
    unsigned fruitless = 0;
    bool worth_retrying = false;
    while (download->length != download->file->size && !request_rest(download, &worth_retrying)) {
        if (download->length > furthest) {
            furthest = download->length;
            fruitless = 0;
        } else {
            fruitless++;
        }
        if (!worth_retrying || fruitless == MOST_FRUITLESS_ATTEMPTS)
            return false;
        pull_notice(download->pull, "%s; trying again", download->pull->failure->cause);
        sleep(fruitless);
    }
    return true;
}

static bool check_room(const struct download *download)
{
    struct statvfs disk;
    if (download->file->size == UNKNOWN_SIZE || fstatvfs(download->descriptor, &disk) != 0 || disk.f_blocks == 0)
        return true;
    const uint64_t needed = download->file->size - download->length;
    const uint64_t room = (uint64_t)disk.f_bavail * disk.f_frsize;
    return needed <= room ||
           fail(download->pull->failure, "Free some space, or set HF_HOME to a folder on another disk.",
                "%s needs %s, but the disk of %s has %s free", download->file->path, describe_size(needed).text,
                download->pull->folder, describe_size(room).text);
}

/* Returns the digest of the completed file, or NULL. */
static const char *complete_partial(struct download *download)
{
    struct pull *pull = download->pull;
    const struct remote_file *file = download->file;
    const off_t end = lseek(download->descriptor, 0, SEEK_END);
    download->length = (uint64_t)end;
    download->spliced = end > 0;
    if ((end < 0 || !file->digest || download->length > file->size) && !start_over(download))
        return NULL;
    if (!check_room(download))
        return NULL;
    if (file->size != UNKNOWN_SIZE && file->size >= ANNOUNCED_BYTES)
        pull_notice(pull, "%s %s (%s)", download->spliced ? "resuming" : "pulling", file->path,
                    describe_size(file->size).text);

    for (bool first = true;; first = false) {
        const char *digest = transfer(download) ? digest_of_file(pull, file, download->partial_path) : NULL;
        if (!digest || !file->digest || strcmp(digest, file->digest) == 0)
            return digest;
        if (!first || !download->spliced) {
            unlink(download->partial_path);
            fail(pull->failure, "Try again. If it happens again, the mirror or the proxy is at fault.",
                 "%s arrived damaged: its checksum is %s, not %s", file->path, digest, file->digest);
            return NULL;
        }
        pull_notice(pull, "the resumed copy of %s is damaged; starting afresh", file->path);
        if (!start_over(download))
            return NULL;
    }
}

static const char *blob_path(struct pull *pull, const char *name)
{
    return pool_format(pull->pool, "%s/blobs/%s%s", pull->folder, pull->blob_prefix ? pull->blob_prefix : "", name);
}

static bool fetch_blob(struct pull *pull, const struct remote_file *file, const char *name)
{
    struct download download = {
        .pull = pull, .file = file, .partial_path = pool_format(pull->pool, "%s.incomplete", blob_path(pull, name))};
    if (!cache_make_parents(pull, download.partial_path))
        return false;
    download.descriptor = open(download.partial_path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW, 0666);
    if (download.descriptor < 0)
        return fail_system(pull->failure, "write", download.partial_path);

    const char *digest = complete_partial(&download);
    bool kept = digest != NULL;
    if (kept && (fsync(download.descriptor) != 0 || rename(download.partial_path, blob_path(pull, digest)) != 0))
        kept = fail_system(pull->failure, "write", download.partial_path);
    close(download.descriptor);
    return kept && (file->url || cache_link(pull, file->path, digest));
}

static bool is_good_copy(struct pull *pull, const struct remote_file *file, const char *local)
{
    struct stat status;
    if (stat(local, &status) != 0 || (file->size != UNKNOWN_SIZE && (uint64_t)status.st_size != file->size))
        return false;
    if (pull->mode != HUB_REFRESH)
        return true;
    const char *digest = digest_of_file(pull, file, local);
    if (digest && strcmp(digest, file->digest) == 0)
        return true;
    pull_notice(pull, "the cached copy of %s is damaged; pulling it again", file->path);
    return false;
}

static bool download_locked(struct pull *pull, const struct remote_file *file, const char *name)
{
    if (!file->digest) {
        pull_notice(pull, "the server gives no checksum for %s, so it is not verified", file->path);
        return fetch_blob(pull, file, name);
    }
    if (is_good_copy(pull, file, blob_path(pull, name)))
        return file->url || cache_link(pull, file->path, name);
    if (file->url)
        return fetch_blob(pull, file, name);

    /* A cache without links keeps its contents in the snapshot. */
    struct stat status;
    const char *placed = pool_format(pull->pool, "%s/%s", cache_snapshot(pull, pull->snapshot), file->path);
    if (lstat(placed, &status) == 0 && S_ISREG(status.st_mode) && is_good_copy(pull, file, placed))
        return true;
    return fetch_blob(pull, file, name);
}

bool download_file(struct pull *pull, const struct remote_file *file)
{
    /* The lock has the name and the kind of huggingface_hub's, so the two programs take turns as well. */
    const char *name = file->digest ? file->digest : "unverified";
    const char *lock_path = pool_format(pull->pool, "%s/%s.lock", pull->lock_folder, name);
    if (!cache_make_parents(pull, lock_path))
        return false;
    const int lock = open(lock_path, O_RDWR | O_CREAT | O_NOFOLLOW, 0666);
    if (lock < 0)
        return fail_system(pull->failure, "create", lock_path);

    int locked = flock(lock, LOCK_EX | LOCK_NB);
    if (locked != 0 && errno == EWOULDBLOCK) {
        pull_notice(pull, "waiting for another program that is pulling %s", file->path);
        locked = flock(lock, LOCK_EX);
    }
    if (locked != 0)
        pull_notice(pull, "cannot lock %s (%s); going on without a lock", lock_path, strerror(errno));
    const bool done = download_locked(pull, file, name);
    close(lock);
    return done;
}
