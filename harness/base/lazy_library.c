#include "base/lazy_library.h"

#include <dlfcn.h>

bool lazy_library_load(const char *file, const LazyFunction *functions, void *table, GError **error)
{
    void *library = dlopen(file, RTLD_LAZY);
    for (; library && functions->name; functions++) {
        void *function = dlsym(library, functions->name);
        if (!function)
            break;
        *(void **)((char *)table + functions->offset) = function;
    }
    if (!library || functions->name)
        return fail_run(error, "%s; install the package that has %s", dlerror(), file);
    return true;
}
