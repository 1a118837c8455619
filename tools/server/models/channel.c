#include "server/models/channel.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "common/output.h"

#define CHUNK_BYTES 65536

static bool take_line(struct channel *channel, json_t **message)
{
    const struct text text = buffer_text(&channel->received);
    const char *end = memchr(text.data + channel->searched, '\n', text.length - channel->searched);
    if (!end) {
        buffer_drop_start(&channel->received, channel->taken);
        channel->taken = 0;
        channel->searched = channel->received.length;
        return false;
    }
    const char *start = text.data + channel->taken;
    *message = json_loadb(start, (size_t)(end - start), JSON_ALLOW_NUL, NULL);
    channel->taken = channel->searched = (size_t)(end + 1 - text.data);
    return true;
}

enum news channel_receive(struct channel *channel, int client, int milliseconds, json_t **message)
{
    *message = NULL;
    while (!take_line(channel, message)) {
        struct pollfd watched[] = {{.fd = channel->socket, .events = POLLIN}, {.fd = client, .events = POLLRDHUP}};
        const int ready = poll(watched, COUNT_OF(watched), milliseconds);
        if (ready < 0 && errno == EINTR)
            continue;
        if (ready == 0)
            return NEWS_SILENCE;
        if (watched[1].revents)
            return NEWS_CLIENT_LEFT;
        char chunk[CHUNK_BYTES];
        const ssize_t count = read(channel->socket, chunk, sizeof chunk);
        if (count <= 0)
            return NEWS_CLOSED;
        buffer_append(&channel->received, chunk, (size_t)count);
    }
    return *message ? NEWS_MESSAGE : NEWS_CLOSED;
}

bool channel_send(const struct channel *channel, json_t *message)
{
    struct buffer line = {0};
    buffer_append_json(&line, message);
    buffer_append(&line, "\n", 1);
    json_decref(message);
    const bool sent = write_all(channel->socket, line.data, line.length);
    buffer_free(&line);
    return sent;
}

void channel_close(struct channel *channel)
{
    if (channel->socket != NO_SOCKET)
        close(channel->socket);
    buffer_free(&channel->received);
    *channel = (struct channel){.socket = NO_SOCKET};
}

/* One byte, with room for a descriptor. */
struct parcel {
    struct msghdr header;
    struct iovec body;
    char byte;
    _Alignas(struct cmsghdr) char rights[CMSG_SPACE(sizeof(int))];
};

static void prepare_parcel(struct parcel *parcel)
{
    *parcel = (struct parcel){.body = {.iov_base = &parcel->byte, .iov_len = 1},
                              .header = {.msg_iov = &parcel->body,
                                         .msg_iovlen = 1,
                                         .msg_control = parcel->rights,
                                         .msg_controllen = sizeof parcel->rights}};
}

int channel_branch(const struct channel *control)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return NO_SOCKET;
    struct parcel parcel;
    prepare_parcel(&parcel);
    const struct cmsghdr rights = {
        .cmsg_len = CMSG_LEN(sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(parcel.rights, &rights, sizeof rights);
    memcpy(parcel.rights + CMSG_LEN(0), &ends[1], sizeof(int));

    /* If the worker is gone, the caller finds the new channel closed. */
    sendmsg(control->socket, &parcel.header, MSG_NOSIGNAL);
    close(ends[1]);
    return ends[0];
}

int channel_accept(const struct channel *control)
{
    for (;;) {
        struct parcel parcel;
        prepare_parcel(&parcel);
        const ssize_t count = recvmsg(control->socket, &parcel.header, MSG_CMSG_CLOEXEC);
        if (count == 0 || (count < 0 && errno != EINTR))
            return NO_SOCKET;
        int socket = NO_SOCKET;
        if (count > 0 && parcel.header.msg_controllen >= CMSG_LEN(sizeof socket)) {
            memcpy(&socket, parcel.rights + CMSG_LEN(0), sizeof socket);
            return socket;
        }
    }
}
