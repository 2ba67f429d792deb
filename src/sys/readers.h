/*
 * The threads that have opened a read section through this library. liburcu keeps its own list
 * private, and this one is needed to see who is holding up a grace period.
 *
 * It takes no lock and does not call malloc, because a thread's first section may be in a signal
 * handler. What it says of another thread is only a hint.
 */
#ifndef HANTAB_READERS_H
#define HANTAB_READERS_H

#include <sys/types.h>

#include "base.h"

struct known_reader {
	_Atomic(const unsigned long *) counter; /* liburcu's; null if this place is unused */
	_Atomic pid_t id;
	_Atomic bool is_writer;
};

/* Lists the calling thread. Null if there is no memory. */
INTERNAL struct known_reader *readers_add(const unsigned long *counter);
INTERNAL void readers_remove(struct known_reader *reader);

/*
 * Calls visit on each reader until it returns true, and returns whether it did. The caller must be
 * registered with liburcu, which frees the counters once no thread is.
 */
INTERNAL bool readers_visit(bool (*visit)(struct known_reader *reader, const unsigned long *counter,
					  void *arg),
			    void *arg);

/* In a forked child: keeps only the calling thread's reader, which may be null. */
INTERNAL void readers_forget_others(struct known_reader *own);

#endif
