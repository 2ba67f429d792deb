/*
 * From a free slot to a new entry: how alloc/ works, and why it is safe.
 *
 * An insert pops a slot from its own stripe's cache or stack. If those are empty it steals one from
 * another stripe's stack, then from its cache, and then tries the reserve (free_list.h).
 * alloc.h does the common case of this without a call. All of that is lock-free. Only if no
 * slot is free does the insert take a lock and grow the table. Inserts may pause while the
 * table is behind with its destructors (throttle.h).
 *
 * No slot is given to two inserts. A free slot is in exactly one place. It leaves a stack by a
 * compare-and-swap on a head that counts its pops (core/stack.h), and a cache as core/slot_cache.h
 * explains.
 *
 * An insert reports a full table, or grows it, only if no slot was free. One look at the stacks and
 * caches cannot show that, since a slot can leave one that the look has yet to reach and join one
 * that it has passed. So the insert takes two snapshots. If both find all of them empty, and the
 * same count of pops and changes, then all were empty together between the two. A slot that is on
 * its way from one place to another counts as in use by that call, which never has more in transit
 * than it frees or asks for. The exception is a shrink, which takes all free slots; an insert sees
 * that one is running, and waits for it.
 */
#include "alloc.h"

#include "../core/wakeup.h"
#include "throttle.h"

/* ---- Growth ---- */

/*
 * A table grows by about an eighth of its capacity, so that a large one needs the lock less often.
 * Each thread that has run out of slots gets a "batch" of neighbouring ones. So those threads do
 * not compete for one stack, and their entries do not share cache lines.
 */
#ifndef SMALLEST_BATCH
#define SMALLEST_BATCH 64U
#endif
#define LARGEST_BATCH 1024U
#define GROWTH_SHARE 8U

static uint32_t next_page(const hantab *table)
{
	return directory_next_openable(&table->directory, 0);
}

static bool has_room(const hantab *table)
{
	return table->growth.next_index < table->growth.end_index ||
	       (uint64_t)next_page(table) << table->directory.shift < table->directory.max_slots;
}

void growth_lock(hantab *table)
{
	mutex_lock(&table->growth.lock);
	fork_block();
	/* The thread that was shrinking the table is in the parent. */
	if (unlikely(table->growth.is_shrinking && table->growth.shrunk_in != fork_count())) {
		free_list_return_marked(table, NO_INDEX);
		table->growth.is_shrinking = false;
	}
}

void growth_unlock(hantab *table)
{
	/* Release, for grow_is_finished. */
	store_release(&table->growth.finished, !table->growth.is_shrinking && !has_room(table));
	directory_forget_restored(&table->directory, &table->memory);
	fork_unblock();
	mutex_unlock(&table->growth.lock);
}

/* As directory_preallocate, and gets the stripes too. It keeps all of that memory or none. */
static bool preallocate(hantab *table, uint32_t number, uint32_t count)
{
	struct directory *directory = &table->directory;
	struct stripes stripes = { 0 };

	if (!table->stripes.array &&
	    !stripes_allocate(&stripes, &table->memory, directory->max_slots,
			      table->inserts_per_turn > 0))
		return false;
	if (!directory_preallocate(directory, number, count, &table->memory)) {
		stripes_finish(&stripes, &table->memory);
		return false;
	}
	if (stripes.array)
		stripes_publish(&table->stripes, &stripes);
	return true;
}

static bool make_page_present(hantab *table, uint32_t number)
{
	if (!directory_has_preallocated(&table->directory) && !preallocate(table, number, 1))
		return false;
	directory_open_page(&table->directory, number, &table->layout, table->handles_are_chosen);
	return true;
}

static bool open_next_page(hantab *table)
{
	struct directory *directory = &table->directory;
	uint32_t number = next_page(table);
	bool is_restored = number < directory->page_count;

	ASSERT(table->growth.next_index == table->growth.end_index);
	if (!make_page_present(table, number))
		return false;
	if (is_restored) {
		directory_page(directory, number)->was_restored = true;
		directory_page(directory, number)->restored_at = free_list_snapshot(table).pops;
	}
	table->growth.next_index = directory_page_start(directory, number);
	table->growth.end_index = directory_page_end(directory, table->growth.next_index);
	return true;
}

static void add_capacity(hantab *table, uint32_t slots)
{
	uint32_t capacity = add_relaxed(&table->growth.capacity, slots) + slots;

	PROBE(grow, table, capacity);
}

