/* The spec that `init` writes. */
#pragma once

#include <glib.h>

/* It extends `base`, and shows that spec's main settings as comments. */
char *starter_spec(const char *base, GError **error);
