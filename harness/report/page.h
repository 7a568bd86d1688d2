/* Assembles an HTML page that is one file and may load nothing. Assets are named by their file in
 * report/web. A page is page_begin, any styles and data, and page_end. */
#pragma once

#include "base/json.h"

typedef enum {
    DATA_PLAIN,
    DATA_GZIPPED, /* about a fifth of the size, at some 30 ms a megabyte */
} DataPacking;

/* Includes page.css. */
void page_begin(GString *page, const char *title);

void page_add_style(GString *page, const char *asset);

/* Embeds JSON, whatever its strings hold, for a script to read with pageData(name). */
void page_add_json_text(GString *page, const char *name, const char *json, DataPacking packing);
void page_add_json(GString *page, const char *name, const json_t *value, DataPacking packing);

/* Inlines a module after those that it imports. They end up in one scope, so imports stand before
 * any code and rename nothing, and top-level names are unique across the files. */
void page_end(GString *page, const char *script);

/* A file of report/web, which must exist. */
const char *page_asset(const char *name);
