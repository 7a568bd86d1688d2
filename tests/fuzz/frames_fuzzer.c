#include "base/lines.h"
#include "docker/frames.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autoptr(Lines) lines = lines_new(NULL, NULL);
    Frames frames = {0};
    frames_feed(&frames, (const char *)data, size / 2, lines_feed, lines);
    frames_feed(&frames, (const char *)data + size / 2, size - size / 2, lines_feed, lines);
    g_free(lines_tail(lines));
    return 0;
}
