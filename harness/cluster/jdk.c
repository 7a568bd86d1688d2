#include "cluster/jdk.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/files.h"
#include "base/process.h"
#include "base/terminal.h"
#include "cluster/cache.h"
#include "docker/images.h"

#define INSTALLED_JDKS "/usr/lib/jvm"
#define IMAGE_JDK "opt/jdk"

/* What the profiler, host name lookups and the native libraries inside jars ask for. */
#define COMMON_LIBRARIES                                                                      \
    "libstdc++.so.6 libgcc_s.so.1 libz.so.1 libm.so.6 libdl.so.2 librt.so.1 libpthread.so.0 " \
    "libresolv.so.2 libnss_files.so.2 libnss_dns.so.2"

static const char *release_value(Pool *pool, const char *text, const char *key)
{
    const char *start = strstr(text, pool_printf(pool, "%s=\"", key));
    if (!start)
        return NULL;
    start += strlen(key) + 2;
    return pool_text(pool, g_strndup(start, strcspn(start, "\"\n")));
}

bool jdk_describe(Pool *pool, const char *release_file, Jdk *jdk)
{
    *jdk = (Jdk){NULL, release_value(pool, release_file, "JAVA_VERSION"),
                 release_value(pool, release_file, "IMPLEMENTOR")};
    if (!jdk->version)
        return false;
    /* Java 8 calls itself 1.8. */
    const char *number = jdk->version + (g_str_has_prefix(jdk->version, "1.") ? 2 : 0);
    jdk->release = (int)g_ascii_strtoll(number, NULL, 10);
    return true;
}

static bool read_jdk(Pool *pool, const char *home, Jdk *jdk, GError **error)
{
    g_autofree char *release_file = NULL;
    if (!g_file_get_contents(pool_printf(pool, "%s/release", home), &release_file, NULL, NULL) ||
        !jdk_describe(pool, release_file, jdk) ||
        access(pool_printf(pool, "%s/bin/java", home), X_OK) != 0)
        return fail_input(error,
                          "%s is not a JDK: it lacks bin/java or the file 'release'; name "
                          "one in software.jdk",
                          home);
    jdk->home = pool_keep(pool, realpath(home, NULL), free);
    return true;
}

/* `java` may be a version manager's script, so it is asked where it lives. */
static const char *default_home(Pool *pool, GError **error)
{
    const char *home = g_getenv("JAVA_HOME");
    if (home && *home)
        return home;
    g_autofree char *java = g_find_program_in_path("java");
    if (!java) {
        fail_input(error, "there is no java on the PATH; install a JDK, or set software.jdk");
        return NULL;
    }
    home = pool_printf(
        pool, "%s/..",
        pool_text(pool, g_path_get_dirname(pool_keep(pool, realpath(java, NULL), free))));
    if (g_file_test(pool_printf(pool, "%s/release", home), G_FILE_TEST_EXISTS))
        return home;
    const char *ask =
        "java -XshowSettings:properties -version 2>&1 | sed -n 's/^ *java.home = //p'";
    char *answer = process_output((const char *[]){"/bin/sh", "-c", ask, NULL}, NULL, error);
    return answer ? pool_text(pool, g_strchomp(answer)) : NULL;
}

static void find_newer(Pool *pool, int least_release, Jdk *jdk)
{
    g_auto(GStrv) names = folder_list(INSTALLED_JDKS, NULL);
    for (char **name = names; name && *name; name++) {
        Jdk other;
        if (read_jdk(pool, pool_printf(pool, INSTALLED_JDKS "/%s", *name), &other, NULL) &&
            other.release >= least_release &&
            (jdk->release < least_release || other.release < jdk->release))
            *jdk = other;
    }
    if (jdk->release >= least_release)
        terminal_note("Using %s, since the software needs Java %d", jdk->home, least_release);
}

bool jdk_find(Pool *pool, const char *home, int least_release, Jdk *jdk, GError **error)
{
    const char *chosen = home ? home : default_home(pool, error);
    if (!chosen || !read_jdk(pool, chosen, jdk, error))
        return false;
    if (!home && jdk->release < least_release)
        find_newer(pool, least_release, jdk);
    if (jdk->release < least_release)
        return fail_input(error,
                          "the software needs Java %d or later, and %s is Java %d; name a "
                          "newer JDK in software.jdk",
                          least_release, jdk->home, jdk->release);
    return true;
}