/* Adds up to wanted slots to the capacity, all from one page. Chains those that are not retired. */
static hantab_status extend_chain(hantab *table, struct chain *chain, uint64_t wanted)
{
	struct slot *slots;
	uint32_t index;
	uint32_t count;

	if (!has_room(table))
		return HANTAB_EFULL;
	if (table->growth.next_index == table->growth.end_index && !open_next_page(table))
		return HANTAB_ENOMEM;
	index = table->growth.next_index;
	count = (uint32_t)min_u64(wanted, table->growth.end_index - index);
	slots = directory_slot(&table->directory, index);
	/* Write first: a read of a new page would fault once for zeros, and again to write. */
	slot_set_value(slots, NO_INDEX);
	for (uint32_t i = 0; i < count; i++) {
		if (!layout_is_last(&table->layout, state_stamp(slot_peek(&slots[i]))))
			chain_append(chain, free_links(table),
				     (struct slot_ref){ &slots[i], index + i });
	}
	table->growth.next_index += count;
	directory_raise_limit(&table->directory, index + count);
	add_capacity(table, count);
	return HANTAB_OK;
}

/* Goes on until the chain has this many slots, or the next would need more memory. */
static void extend_within_run(hantab *table, struct chain *chain, uint64_t length)
{
	while (chain->length < length && has_room(table) &&
	       (table->growth.next_index < table->growth.end_index ||
		directory_has_place_for(&table->directory, next_page(table))))
		extend_chain(table, chain, length - chain->length);
}

static hantab_status add_batch(hantab *table, struct stripe *stripe, uint64_t share, size_t most)
{
	uint64_t wanted =
		min_u64(min_u64(round_up(share + 1, SMALLEST_BATCH), LARGEST_BATCH), most);
	struct chain batch = { 0 };
	hantab_status status = extend_chain(table, &batch, wanted);

	extend_within_run(table, &batch, min_u64(wanted, share));
	if (chain_is_empty(batch))
		return status;
	stripe = stripe ? stripe : own_stripe(&table->stripes).stripe;
	store_relaxed(&stripe->steal.is_hungry, false);
	stack_push(free_list_usable(table, stripe), free_links(table), batch);
	return status;
}

static hantab_status add_batches(hantab *table, size_t most)
{
	uint32_t stripes = most == SIZE_MAX ? stripes_count(&table->stripes) : 0;
	uint32_t share = load_relaxed(&table->growth.capacity) / GROWTH_SHARE;
	struct chain rest = { 0 };
	hantab_status status;
	uint32_t hungry = 0;

	for (uint32_t i = 0; i < stripes; i++)
		hungry += load_relaxed(&table->stripes.array[i].steal.is_hungry);
	share /= (uint32_t)max_u64(hungry, 1);
	/* The caller's own stripe may not exist yet. */
	status = add_batch(table, NULL, share, most);
	for (uint32_t i = 0; status == HANTAB_OK && i < stripes; i++) {
		struct stripe *stripe = &table->stripes.array[i];

		if (load_relaxed(&stripe->steal.is_hungry) &&
		    add_batch(table, stripe, share, most) != HANTAB_OK)
			break;
	}
	/* On the thread's own stack, these would be used before slots that others have freed. */
	if (hungry == 1 && share > LARGEST_BATCH) {
		extend_within_run(table, &rest, share - LARGEST_BATCH);
		stack_push(&table->reserve, free_links(table), rest);
	}
	return status;
}

/*
 * Adds at most this many slots, the first of them to the caller's stripe. It takes the second
 * snapshot, and does nothing if the free list has changed since the first counted these pops. OK
 * means only that the caller should look again.
 */
static hantab_status grow_if_still_empty(hantab *table, uint32_t pops, size_t most)
{
	hantab_status status = HANTAB_OK;
	struct snapshot snapshot;
	bool is_shrinking;

	growth_lock(table);
	snapshot = free_list_snapshot(table);
	if (!snapshot.any_usable && snapshot.pops == pops)
		status = add_batches(table, most);
	is_shrinking = table->growth.is_shrinking;
	growth_unlock(table);

	/* A shrink has taken the free slots. It puts them back before it waits for readers. */
	if (status != HANTAB_OK && is_shrinking) {
		mutex_lock(&table->shrink_lock);
		mutex_unlock(&table->shrink_lock);
		return HANTAB_OK;
	}
	return status == HANTAB_ENOMEM ? HANTAB_ENOMEM : HANTAB_OK;
}

hantab_status grow_by_page(hantab *table, uint32_t number)
{
	struct directory *directory = &table->directory;
	uint32_t length = directory_page_length(directory, number);

	ASSERT(table->handles_are_chosen);
	if (directory_has_page(directory, number))
		return HANTAB_OK;
	if (!make_page_present(table, number))
		return HANTAB_ENOMEM;
	directory_raise_limit(directory, directory_page_start(directory, number) + length);
	add_capacity(table, length);
	return HANTAB_OK;
}

