#include "profile/frame_match.h"

#include "support/support.h"

TestSuite(frame_match, .timeout = 60);

static const char *random_text(GRand *random, const char *const *pieces, int piece_count)
{
    GString *text = g_string_new(NULL);
    for (int length = g_rand_int_range(random, 1, 7); length > 0; length--)
        g_string_append(text, pieces[g_rand_int_range(random, 0, piece_count)]);
    return keep(g_string_free(text, FALSE));
}

static const char *dotted(const char *text)
{
    return keep(g_strdelimit(g_strdup(text), "/", '.'));
}

Test(frame_match, agrees_with_glib_on_dotted_names)
{
    const char *const pieces[] = {"a", "b", "é", ".", "/", "*", "?"};
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    g_autoptr(GPtrArray) inputs = inputs_new();
    g_autoptr(Profile) profile = profile_new(inputs);
    for (int i = 0; i < 200; i++) {
        const char *name = random_text(random, pieces, 5);
        profile_add_frame(profile, (Frame){profile_add_name(profile, name, strlen(name))});
    }
    size_t matched = 0;
    for (int i = 0; i < 500; i++) {
        const char *pattern = random_text(random, pieces, 7);
        g_autoptr(FrameMatch) match =
            frame_match_new(profile, (const char *const[]){pattern, NULL});
        for (uint32_t frame = 0; frame < profile->frames.count; frame++) {
            const char *name = profile_name(profile, profile_frame(profile, frame)->name);
            if (match->by_frame[frame] != g_pattern_match_simple(dotted(pattern), dotted(name)))
                cr_assert_fail("'%s' on '%s'", pattern, name);
            matched += match->by_frame[frame];
        }
    }
    cr_assert_gt(matched, 1000);
}
