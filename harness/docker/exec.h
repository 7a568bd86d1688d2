/* A command inside a running container. */
#pragma once

#include "base/lines.h"
#include "docker/docker.h"

typedef struct DockerExec DockerExec;

/* The handler, which may be NULL, gets each line of its output during docker_poll. */
DockerExec *docker_exec_start(Docker *docker, const char *container, const char *const *argv,
                              LineHandler handler, void *context);

/* Takes its next step, if it can. It has to be called after each docker_poll until it gives true,
 * for a command that has ended. */
bool docker_exec_advance(DockerExec *exec);

/* For one that has ended: whether with exit code 0. The error has its last line. */
bool docker_exec_succeeded(const DockerExec *exec, GError **error);

const char *docker_exec_last_line(const DockerExec *exec);

/* The command itself runs on until its container ends. */
void docker_exec_free(DockerExec *exec);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(DockerExec, docker_exec_free)
