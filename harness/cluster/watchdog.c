#include "cluster/watchdog.h"

#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

struct Watchdog {
    GPid pid;
    int lifeline; /* the kernel closes it however this process ends */
};

/* A signal to our process group, or a closed terminal, must not reach it. */
static void leave_session(G_GNUC_UNUSED void *unused)
{
    setsid();
}

Watchdog *watchdog_start(GError **error)
{
    g_autofree char *program = g_file_read_link("/proc/self/exe", error);
    /* The pause lets the engine finish what it was asked to create. */
    char *argv[] = {"/bin/sh", "-c", "read -r nothing; sleep 2; exec \"$0\" clean", program, NULL};
    Watchdog watchdog;
    if (!program || !g_spawn_async_with_pipes(
                        NULL, argv, NULL,
                        G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_STDOUT_TO_DEV_NULL |
                            G_SPAWN_STDERR_TO_DEV_NULL | G_SPAWN_CLOEXEC_PIPES,
                        leave_session, NULL, &watchdog.pid, &watchdog.lifeline, NULL, NULL, error))
        return NULL;
    return g_memdup2(&watchdog, sizeof watchdog);
}

void watchdog_dismiss(Watchdog *watchdog)
{
    if (!watchdog)
        return;
    kill(watchdog->pid, SIGKILL);
    waitpid(watchdog->pid, NULL, 0);
    close(watchdog->lifeline);
    g_free(watchdog);
}
