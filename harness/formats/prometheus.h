/* Prometheus's text format, and selectors for its samples. */
#pragma once

#include "base/error.h"

typedef struct PrometheusSelector PrometheusSelector;

/* name, or name{label="value",...} with PromQL's operators = != =~ !~ */
PrometheusSelector *prometheus_selector_parse(const char *text, GError **error);
void prometheus_selector_free(PrometheusSelector *selector);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(PrometheusSelector, prometheus_selector_free)

const char *prometheus_selector_name(const PrometheusSelector *selector);

/* Whether a line of a page is a sample, with a finite value, that the selector chooses. */
bool prometheus_select(const PrometheusSelector *selector, const char *line, double *value);