static void add_file(Pool *pool, GArray *entries, const char *path, const char *source)
{
    TarEntry entry = {pool_text(pool, g_strdup(path)), access(source, X_OK) == 0 ? 0755 : 0644,
                      pool_text(pool, g_strdup(source))};
    g_array_append_val(entries, entry);
}

/* Also gathers, in `libraries`, the JDK's own shared libraries. */
static bool add_jdk_files(Pool *pool, const Jdk *jdk, GArray *entries, GString *libraries,
                          GError **error)
{
    static const char *const kept[] = {"bin/*", "lib/*", "conf/*", "jre/*", "release"};
    g_auto(GStrv) names = folder_list_tree(jdk->home, error);
    for (char **name = names; name && *name; name++) {
        bool is_kept = false;
        for (size_t i = 0; i < G_N_ELEMENTS(kept); i++)
            is_kept |= g_pattern_match_simple(kept[i], *name);
        const char *source = pool_printf(pool, "%s/%s", jdk->home, *name);
        if (!is_kept || g_str_has_suffix(*name, "src.zip") || access(source, R_OK) != 0)
            continue;
        add_file(pool, entries, pool_printf(pool, IMAGE_JDK "/%s", *name), source);
        if (g_str_has_suffix(*name, ".so"))
            g_string_append_printf(libraries, " ./%s", *name);
    }
    return names != NULL;
}

/* This is what ldd does, but in one process: the loader lists what it would load, and runs nothing.
 */
static bool add_system_libraries(Pool *pool, const Jdk *jdk, const char *libraries, GArray *entries,
                                 GError **error)
{
    const char *trace = "cd \"$0\" && LD_TRACE_LOADED_OBJECTS=1 LD_PRELOAD=$1 exec bin/java";
    g_autofree char *listing =
        process_output((const char *[]){"/bin/sh", "-c", trace, jdk->home, libraries, NULL},
                       (const char *[]){NULL}, error);
    if (!listing)
        return false;
    g_auto(GStrv) words = g_strsplit_set(listing, " \t\n", -1);
    for (char **word = words; *word; word++)
        if (**word == '/' && !g_str_has_prefix(*word, pool_printf(pool, "%s/", jdk->home)) &&
            g_file_test(*word, G_FILE_TEST_IS_REGULAR))
            add_file(pool, entries, pool_text(pool, g_canonicalize_filename(*word, NULL)) + 1,
                     *word);
    return true;
}

static const char *name_by_content(Pool *pool, const GArray *entries, GError **error)
{
    g_autoptr(GString) listing = g_string_new(NULL);
    for (size_t i = 0; i < entries->len; i++) {
        const TarEntry *entry = &g_array_index(entries, TarEntry, i);
        const char *digest = entry->source ? cache_digest(pool, entry->source, error) : "";
        if (!digest)
            return NULL;
        g_string_append_printf(listing, "%s %o %s\n", entry->path, entry->mode, digest);
    }
    g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, listing->str, -1);
    return pool_printf(pool, "pprof-cluster-runtime:%.16s", digest);
}

const char *jdk_image(Pool *pool, Docker *docker, const Jdk *jdk, GError **error)
{
    g_autoptr(Pool) scratch = pool_new();
    g_autoptr(GArray) entries = g_array_new(FALSE, FALSE, sizeof(TarEntry));
    g_array_append_vals(entries, &(TarEntry){"tmp", 01777}, 1);
    g_autoptr(GString) libraries = g_string_new(COMMON_LIBRARIES);
    if (!add_jdk_files(scratch, jdk, entries, libraries, error) ||
        !add_system_libraries(scratch, jdk, libraries->str, entries, error))
        return NULL;
    const char *name = name_by_content(scratch, entries, error);
    g_autoptr(json_t) image = NULL;
    if (!name || !docker_image_inspect(docker, name, &image, error))
        return NULL;
    if (!image)
        terminal_note("Packing the runtime image from %s", jdk->home);
    if (!image && !docker_image_import(docker, name, entries,
                                       "ENV PATH=/" IMAGE_JDK "/bin LANG=C.UTF-8", error))
        return NULL;
    return pool_text(pool, g_strdup(name));
}
