#include "readers.h"

#include <sys/mman.h>

#include "atomics.h"
#include "os.h"

/* The race explorer chooses, so as to explore liburcu's wait as well as the poll. */
#ifndef MAY_LIST_READERS
#define MAY_LIST_READERS true
#endif

struct hantab_readers hantab_own_readers;

/* A new chunk is zeroed by the kernel, so there is nothing for its link to order. */
static struct reader_chunk *next_or_new_chunk(struct reader_chunk *chunk)
{
	struct reader_chunk *next = load_relaxed(&chunk->next);
	struct reader_chunk *added;

	if (next)
		return next;
	added = mmap(NULL, sizeof *added, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1,
		     0);
	if (added == MAP_FAILED)
		return NULL;
	while (!next) {
		if (cas_relaxed(&chunk->next, &next, added))
			return added;
	}
	munmap(added, sizeof *added);
	return next;
}

static bool take_place(struct known_reader *reader)
{
	const unsigned long *seen = load_relaxed(&reader->counter);

	while (!seen || seen == &all_readers()->idle_counter) {
		/* Acquire, for readers_remove. */
		if (cas_acquire(&reader->counter, &seen, &reader->own_counter))
			return true;
	}
	return false;
}

struct known_reader *readers_add(void)
{
	for (struct reader_chunk *chunk = &all_readers()->first_chunk; chunk && MAY_LIST_READERS;
	     chunk = next_or_new_chunk(chunk)) {
		for (size_t i = 0; i < READERS_PER_CHUNK; i++) {
			if (take_place(&chunk->readers[i])) {
				store_relaxed(&chunk->readers[i].id, os_thread_id());
				return &chunk->readers[i];
			}
		}
	}
	return NULL;
}

void readers_set_counter(struct known_reader *reader, const unsigned long *counter)
{
	/* Release, for readers_visit: liburcu has initialised the counter. */
	store_release(&reader->counter, counter);
}

void readers_remove(struct known_reader *reader)
{
	/* Release, for take_place, and as at the end of a section, which this may be. */
	store_release(&reader->counter, &all_readers()->idle_counter);
}

bool readers_visit(reader_visitor *visit, void *arg)
{
	bool all = true;

	for (struct reader_chunk *chunk = &all_readers()->first_chunk; chunk;
	     chunk = load_relaxed(&chunk->next)) {
		for (size_t i = 0; i < READERS_PER_CHUNK; i++) {
			struct known_reader *reader = &chunk->readers[i];
			const unsigned long *counter = load_acquire(&reader->counter);

			if (!counter)
				return all;
			all &= visit(reader, __atomic_load_n(counter, __ATOMIC_RELAXED), arg);
		}
	}
	return all;
}

static bool forget_unless_own(struct known_reader *reader, unsigned long count, void *own)
{
	(void)count;
	if (load_relaxed(&reader->counter) == own) {
		store_relaxed(&reader->id, os_thread_id());
	} else {
		reader->own_counter = 0;
		readers_remove(reader);
	}
	return true;
}

void readers_forget_others(const unsigned long *counter)
{
	readers_visit(forget_unless_own, (void *)(uintptr_t)counter);
}
