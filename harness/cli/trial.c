#include "cli/trial.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/interrupt.h"
#include "base/terminal.h"
#include "cluster/cluster.h"
#include "cluster/round.h"
#include "record/run_writer.h"
#include "report/comparison_view.h"
#include "report/run_report.h"
#include "spec/gate_list.h"
#include "verdict/comparable.h"

enum {
    TRIAL_FORMAT = 1,
    MOST_BAD_ROUNDS_IN_A_ROW = 3,
    /* After so many overloaded rounds and no good one, two clusters are taken not to fit. */
    OVERLOADS_BEFORE_INTERLEAVING = 2,
};

static const char *const side_names[] = {"base", "new"};

static const char *path_in(const Trial *trial, const char *name)
{
    return pool_text(trial->pool, g_build_filename(trial->folder, name, NULL));
}

static json_t *attempts_of(const Trial *trial)
{
    return json_object_get(trial->state, "attempts");
}

static bool save_state(const Trial *trial, GError **error)
{
    json_object_set_new(trial->state, "mode", json_string(trial_mode_names[trial->mode]));
    return json_write_file(path_in(trial, TRIAL_FILE), trial->state, error);
}

static Observation *observe(const Trial *trial, const char *folder, size_t side, bool writes_report,
                            GError **error)
{
    g_autofree char *path = g_build_filename(trial->folder, folder, side_names[side], NULL);
    g_autoptr(RunData) data = run_report_read(path, error);
    g_autoptr(Results) results = data ? results_compute(data) : NULL;
    if (!results || (writes_report && !run_report_write(results, error)))
        return NULL;
    return observation_of_run(trial->evidence, results, NULL, NULL);
}

static bool compare(Trial *trial, GError **error)
{
    g_clear_pointer(&trial->comparison, comparison_free);
    return (trial->comparison = comparison_make(trial->evidence, &trial->plan.rules, error)) !=
           NULL;
}

/* A folder of jars that was rebuilt, or another host, would make one side two. */
static bool add_round(Trial *trial, Observation *const *observations, GError **error)
{
    GPtrArray *sides[] = {trial->evidence->base, trial->evidence->new};
    for (size_t side = 0; side < SIDE_COUNT && sides[side]->len; side++) {
        const Observation *first = sides[side]->pdata[0];
        g_autoptr(GPtrArray) found =
            subject_differences(first->manifest, observations[side]->manifest);
        g_ptr_array_extend_and_steal(
            found, environment_differences(first->manifest, observations[side]->manifest));
        g_autofree char *text = found->len ? difference_text(found->pdata[0]) : NULL;
        if (text)
            return fail(
                error, STATUS_NO_VERDICT,
                "the %s side has changed since its first round (%s); start a new comparison",
                side_names[side], text);
    }
    for (size_t side = 0; side < SIDE_COUNT; side++)
        g_ptr_array_add(sides[side], observations[side]);
    return true;
}

static json_t *spec_digests(const Spec *const *specs)
{
    json_t *digests = json_array();
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        g_autofree char *text = yaml_to_text(specs[side]->resolved);
        g_autofree char *digest = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, -1);
        json_array_append_new(digests, json_string(digest));
    }
    return digests;
}

/* So that a pattern such as round-* finds only those that count. Gives the folder's name. */
static const char *set_aside(const Trial *trial, json_t *record, size_t number)
{
    const char *from = pool_printf(trial->pool, "round-%02zu", number);
    const char *to = pool_printf(trial->pool, "discarded-%02zu", number);
    if (rename(path_in(trial, from), path_in(trial, to)) != 0)
        return from;
    json_object_set_new(record, "folder", json_string(to));
    return to;
}

static bool resume(Trial *trial, GError **error)
{
    g_autoptr(json_t) digests = spec_digests(trial->specs);
    if (!(trial->state = json_read_file(path_in(trial, TRIAL_FILE), error)))
        return fail_context(error, "there is no comparison to resume in %s", trial->folder);
    if (json_get_number(trial->state, "format") != TRIAL_FORMAT ||
        !json_is_array(attempts_of(trial)))
        return fail_input(error, "%s is not of a format that this release knows",
                          path_in(trial, TRIAL_FILE));
    if (!json_equal(digests, json_object_get(trial->state, "specs_sha256")))
        return fail_input(
            error,
            "%s compared something else; resume with the same spec, revisions, working "
            "tree and settings, or start a new comparison",
            trial->folder);
    size_t i = 0;
    const json_t *attempt = NULL;
    json_array_foreach(attempts_of(trial), i, attempt) {
        const char *folder = json_get_text(attempt, "folder");
        if (!folder || json_get_text(attempt, "discarded"))
            continue;
        Observation *observations[SIDE_COUNT] = {observe(trial, folder, SIDE_BASE, false, error)};
        if (!observations[SIDE_BASE] ||
            !(observations[SIDE_NEW] = observe(trial, folder, SIDE_NEW, false, error)) ||
            !add_round(trial, observations, error))
            return false;
    }
    size_t rounds = evidence_rounds(trial->evidence);
    terminal_note("Resuming after %zu round%s", rounds, rounds == 1 ? "" : "s");
    TrialMode asked = trial->mode;
    if (rounds)
        trial->mode =
            g_strcmp0(json_get_text(trial->state, "mode"), trial_mode_names[MODE_TOGETHER]) == 0
                ? MODE_TOGETHER
                : MODE_INTERLEAVED;
    if (asked != MODE_AUTO && asked != trial->mode)
        return fail_input(error, "the rounds in %s have --mode %s, and so must the rest",
                          trial->folder, trial_mode_names[trial->mode]);
    return !rounds || compare(trial, error);
}

