#include "guest/exchange.h"

#include <errno.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "guest/guest.h"

enum {
    SILENCE_LIMIT_S = 60,
    MAX_ANSWER_BYTES = 256 << 20
};

static bool receive_all(int fd, const regex_t *enough, Answer *answer)
{
    for (size_t capacity = 0;;) {
        if (enough && regexec(enough, answer->size ? answer->bytes : "", 0, NULL, 0) == 0)
            return true;
        if (answer->size + 1 >= capacity) {
            capacity = capacity ? capacity * 2 : 65536;
            char *larger = capacity <= MAX_ANSWER_BYTES ? realloc(answer->bytes, capacity) : NULL;
            errno = EFBIG;
            if (!larger)
                return false;
            answer->bytes = larger;
        }
        ssize_t size = read(fd, answer->bytes + answer->size, capacity - answer->size - 1);
        if (!answer->size)
            answer->first_byte_ms = guest_now_ms();
        if (size < 0)
            return false;
        answer->size += (size_t)size;
        answer->bytes[answer->size] = '\0';
        if (size == 0)
            return true;
    }
}

bool exchange_bytes(const struct sockaddr *address, socklen_t address_size, const char *bytes,
                    size_t size, const regex_t *enough, int patience_s, Answer *answer)
{
    *answer = (Answer){0};
    int fd = socket(address->sa_family, SOCK_STREAM, 0);
    struct timeval limit = {patience_s ? patience_s : SILENCE_LIMIT_S};
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit);
    setsockopt(fd, SOL_SOCKET, SO_SNDTIMEO, &limit, sizeof limit);
    bool answered = connect(fd, address, address_size) == 0 &&
                    send(fd, bytes, size, MSG_NOSIGNAL) == (ssize_t)size &&
                    receive_all(fd, enough, answer);
    if (!answered)
        snprintf(answer->problem, sizeof answer->problem, "%s",
                 errno == EAGAIN ? NO_ANSWER : strerror(errno));
    answer->body = answered && answer->bytes ? answer->bytes : "";
    close(fd);
    return answered;
}

static bool take_http_body(Answer *answer)
{
    const char *status = strchr(answer->body, ' ');
    const char *head_end = strstr(answer->body, "\r\n\r\n");
    if (strncmp(answer->body, "HTTP/", 5) != 0 || !status || !head_end) {
        snprintf(answer->problem, sizeof answer->problem, "the answer is not HTTP");
        return false;
    }
    answer->body = head_end + 4;
    snprintf(answer->problem, sizeof answer->problem, "HTTP%.4s: %.*s", status,
             (int)strcspn(answer->body, "\r\n"), answer->body);
    return status[1] == '2';
}

bool exchange(const Request *request, Answer *answer)
{
    const char *host = strstr(request->url, "//");
    const char *colon = host ? strchr(host, ':') : NULL;
    char *path = "";
    unsigned long port = colon ? strtoul(colon + 1, &path, 10) : 0;
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    if (strncmp(request->url, "tcp:", 4) == 0)
        return exchange_bytes((struct sockaddr *)&address, sizeof address, request->body,
                              strlen(request->body), request->enough, request->patience_s, answer);

    /* In HTTP/1.0 the body is never chunked, and ends when the connection does. */
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    fprintf(out, "%s %s HTTP/1.0\r\nHost: localhost:%lu\r\n", request->method, *path ? path : "/",
            port);
    if (strcmp(request->method, "GET") != 0)
        fprintf(out, "Content-Type: %s\r\nContent-Length: %zu\r\n", request->content_type,
                strlen(request->body));
    fprintf(out, "\r\n%s", request->body);
    fclose(out);
    bool answered = exchange_bytes((struct sockaddr *)&address, sizeof address, text, size, NULL,
                                   request->patience_s, answer);
    free(text);
    return answered && take_http_body(answer);
}
