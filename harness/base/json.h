/* jansson, with the conversions that it leaves to the caller. */
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* A string, with ill-formed UTF-8 repaired; null for NULL. */
json_t *json_text(const char *text);

/* A real; null for NAN and the infinities, which is how a missing number is held in C. */
json_t *json_finite(double value);

/* An array of the strings of a NULL-terminated list. */
json_t *json_texts(const char *const *texts);

/* Members of an object. Absent, null or of another type gives NULL or NAN. */
const char *json_get_text(const json_t *object, const char *key);
double json_get_number(const json_t *object, const char *key);

/* Indented or on one line, keys in insertion order, ending in a newline. */
char *json_to_text(const json_t *value, bool indented);
void json_print(const json_t *value);

json_t *json_read_file(const char *path, GError **error);
bool json_write_file(const char *path, const json_t *value, GError **error);
