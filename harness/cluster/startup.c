#include "cluster/startup.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "base/terminal.h"
#include "cluster/node.h"
#include "cluster/owner.h"
#include "cluster/partner.h"

bool startup_create(Cluster *cluster, GError **error)
{
    g_autoptr(json_t) network = json_pack(
        "{s:s+, s:b, s:b, s:{s:s}}", "Name", "pprof-", cluster->id, "CheckDuplicate", true,
        "Internal", !cluster->spec->outside_network, "Labels", OWNER_LABEL, cluster->engine->owner);
    g_autoptr(DockerCall) call =
        docker_send(cluster->engine->docker, DOCKER_POST(network), "/networks/create");
    if (!docker_call_result(call, error))
        return fail_context(error, "creating the network");
    for (size_t i = 0; i < cluster->nodes->len; i++)
        if (!interrupt_check(error) || !node_create(cluster->nodes->pdata[i], error))
            return false;
    return true;
}

/* A role without nodes still passes on the order of those around it. */
static bool may_start(const Cluster *cluster, const Role *role)
{
    for (const char *const *name = role->after; *name; name++) {
        const Group *earlier = cluster_group(cluster, *name);
        if (earlier->nodes->len ? earlier->ready_nodes < earlier->nodes->len
                                : !may_start(cluster, earlier->role))
            return false;
    }
    return true;
}

typedef struct {
    unsigned unready;
    unsigned unready_services;
    bool holds_senders;
} Progress;

/* Lists in `starting` the roles that are waited for. */
static Progress start_what_may(Cluster *cluster, bool may_send, GString *starting)
{
    Progress progress = {0};
    for (size_t i = 0; i < cluster->groups->len; i++) {
        const Group *group = cluster->groups->pdata[i];
        unsigned unready = group->nodes->len - group->ready_nodes;
        progress.unready += unready;
        progress.unready_services += group->role->kind == ROLE_SERVICE ? unready : 0;
        if (!unready || !may_start(cluster, group->role))
            continue;
        if (role_sends(group->role) && !may_send) {
            progress.holds_senders = true;
            continue;
        }
        g_string_append_printf(starting, "%s%s", starting->len ? ", " : "",
                               group->role->section.name);
        for (size_t k = 0; k < group->nodes->len; k++)
            if (((Node *)group->nodes->pdata[k])->state == NODE_WAITING)
                node_start(group->nodes->pdata[k]);
    }
    return progress;
}

bool startup_run(Cluster *cluster, GError **error)
{
    g_autoptr(GString) shown = g_string_new(NULL);
    bool services_are_ready = false;
    bool may_send = false;
    for (double status_s = 0;;) {
        g_autoptr(GString) starting = g_string_new(NULL);
        Progress progress = start_what_may(cluster, may_send, starting);
        double elapsed_s = clock_steady_s() - cluster->began_s;
        if (!progress.unready_services && !services_are_ready) {
            services_are_ready = true;
            cluster_time_phase(cluster, "ready_seconds", cluster->began_s);
            terminal_note("The cluster is ready after %.1f s", elapsed_s);
        }
        /* A JVM gets cheaper for minutes, so two that are compared have to have done equal work. */
        int64_t met_ms = 0;
        if (!may_send && (progress.holds_senders || !progress.unready)) {
            if (!partner_meet(cluster, &met_ms, error))
                return false;
            may_send = true;
            continue;
        }
        if (!progress.unready)
            return true;
        if (terminal_status_is_due(&status_s) || !g_string_equal(starting, shown))
            terminal_status("Starting %s (%.0f s)", starting->str, elapsed_s);
        g_string_assign(shown, starting->str);
        if (!cluster_turn(cluster, 0.5, error) || !interrupt_check(error))
            return false;
    }
}
