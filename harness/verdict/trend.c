#include "verdict/trend.h"

#include "spec/metric_kinds.h"
#include "stats/sample.h"
#include "verdict/acceptances.h"

/* An acceptance for all metrics is a shift only of those that moved. */
#define ACCEPTED_RISK 0.01

Trend *trend_new(const GPtrArray *runs, const char *metric)
{
    Trend *trend = g_new(Trend, 1);
    *trend = (Trend){runs, metric, "1", g_new(double, runs->len + 1),
                     .shifts = g_array_new(FALSE, FALSE, sizeof(Shift))};
    double first = NAN;
    for (size_t i = 0; i < runs->len; i++) {
        const StoredRun *run = runs->pdata[i];
        double value = run->fault ? NAN : stored_run_value(run, metric);
        trend->values[i] = value = value == 0 && stored_run_lost_gc_time(run, metric) ? NAN : value;
        if (isnan(value))
            continue;
        if (!trend->known_count++) {
            first = value;
            trend->unit = stored_run_unit(run, metric);
        }
        trend->mean += (value - trend->mean) / (double)trend->known_count;
        trend->highest = fmax(trend->highest, value);
        trend->varies |= value != first;
    }
    return trend;
}

void trend_free(Trend *trend)
{
    if (!trend)
        return;
    g_free(trend->values);
    g_array_unref(trend->shifts);
    g_free(trend);
}

GPtrArray *trend_runs(const Trend *trend, RunRange range, size_t most, bool takes_last)
{
    GPtrArray *runs = g_ptr_array_new();
    for (size_t i = 0; i < range.to - range.from && runs->len < most; i++) {
        size_t index = takes_last ? range.to - 1 - i : range.from + i;
        if (!isnan(trend->values[index]))
            g_ptr_array_insert(runs, takes_last ? 0 : -1, trend->runs->pdata[index]);
    }
    return runs;
}

static double median_rate(const Trend *trend, RunRange range, bool takes_last)
{
    double rates[LASTING_COUNT];
    g_autoptr(GPtrArray) runs = trend_runs(trend, range, LASTING_COUNT, takes_last);
    for (size_t i = 0; i < runs->len; i++)
        rates[i] = stored_run_value(runs->pdata[i], "work.rate");
    return sample_median(rates, runs->len);
}

static ShiftKind kind_of(const Trend *trend, ChangePoint point)
{
    Better better = metric_kind(trend->metric)->better;
    if (better == BETTER_UNKNOWN)
        return SHIFT_CHANGE;
    if ((point.after > point.before) == (better == BETTER_LOWER))
        return SHIFT_REGRESSION;
    bool has_collapsed =
        median_rate(trend, (RunRange){point.index, point.to}, false) <
        COLLAPSED_WORK * median_rate(trend, (RunRange){point.from, point.index}, true);
    bool has_lost_gc = strstr(trend->metric, ".gc_pause") && point.after <= 1e-6 * point.before;
    return has_collapsed || has_lost_gc ? SHIFT_SUSPECT : SHIFT_IMPROVEMENT;
}

/* Whether a later level is no further on the shift's side than the two are known to. */
static bool comes_back(ChangePoint shift, ChangePoint later)
{
    double side = shift.after > shift.before ? 1 : -1;
    double doubt = fmax(shift.high - shift.low, later.high - later.low) / 2;
    double slack = fmax(SMALLEST_SHIFT, isfinite(doubt) ? doubt : 0) * fabs(shift.before);
    return side * (later.after - shift.before) <= fmin(slack, fabs(shift.after - shift.before) / 2);
}

/* For each run, the acceptance that begins with it, or NULL. */
static const json_t **place_acceptances(const Trend *trend, const json_t *acceptances)
{
    const GPtrArray *runs = trend->runs;
    const json_t **by_run = g_new0(const json_t *, runs->len + 1);
    for (size_t i = 0; runs->len && i < json_array_size(acceptances); i++) {
        const json_t *entry = json_array_get(acceptances, i);
        const char *spec = ((const StoredRun *)runs->pdata[runs->len - 1])->spec;
        int64_t start_ms = acceptance_start_ms(entry, spec, trend->metric);
        size_t first = runs->len;
        while (start_ms && first && ((StoredRun *)runs->pdata[first - 1])->start_ms >= start_ms)
            first--;
        if (first < runs->len)
            by_run[first] = entry;
    }
    return by_run;
}

static Shift judge_point(const Trend *trend, const GArray *points, size_t index,
                         const json_t *const *accepted)
{
    const ChangePoint *all = (const ChangePoint *)points->data;
    Shift shift = {trend, all[index], kind_of(trend, all[index])};
    for (size_t i = index; shift_is_alarming(&shift) || i == index; i++) {
        if (i == points->len)
            break;
        if (all[i].is_pinned) {
            shift.state = SHIFT_ACCEPTED;
            shift.acceptance = accepted[all[i].index];
        } else if (i > index && comes_back(shift.point, all[i])) {
            shift.state = SHIFT_RECOVERED;
        }
    }
    return shift;
}

void trend_search(Trend *trend, const json_t *acceptances, double risk, double correlation)
{
    size_t count = trend->runs->len;
    g_autofree const json_t **accepted = place_acceptances(trend, acceptances);
    g_autofree bool *pins = g_new(bool, count + 1);
    for (size_t i = 0; i < count; i++)
        pins[i] = accepted[i] != NULL;
    double grain = count ? stored_run_grain(trend->runs->pdata[count - 1], trend->metric) : 0;
    g_autoptr(GArray) points =
        change_points_find((ChangeSearch){trend->values, count, pins, risk, correlation, grain});
    trend->normal = (RunRange){0, count};
    bool is_alarmed = false;
    for (size_t i = 0; i < points->len; i++) {
        Shift shift = judge_point(trend, points, i, accepted);
        ChangePoint point = shift.point;
        if (!point.is_pinned || (point.p < ACCEPTED_RISK && fabs(point.size) >= SMALLEST_SHIFT))
            g_array_append_val(trend->shifts, shift);
        if (is_alarmed)
            continue;
        is_alarmed = shift_is_alarming(&shift);
        if (is_alarmed) {
            trend->normal.to = point.index;
        } else {
            trend->earlier = (RunRange){point.from, point.index};
            trend->normal.from = point.index;
        }
    }
}
