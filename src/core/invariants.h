/* Checks everything that must hold of a table at rest. Only test builds have it. */
#ifndef HANTAB_INVARIANTS_H
#define HANTAB_INVARIANTS_H

#include <hantab.h>

/*
 * Returns NULL, or the first invariant that does not hold. No call on the table may be in progress,
 * but references may be held and the worker may be running. Changes and allocates nothing.
 */
__attribute__((visibility("default"))) const char *hantab_broken_invariant(hantab *table);

#endif
