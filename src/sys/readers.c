#include "readers.h"

#include <sys/mman.h>

#include "atomics.h"
#include "os.h"

#ifndef READERS_PER_CHUNK
#define READERS_PER_CHUNK 255
#endif

/* Chunks are never freed, so they can be read with no lock. */
static struct chunk {
	_Atomic(struct chunk *) next;
	struct known_reader readers[READERS_PER_CHUNK];
} first_chunk;

/* A new chunk is zeroed by the kernel, so there is nothing for its link to order. */
static struct chunk *next_or_new_chunk(struct chunk *chunk)
{
	struct chunk *next = load_relaxed(&chunk->next);
	struct chunk *added;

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

struct known_reader *readers_add(const unsigned long *counter)
{
	for (struct chunk *chunk = &first_chunk; chunk; chunk = next_or_new_chunk(chunk)) {
		for (size_t i = 0; i < READERS_PER_CHUNK; i++) {
			struct known_reader *reader = &chunk->readers[i];
			const unsigned long *unused = NULL;

			/* Release, for readers_visit: liburcu has initialised the counter. */
			if (load_relaxed(&reader->counter) ||
			    !cas_release(&reader->counter, &unused, counter))
				continue;
			store_relaxed(&reader->id, os_thread_id());
			store_relaxed(&reader->is_writer, false);
			return reader;
		}
	}
	return NULL;
}

void readers_remove(struct known_reader *reader)
{
	store_relaxed(&reader->counter, NULL);
}

bool readers_visit(bool (*visit)(struct known_reader *reader, const unsigned long *counter,
				 void *arg),
		   void *arg)
{
	for (struct chunk *chunk = &first_chunk; chunk; chunk = load_relaxed(&chunk->next)) {
		for (size_t i = 0; i < READERS_PER_CHUNK; i++) {
			const unsigned long *counter = load_acquire(&chunk->readers[i].counter);

			if (counter && visit(&chunk->readers[i], counter, arg))
				return true;
		}
	}
	return false;
}

static bool forget_unless_own(struct known_reader *reader, const unsigned long *counter, void *own)
{
	(void)counter;
	if (reader == own)
		store_relaxed(&reader->id, os_thread_id());
	else
		readers_remove(reader);
	return false;
}

void readers_forget_others(struct known_reader *own)
{
	readers_visit(forget_unless_own, own);
}
