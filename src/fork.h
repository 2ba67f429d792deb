/*
 * Surviving fork. The child has none of the other threads, so two things must hold there: no lock
 * stays locked, and nothing that a lock guards is half changed.
 *
 * For the first, the child forgets every lock (see os.h). For the second, each change that takes
 * several steps holds fork off. Destructors and grace periods do not, since either may wait for
 * the thread that forks; the state around them is whole. For the same reason reclaiming never
 * calls the allocator while it holds fork off. Growth and shrinks do.
 */
#ifndef HANTAB_FORK_H
#define HANTAB_FORK_H

#include "internal.h"

/* They nest, and do not exclude each other. No waiting for readers in between. */
INTERNAL void fork_hold_off(void);
INTERNAL void fork_allow(void);

#endif