Trial *trial_open(const char *folder, bool resumes, const Spec *const *specs, const TrialPlan *plan,
                  GError **error)
{
    if (!spec_check_metrics(specs[SIDE_BASE], plan->rules.primary, error))
        return NULL;
    g_autoptr(Trial) trial = g_new(Trial, 1);
    *trial = (Trial){pool_new(),
                     *plan,
                     {specs[SIDE_BASE], specs[SIDE_NEW]},
                     .mode = plan->mode,
                     .evidence = evidence_new(true)};
    trial->folder = pool_text(trial->pool, g_strdup(folder));
    if (resumes ? !resume(trial, error) : !run_writer_check_path(folder, error))
        return NULL;
    if (!resumes)
        trial->state = json_pack("{s:i, s:o, s:n, s:[]}", "format", TRIAL_FORMAT, "specs_sha256",
                                 spec_digests(specs), "mode", "attempts");
    return g_steal_pointer(&trial);
}

void trial_free(Trial *trial)
{
    if (!trial)
        return;
    comparison_free(trial->comparison);
    evidence_free(trial->evidence);
    json_decref(trial->state);
    pool_free(trial->pool);
    g_free(trial);
}

bool trial_prepare(Trial *trial, int *failed_side, GError **error)
{
    ClusterHost host = {0};
    for (int side = 0; side < SIDE_COUNT; side++) {
        if (cluster_prepare(trial->specs[side], &host, error))
            continue;
        if (failed_side)
            *failed_side = side;
        return interrupt_requested() ? false : fail_context(error, "the %s side", side_names[side]);
    }
    if (trial->mode != MODE_AUTO)
        return true;
    const char *reason = trial_reason_to_interleave(&trial->plan, trial->specs, host.memory_bytes);
    trial->mode = reason ? MODE_INTERLEAVED : MODE_TOGETHER;
    if (reason)
        terminal_note("The sides take turns, as %s", reason);
    return true;
}

/* One try at a round. */
typedef struct {
    const char *folder;
    Observation *observations[SIDE_COUNT];
    const char *problem; /* why it does not count; or NULL */
    const char *rule;    /* the rule of validity behind that; NULL if a run failed */
} Attempt;

/* Each side goes first once in two rounds, and chance says in which. */
static size_t first_side(const Trial *trial)
{
    size_t count = json_array_size(attempts_of(trial));
    const char *last = json_get_text(json_array_get(attempts_of(trial), count - 1), "first");
    return count % 2 ? g_strcmp0(last, side_names[SIDE_BASE]) == 0 : (size_t)g_random_boolean();
}

/* The time after which the first round's clusters were seen to have settled; 0 if it is of no use.
 */
static double known_warmup_s(const Trial *trial)
{
    const json_t *last =
        json_array_get(attempts_of(trial), json_array_size(attempts_of(trial)) - 2);
    if (trial->mode != MODE_TOGETHER || !trial->comparison || json_get_text(last, "discarded"))
        return 0;
    double seconds = INFINITY;
    const GPtrArray *sides[] = {trial->evidence->base, trial->evidence->new};
    for (size_t side = 0; side < SIDE_COUNT; side++) {
        const json_t *warmup =
            json_object_get(((const Observation *)sides[side]->pdata[0])->manifest, "warmup");
        if (!json_is_true(json_object_get(warmup, "settled")) ||
            !json_is_true(json_object_get(warmup, "automatic")))
            return 0;
        seconds = fmin(seconds, json_get_number(warmup, "seconds"));
    }
    return seconds;
}

