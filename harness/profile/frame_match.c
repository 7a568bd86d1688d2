#include "profile/frame_match.h"

#include <string.h>

#include "base/error.h"

static bool is_same_character(char a, char b)
{
    return a == b || (a == '.' && b == '/') || (a == '/' && b == '.');
}

/* GPatternSpec would need a dotted copy of every name. After a mismatch only the last star takes
 * another character, so the time is at most the product of the lengths. */
bool frame_name_matches(const char *pattern, const char *name)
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

/* The longest part that a matching name must hold letter for letter. */
static char *longest_literal(const char *pattern)
{
    const char *longest = pattern;
    size_t longest_length = 0;
    while (*pattern) {
        size_t length = strcspn(pattern, "*?./");
        if (length > longest_length) {
            longest = pattern;
            longest_length = length;
        }
        pattern += MAX(length, 1);
    }
    return g_strndup(longest, longest_length);
}

/* The profile's names lie end to end, so one search for a literal finds the few worth matching. */
static void mark_names(const Profile *profile, const char *pattern, bool *by_name)
{
    const Interner *names = &profile->names;
    const uint8_t *end = names->bytes + names->offsets[names->count];
    g_autofree char *literal = longest_literal(pattern);
    for (uint32_t name = 0; name < names->count; name++) {
        const uint8_t *from = interner_get(names, name);
        const uint8_t *found = memmem(from, (size_t)(end - from), literal, strlen(literal));
        if (!found)
            return;
        while (names->bytes + names->offsets[name + 1] <= found)
            name++;
        by_name[name] |= frame_name_matches(pattern, profile_name(profile, name));
    }
}

FrameMatch *frame_match_new(const Profile *profile, const char *const *patterns)
{
    g_autofree bool *by_name = g_new0(bool, profile->names.count);
    for (; *patterns; patterns++)
        mark_names(profile, *patterns, by_name);
    FrameMatch *match = g_new(FrameMatch, 1);
    *match = (FrameMatch){g_new0(bool, profile->frames.count + 1)};
    for (uint32_t i = 0; i < profile->frames.count; i++) {
        match->by_frame[i] = by_name[profile_frame(profile, i)->name];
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
