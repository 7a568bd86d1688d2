#include "cluster/jars.h"

#include "base/files.h"
#include "base/process.h"
#include "base/terminal.h"
#include "cluster/build_inputs.h"

enum {
    BUILD_TIMEOUT_S = 2 * 3600
};

static char **jar_names(const char *folder, GError **error)
{
    g_auto(GStrv) names = folder_list(folder, error);
    if (!names)
        return NULL;
    g_autoptr(GStrvBuilder) jars = g_strv_builder_new();
    for (char **name = names; *name; name++)
        if (g_str_has_suffix(*name, ".jar"))
            g_strv_builder_add(jars, *name);
    return g_strv_builder_end(jars);
}

static bool cache_jars(Pool *pool, const char *folder, CachedTree *jars, GError **error)
{
    g_auto(GStrv) names = jar_names(folder, error);
    if (names && !names[0])
        return fail_input(error, "there are no jars directly in %s", folder);
    return names && cache_tree(pool, folder, (const char *const *)names, jars, error);
}

bool jars_build(Pool *pool, const Software *software, const char *activity, CachedTree *jars,
                GError **error)
{
    g_autoptr(Pool) scratch = pool_new();
    const char *lib = software->lib ? software->lib : cache_temporary_folder(scratch, error);
    if (!lib)
        return false;
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "PPROF_CLUSTER_LIB", lib, TRUE);
    Process build = {
        activity,
        WORDS("/bin/sh", "-ec", software->build),
        software->build_folder,
        (const char *const *)environment,
        BUILD_TIMEOUT_S,
    };
    return process_run(&build, error) &&
           (cache_jars(pool, lib, jars, error) ||
            fail_context(error, "the build has to leave its jars in 'lib' or $PPROF_CLUSTER_LIB"));
}

static bool build_jars(Pool *pool, const Software *software, CachedTree *jars, GError **error)
{
    g_autoptr(BuildInputs) before = build_inputs_read(software);
    if (before && cache_recall_tree(pool, build_inputs_key(before), jars)) {
        terminal_note("Using the last build: nothing that it reads has changed");
        return true;
    }
    if (!jars_build(pool, software, pool_printf(pool, "Building in %s", software->build_folder),
                    jars, error))
        return false;
    /* A file that was edited during the build may or may not be in it. */
    g_autoptr(BuildInputs) after = build_inputs_read(software);
    if (before && after && build_inputs_only_grew(before, after))
        cache_remember(build_inputs_key(after), jars->digest);
    return true;
}

bool jars_from_host(Pool *pool, const Software *software, CachedTree *jars, GError **error)
{
    if (software->build)
        return build_jars(pool, software, jars, error);
    return cache_jars(pool, software->lib, jars, error) ||
           fail_there(error, section_at(&software->section, "lib"));
}

bool jars_from_class_path(Pool *pool, const char *path, CachedTree *tree, GError **error)
{
    if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        g_autofree char *folder = g_path_get_dirname(path);
        g_autofree char *name = g_path_get_basename(path);
        if (g_file_test(path, G_FILE_TEST_EXISTS) && !g_str_has_suffix(name, ".jar"))
            return fail_input(error, "%s is neither a .jar nor a folder", path);
        return cache_tree(pool, folder, WORDS(name), tree, error);
    }
    return cache_whole_folder(pool, path, tree, error);
}

bool jars_list(Pool *pool, const CachedTree *tree, const char *mount, GPtrArray *paths,
               GError **error)
{
    g_auto(GStrv) names = jar_names(tree->folder, error);
    for (char **name = names; name && *name; name++) {
        if (strchr(*name, ':'))
            return fail_input(error, "a class path cannot hold %s; rename it without ':'", *name);
        g_ptr_array_add(paths, (char *)pool_printf(pool, "%s/%s", mount, *name));
    }
    return names != NULL;
}
