#include "profile/event_view.h"

#include "base/error.h"
#include "formats/jfr_chunk.h"
#include "formats/jfr_settings.h"
#include "profile/jfr_sources.h"
#include "profile/jfr_spans.h"

struct EventView {
    const Query *query;
    char **state_words; /* in capitals; NULL without --state */
    bool *word_is_known;
    GString *text;

    GArray *spans; /* of the current file */
    JfrSettings settings;
    bool runnable_means_cpu; /* in the current chunk */
    GArray *state_keys;
};

EventView *event_view_new(const Query *query)
{
    EventView *view = g_new(EventView, 1);
    *view = (EventView){query, .text = g_string_new(NULL),
                        .state_keys = g_array_new(FALSE, FALSE, sizeof(uint64_t))};
    if (query->states) {
        g_autofree char *capitals = g_ascii_strup(query->states, -1);
        view->state_words = g_strsplit(capitals, ",", -1);
        view->word_is_known = g_new0(bool, g_strv_length(view->state_words));
    }
    return view;
}

void event_view_free(EventView *view)
{
    if (!view)
        return;
    g_strfreev(view->state_words);
    g_free(view->word_is_known);
    g_string_free(view->text, TRUE);
    g_clear_pointer(&view->spans, g_array_unref);
    g_array_unref(view->state_keys);
    g_free(view);
}

bool event_view_takes_type(const EventView *view, const char *name)
{
    unsigned views = view->query->views;
    for (Source source = SOURCE_EXECUTION; source < SOURCE_SETTING; source++) {
        const SourceInfo *info = &source_infos[source];
        if (strcmp(name, info->event) != 0)
            continue;
        if (view->state_words)
            return g_strcmp0(info->detail, "state") == 0;
        return !views || views & (VIEW_BIT(info->view) | info->also);
    }
    return !views && !view->state_words;
}

bool event_view_enter_file(EventView *view, JfrFile *file, GError **error)
{
    view->settings = (JfrSettings){0};
    g_clear_pointer(&view->spans, g_array_unref);
    if (view->query->within_spans)
        view->spans = jfr_spans_read(file, view->query, error);
    return view->spans || !view->query->within_spans;
}

void event_view_enter_chunk(EventView *view, JfrChunk *chunk)
{
    g_array_set_size(view->state_keys, 0);
    for (size_t i = 0; view->state_words && view->state_words[i]; i++) {
        uint64_t key = 0;
        if (jfr_chunk_find_state(chunk, g_strstrip(view->state_words[i]), &key)) {
            g_array_append_val(view->state_keys, key);
            view->word_is_known[i] = true;
        }
    }
    if (!(view->query->views & VIEW_BIT(VIEW_CPU)))
        return;
    const char *const names[] = {source_infos[SOURCE_SETTING].event, NULL};
    JfrEvents settings = jfr_chunk_events(chunk, names);
    for (JfrValue setting; jfr_events_next(&settings, &setting);)
        jfr_settings_apply(&view->settings, setting);
    view->runnable_means_cpu = jfr_runnable_means_cpu(&view->settings, chunk);
}

static bool is_inside_span(const EventView *view, JfrValue event)
{
    JfrValue thread = jfr_get(event, "eventThread");
    return jfr_spans_contain(view->spans,
                             (thread.field ? thread : jfr_get(event, "sampledThread")).key,
                             jfr_nanoseconds(jfr_get(event, "startTime")));
}

static bool has_wanted_state(const EventView *view, JfrValue event)
{
    uint64_t key = jfr_get(event, "state").key;
    for (size_t i = 0; i < view->state_keys->len; i++)
        if (g_array_index(view->state_keys, uint64_t, i) == key)
            return true;
    return false;
}

bool event_view_takes(EventView *view, JfrValue event)
{
    if (view->spans && !is_inside_span(view, event))
        return false;
    if (view->state_words)
        return has_wanted_state(view, event);
    if (!view->query->views || strcmp(event.type->name, source_infos[SOURCE_EXECUTION].event) != 0)
        return true;
    /* One type holds both CPU and wall samples, and their state tells them apart. */
    const char *state = jfr_text(jfr_get(event, "state"), view->text);
    bool is_default = g_strcmp0(state, "STATE_DEFAULT") == 0;
    if (view->query->views & VIEW_BIT(VIEW_WALL))
        return state && !is_default;
    return is_default || (view->runnable_means_cpu && g_strcmp0(state, "STATE_RUNNABLE") == 0);
}

bool event_view_check(const EventView *view, GError **error)
{
    for (size_t i = 0; view->state_words && view->state_words[i]; i++)
        if (!view->word_is_known[i])
            return fail_input(error, "there is no thread state '%s'; try runnable or sleeping",
                              view->state_words[i]);
    return true;
}
