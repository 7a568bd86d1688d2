#include "docker/docker.h"

#include <errno.h>
#include <sys/un.h>
#include <unistd.h>

#include "docker/frames.h"
#include "docker/libcurl.h"

enum {
    OLDEST_API_MINOR = 41,
    NEWEST_API_MINOR = 44,
    USUAL_TIMEOUT_S = 90,
    CONNECT_TIMEOUT_S = 10,
    MAX_BODY_BYTES = 64 << 20,
};

struct Docker {
    Libcurl curl;
    CURLM *transfers;
    char *socket_path;
    json_t *version;
    int api_minor; /* 0 until it is agreed */
};

struct DockerCall {
    Docker *docker;
    DockerRequest request;
    CURL *transfer;
    struct curl_slist *headers;
    GString *body;
    Frames frames;
    json_t *result;
    CURLcode outcome;
    bool is_done;
};

static bool is_success(int status)
{
    return status >= 200 && status < 300;
}

int docker_call_status(const DockerCall *call)
{
    long status = 0;
    call->docker->curl.easy_getinfo(call->transfer, CURLINFO_RESPONSE_CODE, &status);
    return (int)status;
}

static size_t receive(char *bytes, G_GNUC_UNUSED size_t one, size_t size, void *pointer)
{
    DockerCall *call = pointer;
    const DockerRequest *request = &call->request;
    if (!request->sink || !is_success(docker_call_status(call)))
        g_string_append_len(call->body, bytes, (gssize)size);
    else if (request->is_framed)
        frames_feed(&call->frames, bytes, size, request->sink, request->context);
    else
        request->sink(request->context, bytes, size);
    return call->body->len > MAX_BODY_BYTES ? 0 : size;
}

static void set_payload(DockerCall *call)
{
    const Libcurl *curl = &call->docker->curl;
    const DockerRequest *request = &call->request;
    call->headers = curl->slist_append(NULL, "Expect:");
    call->headers =
        curl->slist_append(call->headers, request->upload ? "Content-Type: application/x-tar"
                                                          : "Content-Type: application/json");
    curl->easy_setopt(call->transfer, CURLOPT_HTTPHEADER, call->headers);
    if (request->upload) {
        curl->easy_setopt(call->transfer, CURLOPT_POST, 1L);
        curl->easy_setopt(call->transfer, CURLOPT_READDATA, request->upload);
    } else if (g_strcmp0(request->method, "POST") == 0) {
        g_autofree char *text = request->body ? json_to_text(request->body, false) : g_strdup("");
        curl->easy_setopt(call->transfer, CURLOPT_COPYPOSTFIELDS, text);
    } else if (request->method) {
        curl->easy_setopt(call->transfer, CURLOPT_CUSTOMREQUEST, request->method);
    }
}

DockerCall *docker_send(Docker *docker, const DockerRequest *request, const char *path, ...)
{
    g_autoptr(GString) url = g_string_new("http://localhost");
    if (docker->api_minor)
        g_string_append_printf(url, "/v1.%d", docker->api_minor);
    va_list arguments;
    va_start(arguments, path);
    g_string_append_vprintf(url, path, arguments);
    va_end(arguments);

    const Libcurl *curl = &docker->curl;
    DockerCall *call = g_new(DockerCall, 1);
    *call = (DockerCall){docker, *request, curl->easy_init(), .body = g_string_new(NULL)};
    double timeout_s = request->is_endless  ? 0
                       : request->timeout_s ? request->timeout_s
                                            : USUAL_TIMEOUT_S;
    curl->easy_setopt(call->transfer, CURLOPT_URL, url->str);
    curl->easy_setopt(call->transfer, CURLOPT_UNIX_SOCKET_PATH, docker->socket_path);
    curl->easy_setopt(call->transfer, CURLOPT_PROXY, "");
    curl->easy_setopt(call->transfer, CURLOPT_NOSIGNAL, 1L);
    curl->easy_setopt(call->transfer, CURLOPT_TIMEOUT_MS, (long)(timeout_s * 1000));
    curl->easy_setopt(call->transfer, CURLOPT_WRITEFUNCTION, receive);
    curl->easy_setopt(call->transfer, CURLOPT_WRITEDATA, call);
    curl->easy_setopt(call->transfer, CURLOPT_PRIVATE, call);
    set_payload(call);
    curl->multi_add_handle(docker->transfers, call->transfer);
    return call;
}

