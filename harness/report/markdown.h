/* Markdown for a pull request comment or a job summary, in which any text stays text. */
#pragma once

#include <glib.h>

enum {
    /* GitHub takes a comment of 65,536 characters. */
    MARKDOWN_MAX_BYTES = 60000
};

/* These also fit in a table's cell. Long text is cut. */
void markdown_text(GString *out, const char *text);
void markdown_code(GString *out, const char *text);

/* Lines in a fixed-width font, with a blank line after them. */
void markdown_block(GString *out, const char *lines);

/* A part that is folded away under a title. */
void markdown_fold_begin(GString *out, const char *title);
void markdown_fold_end(GString *out);

/* Cuts a document to MARKDOWN_MAX_BYTES, closing what is open there, and says so. */
void markdown_fit(GString *out);
