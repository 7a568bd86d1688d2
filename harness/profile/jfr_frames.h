/* Turns the frames of a chunk's stacks into a profile's, naming each method once. */
#pragma once

#include "formats/jfr_chunk.h"
#include "profile/read.h"

typedef struct FrameReader FrameReader;

FrameReader *frame_reader_new(Profile *profile, const Query *query);
void frame_reader_free(FrameReader *reader);

/* `same_keys` says that its method keys mean what the last chunk's did. */
void frame_reader_enter(FrameReader *reader, const JfrChunk *chunk, bool same_keys);

typedef struct {
    size_t depth;
    bool is_added; /* not if the stack is missing, or deeper than MAX_STACK_DEPTH */
    bool is_truncated;
} StackShape;

/* Adds the frames of the stack with this key, root first, to those that are to be taken. */
StackShape frame_reader_add(FrameReader *reader, uint64_t key);

/* The frames added since the last call, end to end. They are valid until more are added. */
const uint32_t *frame_reader_take(FrameReader *reader);

/* Whether a frame in this chunk had a method that is not in its pool. */
bool frame_reader_lacked_method(const FrameReader *reader);
