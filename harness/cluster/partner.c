#include "cluster/partner.h"

#include <errno.h>
#include <sys/socket.h>

#include "base/clock.h"
#include "base/interrupt.h"
#include "cluster/cluster.h"

#define LOOK_PERIOD_S 0.05

/* The partner's own waits all have deadlines, and its socket closes however it ends. */
bool partner_meet(Cluster *cluster, int64_t *time_ms, GError **error)
{
    *time_ms = clock_epoch_ms();
    if (!cluster->partner_socket)
        return true;
    send(cluster->partner_socket, time_ms, sizeof *time_ms, MSG_NOSIGNAL);
    int64_t theirs_ms = 0;
    ssize_t size = 0;
    while ((size = recv(cluster->partner_socket, &theirs_ms, sizeof theirs_ms, MSG_DONTWAIT)) < 0 &&
           errno == EAGAIN)
        if (!cluster_turn(cluster, LOOK_PERIOD_S, error) || !interrupt_check(error))
            return false;
    *time_ms = MAX(*time_ms, theirs_ms);
    return size == sizeof theirs_ms || (interrupt_check(error) && fail_run(error, PARTNER_ENDED));
}