/* Gets all the pages that would bring the table to this capacity, or none. */
static hantab_status preallocate_up_to(hantab *table, uint64_t capacity)
{
	const struct directory *directory = &table->directory;
	uint64_t reached = (uint64_t)load_relaxed(&table->growth.capacity) +
			   (table->growth.end_index - table->growth.next_index);
	uint64_t start = (uint64_t)directory->page_count << directory->shift;
	uint32_t to_add = 0;
	uint32_t to_restore = 0;

	for (uint32_t number = 0;
	     reached < capacity &&
	     (number = directory_find_page(directory, number, PAGE_RESTORABLE)) != NO_INDEX;
	     number++) {
		reached += directory_page_length(directory, number);
		to_restore++;
	}
	/* Pages of retired slots that a shrink has given back never return. */
	if (reached + (directory->max_slots - min_u64(start, directory->max_slots)) < capacity)
		return HANTAB_EFULL;
	if (reached < capacity)
		to_add = (uint32_t)((capacity - reached - 1) >> directory->shift) + 1;
	if (to_add + to_restore == 0 || preallocate(table, next_page(table), to_add + to_restore))
		return HANTAB_OK;
	return HANTAB_ENOMEM;
}

hantab_status grow_to(hantab *table, uint64_t capacity)
{
	struct chain chain = { 0 };
	hantab_status status;
	uint32_t reached;

	if (capacity > table->directory.max_slots)
		return HANTAB_EFULL;
	if (capacity <= load_relaxed(&table->growth.capacity))
		return HANTAB_OK;
	growth_lock(table);
	status = preallocate_up_to(table, capacity);
	while (status == HANTAB_OK &&
	       (reached = load_relaxed(&table->growth.capacity)) < capacity) {
		if (!table->handles_are_chosen)
			status = extend_chain(table, &chain, capacity - reached);
		else
			status = has_room(table) ? grow_by_page(table, next_page(table))
						 : HANTAB_EFULL;
	}
	ASSERT(!directory_has_preallocated(&table->directory));
	stack_push(&table->reserve, free_links(table), chain);
	growth_unlock(table);
	return status;
}

/* ---- Finding a slot ---- */

/*
 * The loser of a race for a slot waits a few microseconds. The winner then takes many neighbouring
 * slots, so that the two threads' entries do not share cache lines.
 */
#ifndef STEAL_BACKOFF
#define STEAL_BACKOFF 8192U
#endif

static bool find_slot(hantab *table, struct slot_ref *at)
{
	struct stripe_ref mine = own_stripe(&table->stripes);

	if (unlikely(!mine.stripe))
		return false;
	while (unlikely(!free_list_pop(table, mine, at))) {
		enum pop pop = free_list_steal(table, mine.stripe, at);
		ck_backoff_t delay = STEAL_BACKOFF;

		if (pop != POP_CONTENDED)
			return pop == POP_DONE;
		back_off(&delay);
	}
	return true;
}

/*
 * For a table that cannot grow: takes the second snapshot. Returns why there is no slot, or OK if
 * the caller should look again. The count is read between the snapshots, when the stacks are
 * known to have been empty.
 */
static hantab_status confirm_full(const hantab *table, const struct snapshot *first, size_t needed)
{
	size_t uncollected = count_uncollected_slots(table);
	struct snapshot second = free_list_snapshot(table);

	if (second.any_usable || second.any_resting || second.pops != first->pops)
		return HANTAB_OK;
	return uncollected >= needed ? HANTAB_EAGAIN : HANTAB_EFULL;
}

static hantab_status pause_or_grow(hantab *table, const struct snapshot *snapshot, size_t slots)
{
	size_t most = throttle_growth(table, slots, !snapshot->any_resting);

	return most > 0 ? grow_if_still_empty(table, snapshot->pops, most) : HANTAB_OK;
}

/* Called when no slot was found. OK means that the caller should look again. */
static hantab_status make_room(hantab *table, size_t needed, bool may_reclaim)
{
	struct snapshot snapshot = free_list_snapshot(table);
	hantab_status status = HANTAB_EFULL;

	/* Such a table has no free list, so every call that would pick a slot gets here. */
	if (table->handles_are_chosen)
		return HANTAB_EINVAL;
	if (snapshot.any_usable)
		return HANTAB_OK;
	wakeup_resume(table);
	if (may_reclaim)
		return HANTAB_EAGAIN;
	if (snapshot.any_resting && free_list_rotation_is_long(&snapshot)) {
		free_list_end_rotation(table, &snapshot);
		return HANTAB_OK;
	}
	if (!grow_is_finished(table))
		status = pause_or_grow(table, &snapshot, needed);
	/* Ending a rotation early is better than failing. */
	if (status != HANTAB_OK && snapshot.any_resting) {
		free_list_end_rotation(table, &snapshot);
		return HANTAB_OK;
	}
	return status == HANTAB_EFULL ? confirm_full(table, &snapshot, needed) : status;
}

hantab_status alloc_slot(hantab *table, size_t needed, bool may_reclaim, struct slot_ref *at)
{
	hantab_status status = HANTAB_OK;

	ASSERT(needed > 0);
	while (status == HANTAB_OK && !find_slot(table, at))
		status = make_room(table, needed, may_reclaim);
	return status;
}