static void run_sides(Trial *trial, Attempt *attempt, size_t first)
{
    RoundRun runs[SIDE_COUNT];
    for (size_t i = 0; i < SIDE_COUNT; i++)
        runs[i] = (RoundRun){trial->specs[i ^ first],
                             pool_printf(trial->pool, "%s/%s", path_in(trial, attempt->folder),
                                         side_names[i ^ first]),
                             known_warmup_s(trial)};
    const char *round = pool_printf(trial->pool, "Round %zu", evidence_rounds(trial->evidence) + 1);
    if (trial->mode == MODE_TOGETHER)
        round_run(runs, SIDE_COUNT, round);
    for (size_t i = 0;
         trial->mode != MODE_TOGETHER && i < SIDE_COUNT && !runs->problem && !interrupt_requested();
         i++)
        round_run(&runs[i], 1, pool_printf(trial->pool, "%s, %s", round, side_names[i ^ first]));
    for (size_t i = 0; i < SIDE_COUNT; i++) {
        size_t side = i ^ first;
        g_autoptr(GError) problem = runs[i].problem;
        if (run_directory_exists(runs[i].output))
            attempt->observations[side] =
                observe(trial, attempt->folder, side, true, problem ? NULL : &problem);
        if (problem && !attempt->problem)
            attempt->problem = pool_printf(trial->pool, "the %s side failed: %s", side_names[side],
                                           problem->message);
    }
}

static double rate_of(const Observation *observation)
{
    return metrics_get(observation->metrics, "work", "rate").value;
}

/* Once may be chance. Twice is what the worst regressions look like, and from then on it counts. */
static void judge_falling_behind(Trial *trial, Attempt *attempt)
{
    Observation *const *sides = attempt->observations;
    bool is_behind = g_strcmp0(attempt->rule, "rate") == 0 &&
                     !observation_problem(sides[SIDE_BASE], trial->plan.accepted_rules) &&
                     rate_of(sides[SIDE_NEW]) < rate_of(sides[SIDE_BASE]);
    if (is_behind && trial->new_was_behind) {
        terminal_note("The new side alone fell behind its load again, so the round counts");
        attempt->problem = attempt->rule = NULL;
    }
    trial->new_was_behind = is_behind;
}

static void judge_validity(const Trial *trial, Attempt *attempt)
{
    for (size_t side = 0; side < SIDE_COUNT && !attempt->problem; side++) {
        const ValidityCheck *check =
            attempt->observations[side]
                ? observation_problem(attempt->observations[side], trial->plan.accepted_rules)
                : NULL;
        if (!attempt->observations[side] || interrupt_requested())
            attempt->problem = "it was interrupted";
        if (attempt->problem || !check)
            continue;
        attempt->rule = check->rule;
        attempt->problem = pool_printf(trial->pool, "the %s side is not valid: %s",
                                       side_names[side], check->message);
    }
}

/* It is on record as discarded until it has ended well, in case this process does not. */
static bool attempt_round(Trial *trial, Attempt *attempt, GError **error)
{
    size_t number = json_array_size(attempts_of(trial)) + 1;
    size_t first = first_side(trial);
    *attempt = (Attempt){pool_printf(trial->pool, "round-%02zu", number)};
    json_t *record = json_pack("{s:s, s:s, s:n, s:s}", "folder", attempt->folder, "first",
                               side_names[first], "seconds", "discarded", "it was cut short");
    json_array_append_new(attempts_of(trial), record);
    if (!folder_make(path_in(trial, attempt->folder), error) || !save_state(trial, error))
        return false;
    double began_s = clock_steady_s();
    run_sides(trial, attempt, first);
    judge_validity(trial, attempt);
    judge_falling_behind(trial, attempt);
    bool is_usable = attempt->problem || add_round(trial, attempt->observations, error);
    if (!is_usable)
        attempt->problem = "a side had changed";
    if (attempt->problem)
        attempt->folder = set_aside(trial, record, number);
    json_object_set_new(record, "seconds",
                        json_real(round((clock_steady_s() - began_s) * 10) / 10));
    json_object_set_new(record, "discarded", json_text(attempt->problem));
    return save_state(trial, is_usable ? error : NULL) && is_usable;
}

static double mean_seconds(const Trial *trial, bool only_good)
{
    double sum = 0;
    double count = 0;
    size_t i = 0;
    const json_t *attempt = NULL;
    json_array_foreach(attempts_of(trial), i, attempt) {
        double seconds = json_get_number(attempt, "seconds");
        if (!isnan(seconds) && !(only_good && json_get_text(attempt, "discarded"))) {
            sum += seconds;
            count++;
        }
    }
    return sum / count;
}

double trial_round_seconds(const Trial *trial)
{
    return mean_seconds(trial, true);
}

static bool has_enough(const Trial *trial)
{
    const Comparison *comparison = trial->comparison;
    const TrialPlan *plan = &trial->plan;
    if (!comparison)
        return false;
    if (comparison->rounds >= plan->most_rounds)
        return true;
    /* No further round brings back a figure that an earlier one lacks. */
    if (comparison->leading->outcome == CHANGE_MISSING &&
        comparison->verdict == COMPARISON_INCONCLUSIVE)
        return true;
    if (plan->is_enough || plan->never_stops_early)
        return plan->is_enough && plan->is_enough(comparison, plan->context);
    return comparison_is_settled(comparison);
}

