#include "base/mapped_file.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include "base/error.h"

enum {
    MAX_UNPACKED_GIB = 64,
    BLOCK_SIZE = 256 * 1024,
};

static void close_descriptor(const int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
}
#define auto_close __attribute__((cleanup(close_descriptor)))

G_DEFINE_AUTO_CLEANUP_FREE_FUNC(gzFile, gzclose, NULL)

static bool map(MappedFile *file, int descriptor, GError **error)
{
    off_t size = lseek(descriptor, 0, SEEK_END);
    if (size <= 0)
        return true;
    void *data = mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    if (data == MAP_FAILED)
        return fail_input(error, "cannot read %s: %s", file->name, g_strerror(errno));
    file->data = data;
    file->size = (size_t)size;
    file->mapped = true;
    return true;
}

/* zlib passes data that is not gzip through unchanged. */
static bool unpack_and_map(MappedFile *file, int source, GError **error)
{
    g_autofree char *spool_path = NULL;
    auto_close int spool = g_file_open_tmp("pprof-cluster-XXXXXX", &spool_path, error);
    if (spool < 0)
        return fail_context(error, "unpacking %s (TMPDIR chooses the folder)", file->name);
    unlink(spool_path);

    g_auto(gzFile) stream = gzdopen(dup(source), "rb");
    g_autofree uint8_t *block = g_malloc(BLOCK_SIZE);
    gzbuffer(stream, BLOCK_SIZE / 4);
    uint64_t size = 0;
    for (int count; (count = gzread(stream, block, BLOCK_SIZE)) > 0;) {
        size += (uint64_t)count;
        if (size > (uint64_t)MAX_UNPACKED_GIB << 30)
            return fail_input(error, "%s unpacks to more than the limit of %d GiB", file->name,
                              MAX_UNPACKED_GIB);
        errno = ENOSPC;
        if (write(spool, block, (size_t)count) != count)
            return fail_input(error, "cannot unpack %s into %s (TMPDIR chooses the folder): %s",
                              file->name, g_get_tmp_dir(), g_strerror(errno));
    }
    int status = Z_OK;
    gzerror(stream, &status);
    file->cut = status != Z_OK;
    if (file->cut && !size)
        return fail_input(error, "cannot read %s: %s", file->name,
                          status == Z_ERRNO ? g_strerror(errno) : "its gzip data is damaged");
    return map(file, spool, error);
}

static bool load(MappedFile *file, GError **error)
{
    auto_close int descriptor = open(file->name, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        return fail_input(error, "cannot read %s: %s", file->name, g_strerror(errno));
    if (S_ISDIR(status.st_mode))
        return fail_input(error, "cannot read %s: it is a folder", file->name);
    uint8_t magic[2] = {0};
    bool plain = S_ISREG(status.st_mode) && pread(descriptor, magic, sizeof magic, 0) >= 0 &&
                 !(magic[0] == 0x1f && magic[1] == 0x8b);
    return plain ? map(file, descriptor, error) : unpack_and_map(file, descriptor, error);
}

MappedFile *mapped_file_open(const char *path, GError **error)
{
    g_autoptr(MappedFile) file = g_new(MappedFile, 1);
    *file = (MappedFile){g_strdup(path), (const uint8_t *)""};
    return load(file, error) ? g_steal_pointer(&file) : NULL;
}

void mapped_file_free(MappedFile *file)
{
    if (!file)
        return;
    if (file->mapped)
        munmap((void *)file->data, file->size);
    g_free((char *)file->name);
    g_free(file);
}

char *mapped_file_cut_notice(const MappedFile *file)
{
    return g_strdup_printf("%s: its gzip data is damaged or cut short, and the rest is lost",
                           file->name);
}

void mapped_file_release(const MappedFile *file, const uint8_t *from, const uint8_t *to)
{
    if (!file->mapped || to <= from)
        return;
    from -= (uintptr_t)from % (uintptr_t)getpagesize();
    madvise((void *)from, (size_t)(to - from), MADV_DONTNEED);
}
