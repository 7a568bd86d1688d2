#include "docker/frames.h"

enum {
    LENGTH_OFFSET = 4,
    HEADER_SIZE = 8
};

void frames_feed(Frames *frames, const char *bytes, size_t size,
                 void (*sink)(void *context, const char *bytes, size_t size), void *context)
{
    while (size) {
        size_t taken = 1;
        if (frames->header_bytes == HEADER_SIZE) {
            taken = size < frames->payload_bytes ? size : frames->payload_bytes;
            sink(context, bytes, taken);
            frames->payload_bytes -= (uint32_t)taken;
        } else if (frames->header_bytes++ >= LENGTH_OFFSET) {
            frames->payload_bytes = frames->payload_bytes << 8 | (uint8_t)*bytes;
        }
        if (frames->header_bytes == HEADER_SIZE && frames->payload_bytes == 0)
            frames->header_bytes = 0;
        bytes += taken;
        size -= taken;
    }
}

bool frames_are_whole(const Frames *frames)
{
    return frames->header_bytes == 0;
}