static void show_progress(const Trial *trial, double elapsed_s)
{
    const Comparison *comparison = trial->comparison;
    const MetricChange *metric = comparison->metrics->pdata[0];
    g_autofree char *label = metric_label(metric->name);
    g_autofree char *change = change_text(metric, metric->added);
    g_autofree char *culprit =
        comparison->culprits->len ? culprit_text(comparison, comparison->culprits->pdata[0]) : NULL;
    terminal_note("Round %zu, after %s: %s %s%s%s", comparison->rounds,
                  units_seconds(elapsed_s).text, label, change, culprit ? "; " : "",
                  culprit ? culprit : "");
}

static bool is_overload(const char *rule)
{
    return rule && g_strv_contains(WORDS("host", "rate", "backlog", "drift", "samples"), rule);
}

static bool give_up(const Trial *trial, const Attempt *attempt, unsigned bad_rounds, GError **error)
{
    const char *advice =
        attempt->rule ? pool_printf(trial->pool, "--accept %s would use such runs. ", attempt->rule)
                      : "";
    return fail(error, attempt->rule ? STATUS_NO_VERDICT : STATUS_RUN_FAILED,
                "%s; the last because %s\n%sIts runs are in %s",
                bad_rounds > 1
                    ? pool_printf(trial->pool, "%u rounds in a row did not count", bad_rounds)
                    : "no round counted",
                attempt->problem, advice, path_in(trial, attempt->folder));
}

bool trial_run(Trial *trial, GError **error)
{
    /* Its runs must not become part of the working tree that is being compared. */
    if (!folder_make(trial->folder, error) ||
        !file_write(path_in(trial, ".gitignore"), "*\n", -1, error))
        return false;
    /* A process that was killed has left its last round under a name of those that count. */
    size_t count = json_array_size(attempts_of(trial));
    json_t *last = json_array_get(attempts_of(trial), count - 1);
    if (json_get_text(last, "discarded"))
        set_aside(trial, last, count);
    double began_s = clock_steady_s();
    Attempt attempt = {0};
    unsigned bad_rounds = 0;
    for (bool is_first = true; !has_enough(trial); is_first = false) {
        if (!is_first && clock_steady_s() - began_s + mean_seconds(trial, trial->comparison) >
                             trial->plan.budget_s) {
            terminal_note("The budget of %s has no room for another round",
                          units_seconds(trial->plan.budget_s).text);
            break;
        }
        if (!attempt_round(trial, &attempt, error) || !interrupt_check(error))
            return false;
        bad_rounds = attempt.problem ? bad_rounds + 1 : 0;
        if (!attempt.problem) {
            if (!compare(trial, error))
                return false;
            show_progress(trial, clock_steady_s() - began_s);
        } else if (trial->plan.mode == MODE_AUTO && trial->mode == MODE_TOGETHER &&
                   !trial->comparison && bad_rounds >= OVERLOADS_BEFORE_INTERLEAVING &&
                   is_overload(attempt.rule)) {
            terminal_note("Two clusters do not fit, so the sides take turns: %s", attempt.problem);
            trial->mode = MODE_INTERLEAVED;
            bad_rounds = 0;
        } else if (bad_rounds < MOST_BAD_ROUNDS_IN_A_ROW) {
            terminal_note("The round is repeated, as %s", attempt.problem);
        } else {
            return give_up(trial, &attempt, bad_rounds, error);
        }
    }
    return trial->comparison || give_up(trial, &attempt, bad_rounds, error);
}

json_t *trial_answer(const Trial *trial)
{
    const Comparison *comparison = trial->comparison;
    size_t discarded = json_array_size(attempts_of(trial)) - comparison->rounds;
    const char *note = pool_printf(
        comparison->pool, "Rounds left out for a failure, an invalid run or an interruption: %zu.",
        discarded);
    if (discarded && !g_ptr_array_find_with_equal_func(comparison->notes, note, g_str_equal, NULL))
        g_ptr_array_add(comparison->notes, (char *)note);
    json_t *answer = comparison_to_json(comparison);
    json_object_update_new(answer,
                           json_pack("{s:s, s:O, s:o, s:o}", "mode", trial_mode_names[trial->mode],
                                     "attempts", attempts_of(trial), "round_seconds",
                                     json_finite(trial_round_seconds(trial)), "directory",
                                     json_text(trial->folder)));
    return answer;
}

const char *trial_save_answer(const Trial *trial, const json_t *answer, GError **error)
{
    return json_write_file(path_in(trial, "verdict.json"), answer, error)
               ? path_in(trial, REPORT_FILE)
               : NULL;
}
