#include "cluster/cache.h"

#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/interrupt.h"
#include "base/terminal.h"

const char *cache_folder(Pool *pool, const char *name, GError **error)
{
    g_autofree char *root = g_canonicalize_filename("pprof-cluster", g_get_user_cache_dir());
    const char *folder = pool_printf(pool, "%s/%s", root, name);
    /* Configuration files with secrets pass through here. The engine mounts from it all the same.
     */
    if (g_mkdir_with_parents(folder, 0700) != 0) {
        fail_run(error, "cannot make %s: %s; XDG_CACHE_HOME chooses another place", folder,
                 g_strerror(errno));
        return NULL;
    }
    return folder;
}

static void remove_folder(void *path)
{
    tree_remove(path, NULL);
    g_free(path);
}

const char *cache_temporary_folder(Pool *pool, GError **error)
{
    const char *parent = cache_folder(pool, "work", error);
    g_autofree char *path = parent ? g_build_filename(parent, "XXXXXX", NULL) : NULL;
    if (path && !g_mkdtemp_full(path, 0755)) {
        fail_run(error, "cannot make a folder in %s: %s", parent, g_strerror(errno));
        return NULL;
    }
    return pool_keep(pool, g_steal_pointer(&path), remove_folder);
}

static char *note_path(const char *key)
{
    g_autoptr(Pool) pool = pool_new();
    const char *folder = cache_folder(pool, "notes", NULL);
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    return folder ? g_build_filename(folder, name, NULL) : NULL;
}

const char *cache_recall(Pool *pool, const char *key)
{
    g_autofree char *path = note_path(key);
    char *note = NULL;
    if (!path || !g_file_get_contents(path, &note, NULL, NULL))
        return NULL;
    /* A power cut can leave a note empty. */
    return *pool_text(pool, note) ? note : NULL;
}

void cache_remember(const char *key, const char *note)
{
    g_autofree char *path = note_path(key);
    /* A note that cannot be written only costs time later. */
    if (path)
        file_write(path, note, -1, NULL);
}

const char *cache_fingerprint(Pool *pool, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return NULL;
    return pool_printf(pool, "%s %ju %jd %jd.%ld", path, (uintmax_t)status.st_ino,
                       (intmax_t)status.st_size, (intmax_t)status.st_ctim.tv_sec,
                       status.st_ctim.tv_nsec);
}

static void add_to_checksum(void *checksum, const char *bytes, size_t size)
{
    g_checksum_update(checksum, (const guchar *)bytes, (gssize)size);
}

const char *cache_digest(Pool *pool, const char *path, GError **error)
{
    const char *fingerprint = cache_fingerprint(pool, path);
    const char *digest = fingerprint ? cache_recall(pool, fingerprint) : NULL;
    if (digest)
        return digest;
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    if (!interrupt_check(error) || !file_stream(path, add_to_checksum, checksum, error))
        return NULL;
    digest = pool_text(pool, g_strdup(g_checksum_get_string(checksum)));
    if (fingerprint)
        cache_remember(fingerprint, digest);
    return digest;
}

/* Trees are hard links into one store, so another build costs only the jars that differ. */
static bool link_file(Pool *pool, const char *source, const char *target, GError **error)
{
    const char *store = cache_folder(pool, "files", error);
    const char *digest = store ? cache_digest(pool, source, error) : NULL;
    if (!digest)
        return false;
    const char *stored = pool_printf(pool, "%s/%s", store, digest);
    if (!g_file_test(stored, G_FILE_TEST_EXISTS) && !file_copy(source, stored, error))
        return false;
    return folder_make(pool_text(pool, g_path_get_dirname(target)), error) &&
           (link(stored, target) == 0 || file_copy(stored, target, error));
}

static bool make_tree(const char *folder, const char *const *names, const char *destination,
                      GError **error)
{
    g_autoptr(Pool) pool = pool_new();
    const char *draft = cache_temporary_folder(pool, error);
    if (!draft)
        return false;
    for (; *names; names++)
        if (!interrupt_check(error) || !link_file(pool, pool_printf(pool, "%s/%s", folder, *names),
                                                  pool_printf(pool, "%s/%s", draft, *names), error))
            return false;
    /* If another run was quicker, its tree is the same. */
    if (rename(draft, destination) != 0 && errno != ENOTEMPTY && errno != EEXIST)
        return fail_run(error, "cannot make %s: %s", destination, g_strerror(errno));
    return true;
}

static bool find_tree(Pool *pool, const char *digest, CachedTree *tree)
{
    const char *trees = cache_folder(pool, "trees", NULL);
    *tree = (CachedTree){digest, pool_printf(pool, "%s/%s", trees ? trees : "", digest)};
    return g_file_test(tree->folder, G_FILE_TEST_IS_DIR);
}

bool cache_tree(Pool *pool, const char *folder, const char *const *names, CachedTree *tree,
                GError **error)
{
    g_autoptr(Pool) scratch = pool_new();
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    double status_s = 0;
    for (const char *const *name = names; *name; name++) {
        const char *digest =
            cache_digest(scratch, pool_printf(scratch, "%s/%s", folder, *name), error);
        if (!digest)
            return false;
        add_to_checksum(checksum, *name, strlen(*name) + 1);
        add_to_checksum(checksum, digest, strlen(digest));
        if (terminal_status_is_due(&status_s))
            terminal_status("Reading %s: %td files", folder, name - names + 1);
    }
    return find_tree(pool, pool_text(pool, g_strdup(g_checksum_get_string(checksum))), tree) ||
           make_tree(folder, names, tree->folder, error);
}

bool cache_whole_folder(Pool *pool, const char *folder, CachedTree *tree, GError **error)
{
    g_auto(GStrv) names = folder_list_tree(folder, error);
    return names && cache_tree(pool, folder, (const char *const *)names, tree, error);
}

bool cache_recall_tree(Pool *pool, const char *key, CachedTree *tree)
{
    const char *digest = cache_recall(pool, key);
    return digest && find_tree(pool, digest, tree);
}

const char *cache_program(Pool *pool, const char *bytes, size_t size, GError **error)
{
    const char *folder = cache_folder(pool, "programs", error);
    if (!folder)
        return NULL;
    g_autofree char *digest =
        g_compute_checksum_for_data(G_CHECKSUM_SHA256, (const guchar *)bytes, size);
    const char *path = pool_printf(pool, "%s/%s", folder, digest);
    if (!g_file_test(path, G_FILE_TEST_IS_EXECUTABLE) &&
        !g_file_set_contents_full(path, bytes, (gssize)size, G_FILE_SET_CONTENTS_CONSISTENT, 0755,
                                  error))
        return NULL;
    return path;
}
