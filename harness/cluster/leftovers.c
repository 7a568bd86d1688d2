#include "cluster/leftovers.h"

#include <errno.h>
#include <unistd.h>

#include "base/files.h"
#include "cluster/cache.h"
#include "cluster/owner.h"

#define FOLDER_PREFIX "pprof-cluster-disk-"

typedef struct {
    const Engine *engine;
    LeftBy whom;
    unsigned removed;
    GError *problem; /* the first */
} Sweep;

static GError **next_problem(Sweep *sweep)
{
    return sweep->problem ? NULL : &sweep->problem;
}

static bool is_swept(const Sweep *sweep, const char *owner)
{
    return owner && (sweep->whom == LEFT_BY_DEAD_RUNS ? owner_is_dead(owner)
                                                      : strcmp(owner, sweep->engine->owner) == 0);
}

static void remove_objects(Sweep *sweep, const char *kind, const char *listing, const char *query)
{
    Docker *docker = sweep->engine->docker;
    g_autofree char *filter = g_uri_escape_string("{\"label\":[\"" OWNER_LABEL "\"]}", NULL, FALSE);
    g_autoptr(DockerCall) list =
        docker_send(docker, DOCKER_GET, "/%s%sfilters=%s", kind, listing, filter);
    const json_t *objects = docker_call_result(list, next_problem(sweep));
    g_autoptr(GPtrArray) calls = g_ptr_array_new_with_free_func((GDestroyNotify)docker_call_free);
    for (size_t i = 0; i < json_array_size(objects); i++) {
        const json_t *object = json_array_get(objects, i);
        if (is_swept(sweep, json_get_text(json_object_get(object, "Labels"), OWNER_LABEL)))
            g_ptr_array_add(calls, docker_send(docker, DOCKER_DELETE, "/%s/%s%s", kind,
                                               json_get_text(object, "Id"), query));
    }
    for (size_t i = 0; i < calls->len; i++) {
        DockerCall *call = calls->pdata[i];
        /* Another run may have swept it first. */
        if (docker_call_result(call, NULL))
            sweep->removed++;
        else if (docker_call_status(call) != 404)
            docker_call_result(call, next_problem(sweep));
    }
}

static void remove_scratch_folder(Sweep *sweep, const char *folder)
{
    g_auto(GStrv) names = folder_list(folder, NULL);
    for (char **name = names; name && *name; name++) {
        g_autofree char *link = g_build_filename(folder, *name, NULL);
        g_autofree char *target = g_file_read_link(link, NULL);
        if (target && g_str_has_prefix(*name, FOLDER_PREFIX) && g_str_has_suffix(target, *name))
            tree_remove(target, next_problem(sweep));
    }
    sweep->removed += tree_remove(folder, next_problem(sweep));
}

bool leftovers_remove(const Engine *engine, LeftBy whom, unsigned *removed, GError **error)
{
    Sweep sweep = {engine, whom};
    remove_objects(&sweep, "containers", "/json?all=1&", "?force=1&v=1");
    remove_objects(&sweep, "networks", "?", "");
    const char *runs = cache_folder(engine->pool, "runs", next_problem(&sweep));
    g_auto(GStrv) owners = runs ? folder_list(runs, next_problem(&sweep)) : NULL;
    for (char **owner = owners; owner && *owner; owner++)
        if (is_swept(&sweep, *owner))
            remove_scratch_folder(&sweep, pool_printf(engine->pool, "%s/%s", runs, *owner));
    if (removed)
        *removed += sweep.removed;
    if (sweep.problem)
        g_propagate_error(error, sweep.problem);
    return !sweep.problem;
}

const char *leftovers_scratch_folder(const Engine *engine, GError **error)
{
    return cache_folder(engine->pool, pool_printf(engine->pool, "runs/%s", engine->owner), error);
}

const char *leftovers_folder_in(const Engine *engine, const char *parent, GError **error)
{
    const char *scratch = leftovers_scratch_folder(engine, error);
    if (!scratch)
        return NULL;
    g_autofree char *folder = g_build_filename(parent, FOLDER_PREFIX "XXXXXX", NULL);
    if (!g_mkdtemp(folder) ||
        symlink(folder, pool_printf(engine->pool, "%s%s", scratch, strrchr(folder, '/'))) != 0) {
        fail_input(error, "cannot make a folder in %s: %s", parent, g_strerror(errno));
        return NULL;
    }
    return pool_text(engine->pool, g_steal_pointer(&folder));
}
