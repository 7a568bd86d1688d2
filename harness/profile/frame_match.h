/* Frames chosen by their names. '*' and '?' are wildcards, and '/' counts as '.', so a pattern
 * holds however the profile writes its packages. */
#pragma once

#include "profile/profile.h"

typedef struct {
    bool *by_frame; /* for each of the profile's frames, whether it matches */
    bool any;
} FrameMatch;

/* Both are valid UTF-8. */
bool frame_name_matches(const char *pattern, const char *name);

/* Frames whose whole name matches one of the patterns, which end with NULL. */
FrameMatch *frame_match_new(const Profile *profile, const char *const *patterns);

/* Frames of a method as a person would type it, with or without its package or class. Fails if
 * there is none. */
FrameMatch *frame_match_method(const Profile *profile, const char *method, GError **error);

void frame_match_free(FrameMatch *match);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FrameMatch, frame_match_free)

/* The position of the outermost frame that matches, or the stack's depth. */
static inline uint32_t frame_match_find(const FrameMatch *match, Stack stack)
{
    uint32_t at = match->any ? 0 : stack.depth;
    while (at < stack.depth && !match->by_frame[stack.frames[at]])
        at++;
    return at;
}
