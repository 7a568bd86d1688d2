/* The frames in which the engine sends a container's output: a stream number, three zeros, a
 * big-endian length, and that many bytes. Reads do not line up with them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts as zeros. */
typedef struct {
    size_t header_bytes;
    uint32_t payload_bytes; /* as far as it is read; then what is left of it */
} Frames;

/* Hands on the payloads of both stdout and stderr. */
void frames_feed(Frames *frames, const char *bytes, size_t size,
                 void (*sink)(void *context, const char *bytes, size_t size), void *context);

/* False in the middle of a frame. */
bool frames_are_whole(const Frames *frames);
