#include "formats/line_reader.h"

#include <errno.h>
#include <string.h>
#include <zlib.h>

#include "base/error.h"

enum {
    BLOCK_BYTES = 128 << 10
};
static const int64_t decompressed_limit_bytes = INT64_C(64) << 30;

struct LineReader {
    char *path;
    gzFile file;
    char *buffer; /* room for the longest line with its CR, one block and a NUL */
    size_t start; /* of the bytes not yet handed out */
    size_t end;
    char newline;
    Line line;
    GError *failure;
};

/* Moves the unread bytes to the front and reads a block behind them. False if none came. */
static bool refill(LineReader *reader)
{
    reader->end -= reader->start;
    memmove(reader->buffer, reader->buffer + reader->start, reader->end);
    reader->start = 0;
    if (reader->failure)
        return false;

    int count = gzread(reader->file, reader->buffer + reader->end, BLOCK_BYTES);
    if (count <= 0) {
        int code = Z_OK;
        const char *message = gzerror(reader->file, &code); /* it begins with the path */
        return code != Z_OK && fail_input(&reader->failure, "cannot read %s", message);
    }
    if (gztell(reader->file) > decompressed_limit_bytes && !gzdirect(reader->file))
        return fail_input(&reader->failure, "%s unpacks to more than the limit of 64 GiB",
                          reader->path);
    reader->end += (size_t)count;
    return true;
}

static bool begins_with(const LineReader *reader, const char *mark)
{
    return reader->end >= strlen(mark) && memcmp(reader->buffer, mark, strlen(mark)) == 0;
}

LineReader *line_reader_open(const char *path, GError **error)
{
    g_autoptr(LineReader) reader = g_new0(LineReader, 1);
    reader->path = g_strdup(path);
    reader->file = gzopen(path, "rbe");
    if (!reader->file) {
        fail_input(error, "cannot open %s: %s", path, g_strerror(errno));
        return NULL;
    }
    reader->buffer = g_malloc(LINE_LIMIT_BYTES + 1 + BLOCK_BYTES + 1);
    refill(reader);
    bool has_only_cr = reader->end > 1 && !memchr(reader->buffer, '\n', reader->end) &&
                       memchr(reader->buffer, '\r', reader->end - 1);
    reader->newline = has_only_cr ? '\r' : '\n';
    if (begins_with(reader, "\xef\xbb\xbf"))
        reader->start = 3;
    else if (begins_with(reader, "\xff\xfe") || begins_with(reader, "\xfe\xff"))
        fail_input(&reader->failure, "%s is UTF-16; convert it with 'iconv -f UTF-16 -t UTF-8'",
                   path);
    return line_reader_check(reader, error) ? g_steal_pointer(&reader) : NULL;
}

void line_reader_free(LineReader *reader)
{
    if (!reader)
        return;
    if (reader->file)
        gzclose(reader->file);
    g_clear_error(&reader->failure);
    g_free(reader->buffer);
    g_free(reader->path);
    g_free(reader);
}

Line *line_reader_next(LineReader *reader)
{
    bool dropped = false;
    char *newline =
        memchr(reader->buffer + reader->start, reader->newline, reader->end - reader->start);
    while (!newline) {
        size_t kept = MIN(reader->end - reader->start, LINE_LIMIT_BYTES + 1);
        dropped |= kept < reader->end - reader->start;
        reader->end = reader->start + kept;
        if (!refill(reader))
            break;
        newline = memchr(reader->buffer + kept, reader->newline, reader->end - kept);
    }
    if (!newline && (reader->failure || reader->start == reader->end))
        return NULL;

    char *text = reader->buffer + reader->start;
    size_t length = newline ? (size_t)(newline - text) : reader->end - reader->start;
    reader->start += length + (newline != NULL);
    if (length > 0 && text[length - 1] == '\r')
        length--;
    reader->line = (Line){
        .text = text,
        .length = MIN(length, LINE_LIMIT_BYTES),
        .number = reader->line.number + 1,
        .is_cut = dropped || length > LINE_LIMIT_BYTES,
        .is_open = !newline,
    };
    text[reader->line.length] = '\0';
    return &reader->line;
}

bool line_reader_check(const LineReader *reader, GError **error)
{
    if (reader->failure)
        g_propagate_error(error, g_error_copy(reader->failure));
    return !reader->failure;
}
