/*
 * The threads that read through this library, and the grace period that waits for them. liburcu
 * keeps its own list private. grace.c explains how this one is used.
 *
 * It takes no lock and does not call malloc, because a thread's first section may be in a signal
 * handler.
 */
#ifndef HANTAB_READERS_H
#define HANTAB_READERS_H

#include <sys/types.h>

#include "atomics.h"
#include "base.h"
#include "event.h"

#ifndef READERS_PER_CHUNK
#define READERS_PER_CHUNK 63
#endif

/*
 * The grace periods' sequence is | count of starts and ends | SYNCHRONIZING | LOCKED |. The
 * thread that sets LOCKED takes the next steps, and owns the plain fields of struct hantab_readers.
 */
#define LOCKED UINT64_C(1)
#define SYNCHRONIZING UINT64_C(2)
#define UNDER_WAY UINT64_C(4)
#define ONE_PERIOD (2 * UNDER_WAY)

/* A thread's place in the list. The next thread to take it inherits the last two members. */
struct known_reader {
	_Alignas(CACHE_LINE) _Atomic(const unsigned long *) counter; /* null only beyond the end */
	_Atomic unsigned long awaited; /* the counter in a section that is waited for, or zero */
	_Atomic pid_t id;
	/* See rcu.c. */
	unsigned long *registration;
	unsigned long own_counter;
};

/* Chunks are never freed, so they can be read with no lock. */
struct reader_chunk {
	_Atomic(struct reader_chunk *) next;
	struct known_reader readers[READERS_PER_CHUNK];
};

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the gaps keep writers apart */
struct hantab_readers {
	/* See grace.c. */
	_Alignas(CACHE_LINE) _Atomic uint64_t sequence;
	_Atomic uint64_t started_at;
	_Atomic uint64_t next_look;
	struct event ended;
	bool can_poll;
	bool have_left;
	char tsan_token;
	uint32_t late_counts_awaited; /* a bit for each */

	/* See rcu.c. */
	_Alignas(CACHE_LINE) _Atomic uint32_t late_sections[2];
	_Atomic uint32_t current_late_count;

	_Atomic bool is_incomplete; /* some thread could not be listed */
	bool avoids_liburcu;	    /* in a forked child */
	unsigned long idle_counter; /* of a place whose thread has exited */
	struct reader_chunk first_chunk;
};

extern struct hantab_readers hantab_own_readers __attribute__((visibility("hidden")));

/*
 * The dynamic linker may give two copies of the library one hantab_inline_self. Each must then wait
 * for the threads that the other has listed, so both use the list of the copy that defines it.
 */
HOT_PATH struct hantab_readers *all_readers(void)
{
	return hantab_inline_self.readers;
}

/* Lists the calling thread, with the place's own counter. Null if there is no memory. */
INTERNAL struct known_reader *readers_add(void);
INTERNAL void readers_set_counter(struct known_reader *reader, const unsigned long *counter);
INTERNAL void readers_remove(struct known_reader *reader);

typedef bool reader_visitor(struct known_reader *reader, unsigned long count, void *arg);

/*
 * Calls visit with each reader and its counter's value, and returns whether all calls returned
 * true. The caller must be registered with liburcu, which frees the counters once no thread is.
 */
INTERNAL bool readers_visit(reader_visitor *visit, void *arg);

/* In a forked child: keeps only the places that have the calling thread's counter. */
INTERNAL void readers_forget_others(const unsigned long *counter);

#endif
