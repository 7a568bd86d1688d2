/* One request and its whole answer, over a local socket. */
#pragma once

#include <regex.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/socket.h>

#define NO_ANSWER "no answer"

typedef struct {
    char *bytes; /* ended by a NUL; to be freed, also after a failure */
    size_t size;
    int64_t first_byte_ms;
    const char *body; /* of an HTTP answer; otherwise all of it */
    char problem[300];
} Answer;

typedef struct {
    const char *url; /* http://localhost:PORT/PATH or tcp://localhost:PORT */
    const char *method;
    const char *content_type;
    const char *body;
    const regex_t *enough; /* over TCP, an answer that matches need not end; or NULL */
    int patience_s;        /* with silence; 0 for a minute */
} Request;

/* Sends the bytes and reads until the other side closes, or the answer matches `enough`. */
bool exchange_bytes(const struct sockaddr *address, socklen_t address_size, const char *bytes,
                    size_t size, const regex_t *enough, int patience_s, Answer *answer);

/* An HTTP status outside 2xx is a failure. */
bool exchange(const Request *request, Answer *answer);
