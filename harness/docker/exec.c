#include "docker/exec.h"

typedef enum {
    EXEC_CREATING,
    EXEC_RUNNING,
    EXEC_INSPECTING
} ExecStage;

struct DockerExec {
    Docker *docker;
    ExecStage stage;
    DockerCall *call;
    char *id;
    Lines *output;
    GError *problem;
};

DockerExec *docker_exec_start(Docker *docker, const char *container, const char *const *argv,
                              LineHandler handler, void *context)
{
    g_autoptr(json_t) settings = json_pack("{s:o, s:b, s:b}", "Cmd", json_texts(argv),
                                           "AttachStdout", true, "AttachStderr", true);
    DockerExec *exec = g_new(DockerExec, 1);
    *exec = (DockerExec){
        docker,
        EXEC_CREATING,
        docker_send(docker, DOCKER_POST(settings), "/containers/%s/exec", container),
        .output = lines_new(handler, context),
    };
    return exec;
}

/* The call of the next stage, or NULL at the end. */
static DockerCall *next_call(DockerExec *exec, const json_t *answer)
{
    if (exec->stage == EXEC_CREATING) {
        exec->id = g_strdup(json_get_text(answer, "Id"));
        exec->stage = EXEC_RUNNING;
        g_autoptr(json_t) settings = json_pack("{s:b, s:b}", "Detach", false, "Tty", false);
        DockerRequest request = {"POST",       settings,          .sink = lines_feed,
                                 exec->output, .is_framed = true, .is_endless = true};
        return docker_send(exec->docker, &request, "/exec/%s/start", exec->id);
    }
    /* The output can end a moment before the engine knows the exit code. */
    if (exec->stage == EXEC_RUNNING || json_is_true(json_object_get(answer, "Running"))) {
        exec->stage = EXEC_INSPECTING;
        return docker_send(exec->docker, DOCKER_GET, "/exec/%s/json", exec->id);
    }
    double exit_code = json_get_number(answer, "ExitCode");
    if (exit_code != 0 && *lines_last(exec->output))
        fail_run(&exec->problem, "%s", lines_last(exec->output));
    else if (exit_code != 0)
        fail_run(&exec->problem, "exit code %.0f", exit_code);
    return NULL;
}

bool docker_exec_advance(DockerExec *exec)
{
    if (exec->call && docker_call_is_done(exec->call)) {
        g_autoptr(DockerCall) done = exec->call;
        const json_t *answer = docker_call_result(done, &exec->problem);
        exec->call = answer ? next_call(exec, answer) : NULL;
    }
    return !exec->call;
}

bool docker_exec_succeeded(const DockerExec *exec, GError **error)
{
    return !exec->problem || fail_run(error, "%s", exec->problem->message);
}

const char *docker_exec_last_line(const DockerExec *exec)
{
    return lines_last(exec->output);
}

void docker_exec_free(DockerExec *exec)
{
    if (!exec)
        return;
    docker_call_free(exec->call);
    lines_free(exec->output);
    g_clear_error(&exec->problem);
    g_free(exec->id);
    g_free(exec);
}
