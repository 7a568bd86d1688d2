/* HotSpot's attach protocol, for the JVM that is the container's first process. The harness starts
 * it with its attach listener on, so no signal is needed. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/un.h>
#include <unistd.h>

#include "guest/exchange.h"
#include "guest/guest.h"

enum {
    ATTACH_ARGUMENTS = 3,
    LISTENER_WAIT_MS = 10000
};

/* The agent's own result is the second line; JDK 21 and later may put an error's text there. */
static bool agent_accepted(const char *reply)
{
    return strncmp(reply, "return code: 0\n", strlen("return code: 0\n")) == 0 ||
           strncmp(reply, "0\n", 2) == 0;
}

/* attach COMMAND [ARGUMENT]... */
int guest_attach(char **words)
{
    char *request = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&request, &size);
    fprintf(out, "1%c%s%c", 0, words[0], 0);
    char **argument = words + 1;
    for (int i = 0; i < ATTACH_ARGUMENTS; i++)
        fprintf(out, "%s%c", *argument ? *argument++ : "", 0);
    fclose(out);

    struct sockaddr_un address = {AF_UNIX, "/tmp/.java_pid1"};
    int64_t deadline_ms = guest_now_ms() + LISTENER_WAIT_MS;
    while (access(address.sun_path, F_OK) != 0 && guest_now_ms() < deadline_ms)
        guest_sleep_until(guest_now_ms() + 20);
    Answer answer;
    if (!exchange_bytes((struct sockaddr *)&address, sizeof address, request, size, NULL, 0,
                        &answer))
        return guest_fail("cannot attach to the JVM: %s", answer.problem);
    bool is_load = strcmp(words[0], "load") == 0;
    if (strncmp(answer.body, "0\n", 2) == 0 && (!is_load || agent_accepted(answer.body + 2)))
        return 0;
    for (char *end; (end = strchr(answer.bytes, '\n'));)
        *end = ' ';
    return guest_fail("the JVM answered: %s", answer.body);
}
