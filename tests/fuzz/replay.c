/* Feeds every file of a corpus folder to a fuzz entry, for builds without libFuzzer. */
#include <glib.h>

#include "fuzz.h"

int main(int argc, char **argv)
{
    g_autoptr(GDir) corpus = argc == 2 ? g_dir_open(argv[1], 0, NULL) : NULL;
    unsigned replayed = 0;
    for (const char *name; corpus && (name = g_dir_read_name(corpus)); replayed++) {
        g_autofree char *path = g_build_filename(argv[1], name, NULL);
        g_autofree char *contents = NULL;
        size_t size = 0;
        if (!g_file_get_contents(path, &contents, &size, NULL))
            return 1;
        /* An exact copy has no terminating NUL to hide a read past the end. */
        g_autofree uint8_t *exact = g_memdup2(contents, size);
        LLVMFuzzerTestOneInput(size ? exact : (const uint8_t *)"", size);
    }
    g_print("replayed %u inputs\n", replayed);
    return replayed == 0;
}
