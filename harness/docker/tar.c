#include "docker/tar.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/lazy_library.h"

/* clang-format off */
#define FUNCTIONS(X) \
    X(entry_free) X(entry_new) X(entry_set_mode) X(entry_set_pathname) X(entry_set_size) \
    X(error_string) X(write_close) X(write_data) X(write_free) X(write_header) X(write_new) \
    X(write_open_fd) X(write_set_format_pax_restricted)
/* clang-format on */
#define POINTER(name) LAZY_POINTER(archive_, name)
#define ROW(name) LAZY_ROW(Writer, archive_, name)

typedef struct {
    FUNCTIONS(POINTER)
    struct archive *archive;
    bool failed;
} Writer;

static bool write_header(const Writer *writer, const TarEntry *entry, int64_t size)
{
    struct archive_entry *header = writer->entry_new();
    writer->entry_set_pathname(header, entry->path);
    writer->entry_set_mode(header, entry->mode | (entry->source ? S_IFREG : S_IFDIR));
    writer->entry_set_size(header, size);
    /* A name outside ASCII gives a warning, and is written all the same. */
    bool written = writer->write_header(writer->archive, header) >= ARCHIVE_WARN;
    writer->entry_free(header);
    return written;
}

static bool fail_writing(const Writer *writer, GError **error)
{
    return fail_run(error, "cannot write an archive in the temporary folder: %s",
                    writer->error_string(writer->archive));
}

static void write_bytes(void *pointer, const char *bytes, size_t size)
{
    Writer *writer = pointer;
    writer->failed |= writer->write_data(writer->archive, bytes, size) != (la_ssize_t)size;
}

static bool write_entry(Writer *writer, const TarEntry *entry, GError **error)
{
    struct stat status = {0};
    if (entry->source && stat(entry->source, &status) != 0)
        return fail_input(error, "cannot read %s: %s", entry->source, g_strerror(errno));
    if (!write_header(writer, entry, status.st_size))
        return fail_writing(writer, error);
    if (entry->source && !file_stream(entry->source, write_bytes, writer, error))
        return false;
    return !writer->failed || fail_writing(writer, error);
}

bool tar_write(const GArray *entries, int fd, GError **error)
{
    static const LazyFunction functions[] = {FUNCTIONS(ROW){0}};
    Writer writer = {0};
    if (!lazy_library_load(LIBARCHIVE_FILE, functions, &writer, error))
        return false;
    writer.archive = writer.write_new();
    writer.write_set_format_pax_restricted(writer.archive);
    bool written =
        writer.write_open_fd(writer.archive, fd) == ARCHIVE_OK || fail_writing(&writer, error);
    for (size_t i = 0; written && i < entries->len; i++)
        written = write_entry(&writer, &g_array_index(entries, TarEntry, i), error);
    if (written && writer.write_close(writer.archive) != ARCHIVE_OK)
        written = fail_writing(&writer, error);
    writer.write_free(writer.archive);
    return written;
}