void docker_poll(Docker *docker, double timeout_s)
{
    const Libcurl *curl = &docker->curl;
    int count = 0;
    curl->multi_poll(docker->transfers, NULL, 0, (int)(MAX(timeout_s, 0) * 1000) + 1, NULL);
    curl->multi_perform(docker->transfers, &count);
    for (const CURLMsg *message; (message = curl->multi_info_read(docker->transfers, &count));) {
        DockerCall *call = NULL;
        curl->easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &call);
        call->outcome = message->data.result;
        call->is_done = true;
    }
}

bool docker_call_is_done(const DockerCall *call)
{
    return call->is_done;
}

json_t *docker_call_result(DockerCall *call, GError **error)
{
    while (!call->is_done)
        docker_poll(call->docker, 1);
    if (!call->result)
        call->result = json_loadb(call->body->str, call->body->len, 0, NULL);
    const char *message = json_get_text(call->result, "message");
    if (call->outcome != CURLE_OK)
        fail_run(error, "no answer from the engine at %s: %s", call->docker->socket_path,
                 call->docker->curl.easy_strerror(call->outcome));
    else if (!is_success(docker_call_status(call)))
        fail_run(error, "the engine says: %s", message ? message : g_strchomp(call->body->str));
    else if (!frames_are_whole(&call->frames))
        fail_run(error, "the engine's stream of output broke off");
    else
        return call->result ? call->result : json_null();
    return NULL;
}

void docker_call_free(DockerCall *call)
{
    if (!call)
        return;
    const Libcurl *curl = &call->docker->curl;
    curl->multi_remove_handle(call->docker->transfers, call->transfer);
    curl->easy_cleanup(call->transfer);
    curl->slist_free_all(call->headers);
    g_string_free(call->body, TRUE);
    json_decref(call->result);
    g_free(call);
}

static char *find_socket(GError **error)
{
    const char *host = g_getenv("DOCKER_HOST");
    if (!host || !*host)
        return g_strdup("/var/run/docker.sock");
    const char *path = g_str_has_prefix(host, "unix://") ? host + strlen("unix://") : NULL;
    if (!path || strlen(path) >= sizeof((struct sockaddr_un){0}).sun_path) {
        fail_input(error,
                   "DOCKER_HOST is '%s'; it must be unix:// and the path, of at most 107 "
                   "bytes, of an engine's socket on this machine",
                   host);
        return NULL;
    }
    return g_strdup(path);
}

static int minor_of(const char *version)
{
    return version && g_str_has_prefix(version, "1.") ? (int)g_ascii_strtoll(version + 2, NULL, 10)
                                                      : 0;
}

static bool agree_on_version(Docker *docker, GError **error)
{
    g_autoptr(DockerCall) call =
        docker_send(docker, &(DockerRequest){.timeout_s = CONNECT_TIMEOUT_S}, "/version");
    g_autoptr(GError) problem = NULL;
    docker->version = json_incref(docker_call_result(call, &problem));
    if (!docker->version && access(docker->socket_path, W_OK) != 0 && errno == EACCES)
        return fail_run(error,
                        "you may not use the engine's socket %s; join the group that owns it",
                        docker->socket_path);
    if (!docker->version)
        return fail_run(error, "%s; start Docker, or name its socket in DOCKER_HOST",
                        problem->message);

    int newest = minor_of(json_get_text(docker->version, "ApiVersion"));
    int oldest = minor_of(json_get_text(docker->version, "MinAPIVersion"));
    int asked = minor_of(g_getenv("DOCKER_API_VERSION"));
    docker->api_minor = asked ? asked : CLAMP(NEWEST_API_MINOR, oldest, newest);
    if (docker->api_minor < OLDEST_API_MINOR)
        return fail_run(error, "API version 1.%d is too old; 1.%d (Docker 20.10) is needed",
                        docker->api_minor, OLDEST_API_MINOR);
    return true;
}

Docker *docker_connect(GError **error)
{
    g_autoptr(Docker) docker = g_new0(Docker, 1);
    docker->socket_path = find_socket(error);
    if (!docker->socket_path || !libcurl_load(&docker->curl, error))
        return NULL;
    docker->transfers = docker->curl.multi_init();
    return agree_on_version(docker, error) ? g_steal_pointer(&docker) : NULL;
}

void docker_free(Docker *docker)
{
    if (!docker)
        return;
    if (docker->transfers)
        docker->curl.multi_cleanup(docker->transfers);
    json_decref(docker->version);
    g_free(docker->socket_path);
    g_free(docker);
}

const json_t *docker_version(const Docker *docker)
{
    return docker->version;
}

int docker_api_minor(const Docker *docker)
{
    return docker->api_minor;
}
