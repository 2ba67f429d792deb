/* Plain callbacks for a table's options. */
#ifndef COMMON_CALLBACKS_H
#define COMMON_CALLBACKS_H

#include <stdatomic.h>
#include <stddef.h>

#include <hantab.h>

/* On the C library's heap. A request that it refuses ends the program. */
__attribute__((returns_nonnull)) void *heap_allocate(size_t size, size_t align, void *context);
void heap_deallocate(void *block, size_t size, void *context);

void ignore_report(const char *message, void *context);

/* ---- Destructors for any value ---- */

void ignore_value(void *value, hantab_handle handle, void *context);

/* Adds one to destructions. */
void count_call(void *value, hantab_handle handle, void *context);
extern atomic_uint destructions;

/* Adds one to the _Atomic uint64_t that is the table's context. */
void count_in_context(void *value, hantab_handle handle, void *counter);

#endif
