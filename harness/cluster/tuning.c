#include "cluster/tuning.h"

#include "base/files.h"
#include "cluster/owner.h"
#include "kernel-tuning/settings.h"

#define HOST_STATE "/run/pprof-cluster"
#define HOST_HUGE_PAGES "/sys/kernel/mm/transparent_hugepage"

typedef struct {
    json_t *values;
    json_t *refusals; /* setting -> why */
    GPtrArray *dead_holders;
} Reply;

static json_t *keep_object(Pool *pool)
{
    return pool_keep(pool, json_object(), (GDestroyNotify)json_decref);
}

static Reply parse_reply(Pool *pool, const char *output)
{
    Reply reply = {keep_object(pool), keep_object(pool), pool_array(pool)};
    g_auto(GStrv) lines = g_strsplit(output, "\n", -1);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) words = g_strsplit(*line, " ", 3);
        if (g_strv_length(words) == 2 && owner_is_dead(words[1]))
            g_ptr_array_add(reply.dead_holders, (char *)pool_text(pool, g_strdup(words[1])));
        else if (g_strv_length(words) == 3)
            json_object_set_new(strcmp(words[0], "value") == 0 ? reply.values : reply.refusals,
                                words[1], json_text(words[2]));
    }
    return reply;
}

/* `owners` is ended by NULL, and is NULL for "show", which needs no privilege. */
static bool run_helper(const Engine *engine, const char *action, const char *const *owners,
                       Reply *reply, GError **error)
{
    const char *image = engine_empty_image(engine, error);
    if (!image)
        return false;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, GUEST_PATH, "tune", action, NULL);
    if (owners)
        g_strv_builder_addv(words, (const char **)owners);
    g_auto(GStrv) argv = g_strv_builder_end(words);
    ContainerUser user = owners ? (ContainerUser){0, 0} : container_user(engine->pool, NULL);
    g_autoptr(json_t) settings =
        container_settings(engine, image, &user, (const char *const *)argv);
    if (g_file_test(HOST_HUGE_PAGES, G_FILE_TEST_IS_DIR))
        container_mount(settings, HOST_HUGE_PAGES, TUNING_HUGE_PAGES, owners != NULL);
    if (owners) {
        container_set(settings, "CapAdd", json_pack("[s]", "SYS_ADMIN"));
        container_set(settings, "ReadonlyPaths", json_array());
        /* The engine's AppArmor and SELinux profiles forbid writing below /proc/sys. */
        container_set(
            settings, "SecurityOpt",
            json_pack("[sss]", "no-new-privileges", "apparmor=unconfined", "label=disable"));
        /* Unlike a mount, a bind has the engine make the folder. */
        container_set(settings, "Binds", json_pack("[s]", HOST_STATE ":" TUNING_STATE));
    }
    g_autofree char *output = engine_run_helper(engine, settings, error);
    if (output)
        *reply = parse_reply(engine->pool, output);
    return output != NULL;
}

static void take_reply(Pool *pool, const Reply *reply, Tuning *tuning)
{
    tuning->values = reply->values;
    tuning->losses = pool_array(pool);
    for (size_t i = 0; i < KERNEL_SETTING_COUNT; i++) {
        const KernelSetting *setting = &kernel_settings[i];
        const char *value = json_get_text(reply->values, setting->name);
        const char *refusal = json_get_text(reply->refusals, setting->name);
        if (value && kernel_setting_is_met(setting, value))
            continue;
        g_ptr_array_add(tuning->losses,
                        (char *)pool_printf(pool, "%s is %s, not %s%s: %s", setting->name,
                                            value ? value : "absent", setting->value,
                                            refusal ? pool_printf(pool, " (%s)", refusal) : "",
                                            setting->loss));
    }
}

bool tuning_show(const Engine *engine, Tuning *tuning, GError **error)
{
    Reply reply;
    if (!run_helper(engine, "show", NULL, &reply, error))
        return fail_context(error, "reading the kernel's settings");
    take_reply(engine->pool, &reply, tuning);
    return true;
}

bool tuning_hold(const Engine *engine, Tuning *tuning, GError **error)
{
    Reply reply;
    g_autoptr(GError) refusal = NULL;
    if (run_helper(engine, "hold", (const char *[]){engine->owner, NULL}, &reply, &refusal)) {
        tuning->is_held = true;
        take_reply(engine->pool, &reply, tuning);
        return true;
    }
    /* It may have failed after its work was done. */
    if (tuning_is_in_force())
        tuning_release(engine, NULL);
    tuning->refusal = pool_text(engine->pool, g_strdup(refusal->message));
    return tuning_show(engine, tuning, error);
}

bool tuning_release(const Engine *engine, GError **error)
{
    Reply reply;
    bool released =
        run_helper(engine, "release", (const char *[]){engine->owner, NULL}, &reply, error);
    if (released && reply.dead_holders->len) {
        g_ptr_array_add(reply.dead_holders, NULL);
        released = run_helper(engine, "release", (const char *const *)reply.dead_holders->pdata,
                              &reply, error);
    }
    const char *setting = released ? json_object_iter_key(json_object_iter(reply.refusals)) : NULL;
    if (setting)
        released = fail_run(error, "%s: %s", setting, json_get_text(reply.refusals, setting));
    return released || fail_context(error, "The kernel is not yet as it was; the next run, or "
                                           "'pprof-cluster clean', tries again");
}

bool tuning_is_in_force(void)
{
    g_auto(GStrv) names = folder_list(HOST_STATE, NULL);
    return names && names[0];
}
