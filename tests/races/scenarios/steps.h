/* What many scenarios have a thread do. */
#ifndef RACES_STEPS_H
#define RACES_STEPS_H

#include "../calls.h"
#include "../inside.h"
#include "../memory.h"

/*
 * A thread's first write takes the general path, and its later ones try a fast path. So the
 * racer that set up is usually on the fast paths, and the others are not. These choose.
 */
static inline void open_fast_paths(void)
{
	hantab_options options = { PLAIN(1), .memory_size = HANTAB_MEMORY_SIZE(1, 0, 0) };
	hantab_handle handle;
	hantab *scratch;

	options.memory = memory_allocate(options.memory_size, sizeof(void *));
	EXPECT(hantab_create(&options, &scratch) == HANTAB_OK);
	EXPECT(hantab_insert(scratch, NULL, &handle) == HANTAB_OK);
	/* It has nothing but this memory, and a destroy would order the threads. */
	memory_free(options.memory, NULL);
}

/* As on a kernel without membarrier(2). */
static inline void close_fast_paths(void)
{
	static unsigned long no_counter;

	read_lock();
	read_unlock();
	hantab_inline_self.counter = &no_counter;
}

#define DEFINE_FAST(step)             \
	static void fast_##step(void) \
	{                             \
		open_fast_paths();    \
		step();               \
	}

/* The fast paths of insert and remove also need a stripe of the thread's own in that table. */
#define DEFINE_FAST_WRITER(step)                 \
	static void fast_##step(void)            \
	{                                        \
		open_fast_paths();               \
		EXPECT(claim_stripe(run.table)); \
		step();                          \
	}

#define DEFINE_GENERAL(step)             \
	static void general_##step(void) \
	{                                \
		close_fast_paths();      \
		step();                  \
	}

static inline void get_first(void)
{
	get(FIRST);
}

static inline void get_first_exported(void)
{
	get_exported(FIRST);
}

static inline void insert_one(void)
{
	insert(10);
}

static inline void insert_another(void)
{
	insert(20);
}

static inline void insert_if_room(void)
{
	hantab_handle handle;

	try_insert(30, &handle);
}

static inline void remove_first(void)
{
	remove_entry(FIRST);
}

static inline void remove_second(void)
{
	remove_entry(SECOND);
}

static inline void remove_both(void)
{
	remove_first();
	remove_second();
}

static inline void clear_all(void)
{
	clear();
}

static inline void collect_once(void)
{
	EXPECT(collect() == HANTAB_OK);
}

static inline void remove_and_collect(void)
{
	remove_first();
	collect_once();
}

static inline void remove_and_reuse(void)
{
	remove_first();
	insert_if_room();
}

static inline void remove_collect_and_reuse(void)
{
	remove_and_collect();
	insert_if_room();
}

static inline void take_first(void)
{
	take(FIRST);
}

static inline void shrink_once(void)
{
	EXPECT(shrink() == HANTAB_OK);
}

static inline void detach_first(void)
{
	detach(FIRST);
}

static inline void replace_first(void)
{
	replace(FIRST, 40);
}

static inline void modify_first(void)
{
	modify(FIRST, 50, NULL);
}

static inline void acquire_and_release(void)
{
	hantab_ref ref;

	acquire(FIRST, &ref);
	release(&ref);
}

static inline void own_and_remove(void)
{
	hantab_key key;

	if (own(FIRST, &key) == HANTAB_OK)
		EXPECT(key_remove(&key) == HANTAB_OK);
}

static inline void walk(void)
{
	hantab_cursor cursor = { 0 };

	while (next(&cursor))
		continue;
}

/* A reference that set-up takes and a racer releases. */
static hantab_ref held;

static inline void prepare_first(void)
{
	EXPECT(prepare(&held) == HANTAB_OK && held.handle == FIRST);
}

static inline void cancel_held(void)
{
	cancel(&held);
}

static inline void hold_first(void)
{
	EXPECT(acquire(FIRST, &held) == HANTAB_OK);
}

static inline void release_held(void)
{
	release(&held);
}

static inline void try_to_destroy(void)
{
	hantab_status status = destroy();

	EXPECT(status == HANTAB_OK || status == HANTAB_EBUSY);
}

static inline void hold_and_remove(void)
{
	hold_first();
	remove_first();
}

static inline void hold_and_replace(void)
{
	hold_first();
	replace_first();
}

static inline void hold_and_share(void)
{
	hold_first();
	EXPECT(share(&held) == HANTAB_OK);
}

static inline void release_held_beside_writer(void)
{
	release_beside_writer(&held);
}

/* And one for a second racer. */
static hantab_ref also_held;

static inline void hold_first_twice(void)
{
	hold_first();
	EXPECT(acquire(FIRST, &also_held) == HANTAB_OK);
}

static inline void release_also_held(void)
{
	release(&also_held);
}

static inline void destroy_and_remove_second(void *value, hantab_handle handle, void *context)
{
	destroy_payload(value, handle, context);
	if (handle == FIRST)
		remove_second();
}

static inline void destroy_in_order(void *value, hantab_handle handle, void *context)
{
	EXPECT(handle != FIRST || run.destroyed == 0);
	destroy_payload(value, handle, context);
}

static inline void release_and_collect(void)
{
	release_held();
	collect_once();
}

static inline bool is_signalled(const void *unused)
{
	(void)unused;
	return run.signal;
}

static inline void all_are_destroyed(void)
{
	EXPECT(run.destroyed + hantab_count(run.table) == run.owed);
	EXPECT(hantab_stat(run.table, HANTAB_STAT_UNCOLLECTED) == 0);
}

#endif
