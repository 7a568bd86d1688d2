#include "profile/frame_match.h"

#include "base/error.h"

static bool is_same_character(char a, char b)
{
    return a == b || (a == '.' && b == '/') || (a == '/' && b == '.');
}

/* GPatternSpec would need a dotted copy of every name. After a mismatch only the last star takes
 * another character, so the time is at most the product of the lengths. */
static bool matches(const char *pattern, const char *name)
{
    const char *after_star = NULL;
    const char *star_end = NULL;
    while (*name) {
        if (*pattern == '*') {
            after_star = ++pattern;
            star_end = name;
        } else if (*pattern == '?' || is_same_character(*pattern, *name)) {
            name = *pattern++ == '?' ? g_utf8_next_char(name) : name + 1;
        } else if (after_star) {
            pattern = after_star;
            name = star_end = g_utf8_next_char(star_end);
        } else {
            return false;
        }
    }
    while (*pattern == '*')
        pattern++;
    return !*pattern;
}

FrameMatch *frame_match_new(const Profile *profile, const char *const *patterns)
{
    FrameMatch *match = g_new(FrameMatch, 1);
    *match = (FrameMatch){profile, g_new0(bool, profile->frames.count + 1)};
    for (uint32_t i = 0; i < profile->frames.count; i++) {
        const char *name = profile_name(profile, profile_frame(profile, i)->name);
        for (const char *const *pattern = patterns; *pattern && !match->by_frame[i]; pattern++)
            match->by_frame[i] = matches(*pattern, name);
        match->any |= match->by_frame[i];
    }
    return match;
}

FrameMatch *frame_match_method(const Profile *profile, const char *method, GError **error)
{
    g_autofree char *qualified = g_strconcat("*.", method, NULL);
    const char *const attempts[][2] = {{method}, {qualified}};
    for (size_t i = 0; i < G_N_ELEMENTS(attempts); i++) {
        g_autoptr(FrameMatch) match = frame_match_new(profile, attempts[i]);
        if (match->any)
            return g_steal_pointer(&match);
    }
    fail_input(error,
               "no sample has a method '%s'; 'top' lists the names, and * stands for any text",
               method);
    return NULL;
}

void frame_match_free(FrameMatch *match)
{
    if (!match)
        return;
    g_free(match->by_frame);
    g_free(match);
}
