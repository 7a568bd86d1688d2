#include "docker/images.h"

#include <errno.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/lines.h"
#include "base/terminal.h"

enum {
    IMPORT_TIMEOUT_S = 900
};

bool docker_image_inspect(Docker *docker, const char *name, json_t **image, GError **error)
{
    g_autoptr(DockerCall) call = docker_send(docker, DOCKER_GET, "/images/%s/json", name);
    *image = json_incref(docker_call_result(call, NULL));
    return docker_call_status(call) == 404 || docker_call_result(call, error);
}

/* The status is sent first, so a failure arrives as a line inside a 200 answer. */
static void note_failure(void *failure, const char *line)
{
    g_autoptr(json_t) message = json_loads(line, 0, NULL);
    const char *text = json_get_text(message, "error");
    if (!text)
        text = json_get_text(json_object_get(message, "errorDetail"), "message");
    if (text && !*(GError **)failure)
        fail_run(failure, "the engine says: %s", text);
}

static bool upload(Docker *docker, const char *name, FILE *archive, const char *setting,
                   GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(Lines) answer = lines_new(note_failure, &failure);
    g_autofree char *changes = g_uri_escape_string(setting, NULL, FALSE);
    DockerRequest request = {"POST", .upload = archive, .sink = lines_feed, answer,
                             .timeout_s = IMPORT_TIMEOUT_S};
    g_autoptr(DockerCall) call =
        docker_send(docker, &request, "/images/create?fromSrc=-&repo=%s%s%s", name,
                    *changes ? "&changes=" : "", changes);
    double start_s = clock_steady_s();
    for (double status_s = 0; !docker_call_is_done(call); docker_poll(docker, 0.5)) {
        if (!interrupt_check(error))
            return false;
        if (terminal_status_is_due(&status_s))
            terminal_status("Importing %s: %.0f s", name, clock_steady_s() - start_s);
    }
    return docker_call_result(call, error) && (!failure || fail_run(error, "%s", failure->message));
}

bool docker_image_import(Docker *docker, const char *name, const GArray *entries,
                         const char *setting, GError **error)
{
    FILE *archive = tmpfile();
    if (!archive)
        return fail_run(error, "cannot make a temporary file: %s", g_strerror(errno));
    bool imported = tar_write(entries, fileno(archive), error) &&
                    fseek(archive, 0, SEEK_SET) == 0 &&
                    upload(docker, name, archive, setting, error);
    fclose(archive);
    return imported || fail_context(error, "making the image %s", name);
}
