/* What the one real engine of the system tests cannot show, against a mock on a socket of ours. */
#include <sys/socket.h>
#include <sys/un.h>

#include "docker/images.h"
#include "support/support.h"

TestSuite(docker, .timeout = 30);

typedef struct {
    int listener;
    const char *const *answers;
    GString *requests;
    GThread *thread;
} Mock;

static void *serve(void *pointer)
{
    Mock *mock = pointer;
    for (const char *const *answer = mock->answers; *answer; answer++) {
        int client = accept(mock->listener, NULL, NULL);
        g_autoptr(GString) request = g_string_new(NULL);
        char bytes[4096];
        /* An upload is sent in chunks, and ends with an empty one. */
        for (ssize_t size; (size = read(client, bytes, sizeof bytes)) > 0;) {
            g_string_append_len(request, bytes, size);
            const char *end = strstr(request->str, "chunked") ? "\r\n0\r\n\r\n" : "\r\n\r\n";
            if (memmem(request->str, request->len, end, strlen(end)))
                break;
        }
        g_string_append_len(mock->requests, request->str, (gssize)strcspn(request->str, "\n") + 1);
        dprintf(client, "HTTP/1.0 200 OK\r\n\r\n%s", *answer);
        close(client);
    }
    return NULL;
}

static void mock_start(Mock *mock, const char *const *answers)
{
    struct sockaddr_un address = {AF_UNIX};
    g_strlcpy(address.sun_path, scratch_path("engine.sock"), sizeof address.sun_path);
    unlink(address.sun_path);
    *mock = (Mock){socket(AF_UNIX, SOCK_STREAM, 0), answers, g_string_new(NULL)};
    cr_assert_eq(bind(mock->listener, (struct sockaddr *)&address, sizeof address), 0);
    cr_assert_eq(listen(mock->listener, 4), 0);
    g_setenv("DOCKER_HOST", keep(g_strconcat("unix://", address.sun_path, NULL)), TRUE);
    g_unsetenv("DOCKER_API_VERSION");
    mock->thread = g_thread_new("engine", serve, mock);
}

static const char *mock_finish(Mock *mock)
{
    g_thread_join(mock->thread);
    close(mock->listener);
    return keep(g_string_free(mock->requests, FALSE));
}

static const char *offering(int oldest, int newest)
{
    return keep(
        g_strdup_printf("{\"MinAPIVersion\":\"1.%d\",\"ApiVersion\":\"1.%d\"}", oldest, newest));
}

Test(docker, the_version_spoken_is_one_that_the_engine_offers)
{
    const int cases[][3] = {{24, 41, 41}, {44, 52, 44}, {40, 55, 44}, {47, 60, 47}};
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Mock mock;
        mock_start(&mock, (const char *[]){offering(cases[i][0], cases[i][1]), "{}", NULL});
        g_autoptr(Docker) docker = docker_connect(NULL);
        cr_assert_not_null(docker);
        g_autoptr(DockerCall) call = docker_send(docker, DOCKER_GET, "/info");
        cr_assert_not_null(docker_call_result(call, NULL));
        assert_contains(mock_finish(&mock), keep(g_strdup_printf("GET /v1.%d/info", cases[i][2])));
    }
}

Test(docker, an_engine_that_is_too_old_is_refused)
{
    Mock mock;
    const char *answers[] = {offering(12, 40), NULL};
    mock_start(&mock, answers);
    g_autoptr(GError) error = NULL;
    cr_assert_null(docker_connect(&error));
    mock_finish(&mock);
    assert_contains(error->message, "1.40 is too old");
}

Test(docker, a_failure_inside_a_successful_answer_is_a_failure)
{
    Mock mock;
    const char *answers[] = {
        offering(24, 41), "{\"status\":\"x\"}\r\n{\"errorDetail\":{\"message\":\"no space\"}}\r\n",
        NULL};
    mock_start(&mock, answers);
    g_autoptr(Docker) docker = docker_connect(NULL);
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(TarEntry));
    g_autoptr(GError) error = NULL;
    cr_assert_not(docker_image_import(docker, "a:1", entries, "", &error));
    mock_finish(&mock);
    assert_contains(error->message, "no space");
}
