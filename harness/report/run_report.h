/* Writes everything that is derived from a run. */
#pragma once

#include "verdict/results.h"

#define REPORT_FILE "report.html"

/* With the views that the files below need. */
RunData *run_report_read(const char *path, GError **error);

/* results.json, the flame graphs and report.html, into the run's directory. */
bool run_report_write(const Results *results, GError **error);
