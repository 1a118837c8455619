/* JSON objects, a line each, between the server and its worker processes. */
#ifndef TENON_TOOLS_SERVER_MODELS_CHANNEL_H
#define TENON_TOOLS_SERVER_MODELS_CHANNEL_H

#include "common/buffer.h"
#include "common/json.h"

#define NO_SOCKET (-1)
#define FOREVER (-1)

/* Where a worker finds its channel to the server. */
#define CONTROL_SOCKET 3

struct channel {
    int socket;
    struct buffer received;
    size_t taken;    /* of `received` */
    size_t searched; /* no line ends before it */
};

enum news { NEWS_MESSAGE, NEWS_SILENCE, NEWS_CLOSED, NEWS_CLIENT_LEFT };

/* Waits up to `milliseconds` for a message, which is then the caller's. `client` is a socket whose end also ends the
 * wait, or NO_SOCKET. */
enum news channel_receive(struct channel *channel, int client, int milliseconds, json_t **message);

/* Takes over the message. False if the other side has gone. */
bool channel_send(const struct channel *channel, json_t *message);

void channel_close(struct channel *channel);

/* Each request has a channel of its own, whose far end is handed over the control channel. NO_SOCKET on failure. */
int channel_branch(const struct channel *control);
int channel_accept(const struct channel *control);

#endif
