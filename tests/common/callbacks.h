/* Plain callbacks for a table's options. They ignore the context. */
#ifndef COMMON_CALLBACKS_H
#define COMMON_CALLBACKS_H

#include <stddef.h>

/* On the C library's heap. A request that it refuses ends the program. */
__attribute__((returns_nonnull)) void *heap_allocate(size_t size, size_t align, void *context);
void heap_deallocate(void *block, size_t size, void *context);

void ignore_report(const char *message, void *context);

#endif
