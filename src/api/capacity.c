/*
 * hantab_reserve and hantab_shrink: changing a table's capacity while other threads keep working.
 *
 * A page can be given back only if nobody can reach its slots through the free list. So a shrink
 * empties every stack, which makes it the owner of those slots, and marks each with the kind of
 * stack that it came from. A page whose slots are all marked, retired or not yet in use leaves the
 * directory, and is freed after a grace period. The other marked slots go back to their kind of
 * stack, lowest index first. Meanwhile inserts use newly freed slots, or grow the table.
 *
 * Until then the marks are the only record of those slots, so a forked child can give them back.
 *
 * While handles are chosen there is no free list, and a shrink marks the slots one by one.
 */
#include "../alloc/alloc.h"
#include "../sys/grace.h"

/* How many slots a shrink leaves to inserts before they use avoided ones: in all, and per entry. */
#ifndef LEAST_ROOM
#define LEAST_ROOM 4096U
#endif
#define ROOM_PER_ENTRY 4U

struct shrink {
	hantab *table;
	struct deferred_free deferred;
	uint32_t pops;
	hantab_status status;
};

/* A page, as read under the growth lock. Its slots stay valid, since only a shrink drops pages. */
struct span {
	struct slot *slots;
	uint32_t start;
	uint32_t in_use; /* the slots after these have not been put on the free list */
	bool must_stay;
};

static struct span span_of(const struct shrink *shrink, uint32_t number)
{
	const hantab *table = shrink->table;
	const struct page *page = directory_page(&table->directory, number);
	struct span span = { .slots = page->slots,
			     .start = directory_page_start(&table->directory, number),
			     .in_use = directory_page_length(&table->directory, number) };

	if (table->growth.end_index == span.start + span.in_use)
		span.in_use = table->growth.next_index - span.start;
	/*
	 * With WRAP a slot is used at most once per rotation. A restored page's slots become usable
	 * at once, so shrinking and regrowing could run a slot through its generations early. Keep
	 * such a page for SHORTEST_ROTATION pops.
	 */
	span.must_stay = table->rotates && page->was_restored &&
			 !free_list_is_rotation_apart(page->restored_at, shrink->pops);
	return span;
}

/* Moves *number up to the next page that is present. False if there is none. */
static bool find_span(const struct shrink *shrink, uint32_t *number, struct span *span)
{
	growth_lock(shrink->table);
	*number = directory_find_page(&shrink->table->directory, *number, PAGE_PRESENT);
	if (*number != NO_INDEX)
		*span = span_of(shrink, *number);
	growth_unlock(shrink->table);
	return *number != NO_INDEX;
}

static bool looks_unused(struct span span)
{
	if (span.must_stay)
		return false;
	for (uint32_t i = 0; i < span.in_use; i++) {
		if (state_phase(slot_peek(&span.slots[i])) != PHASE_FREE)
			return false;
	}
	return true;
}

/* A cheap first look, which spares a table with nothing to give back from losing its free list. */
static bool any_page_looks_unused(const struct shrink *shrink)
{
	struct span span;

	for (uint32_t number = 0; find_span(shrink, &number, &span); number++) {
		if (looks_unused(span))
			return true;
	}
	return false;
}

static void set_shrinking(hantab *table, bool is_shrinking)
{
	growth_lock(table);
	table->growth.is_shrinking = is_shrinking;
	table->growth.shrunk_in = fork_count();
	growth_unlock(table);
}

static void mark_stack(const hantab *table, struct stack *stack, enum mark mark)
{
	uint32_t index = stack_pop_all(stack);

	while (index != NO_INDEX) {
		struct slot_ref at = slot_at(table, index);

		slot_mark(at.slot, mark);
		index = read_link(free_links(table), at);
	}
}

static void mark_cache(const hantab *table, struct slot_cache *cache)
{
	for (uint32_t index; (index = cache_steal(cache)) != NO_INDEX;)
		slot_mark(slot_at(table, index).slot, MARK_USABLE);
}

static void mark_free_slots(hantab *table)
{
	uint32_t stripes = stripes_count(&table->stripes);

	for (uint32_t i = 0; i < stripes; i++) {
		mark_cache(table, &table->stripes.array[i].cache);
		mark_stack(table, free_list_usable(table, &table->stripes.array[i]), MARK_USABLE);
		if (table->rotates)
			mark_stack(table, free_list_resting(table, &table->stripes.array[i]),
				   MARK_RESTING);
	}
	mark_stack(table, &table->reserve, MARK_RESERVED);
}

static bool is_all_ours(const hantab *table, struct span span)
{
	if (span.must_stay)
		return false;
	for (uint32_t i = 0; i < span.in_use; i++) {
		uint64_t state = slot_state(&span.slots[i]);

		if (state_phase(state) != PHASE_FREE ||
		    (state_mark(state) == MARK_NONE &&
		     !layout_is_last(&table->layout, state_stamp(state))))
			return false;
	}
	return true;
}

/* With the growth lock held. */
static bool drop_page(struct shrink *shrink, uint32_t number, struct span span)
{
	hantab *table = shrink->table;
	enum rounding rounding = table->handles_are_chosen ? KEEP_EXACT : MAY_ROUND_UP;

	if (!directory_drop_page(&table->directory, number, &table->layout, rounding,
				 &table->memory, &shrink->deferred)) {
		shrink->status = HANTAB_ENOMEM;
		return false;
	}
	if (table->growth.end_index == directory_page_end(&table->directory, span.start))
		table->growth.next_index = table->growth.end_index = 0;
	add_relaxed(&table->growth.capacity, -span.in_use);
	return true;
}

/* Reads the slots without the growth lock, so that an insert never waits long for that lock. */
static void try_to_drop(struct shrink *shrink, uint32_t number, struct span span)
{
	if (!is_all_ours(shrink->table, span))
		return;
	growth_lock(shrink->table);
	if (span_of(shrink, number).in_use == span.in_use)
		drop_page(shrink, number, span);
	growth_unlock(shrink->table);
}

/* With WRAP every slot takes its turn, so none can be avoided. */
static uint64_t room_to_keep(const hantab *table)
{
	uint64_t used = (uint64_t)count_live(table) + count_uncollected(table);

	return table->rotates ? NO_INDEX : max_u64(ROOM_PER_ENTRY * used, LEAST_ROOM);
}

static void drop_unused_pages(struct shrink *shrink)
{
	hantab *table = shrink->table;
	struct span span;

	set_shrinking(table, true);
	fork_block();
	mark_free_slots(table);
	fork_unblock();
	for (uint32_t number = 0; find_span(shrink, &number, &span); number++)
		try_to_drop(shrink, number, span);
	free_list_return_marked(table, room_to_keep(table));
	set_shrinking(table, false);
}

/* All under the growth lock, which is where a claim that finds a mark waits for the outcome. */
static void drop_if_vacant(struct shrink *shrink, uint32_t number, struct span span)
{
	uint32_t marked = 0;

	growth_lock(shrink->table);
	while (marked < span.in_use && slot_mark_vacant(&span.slots[marked]))
		marked++;
	if (marked < span.in_use || !drop_page(shrink, number, span)) {
		while (marked > 0)
			slot_mark(&span.slots[--marked], MARK_NONE);
	}
	growth_unlock(shrink->table);
}

static void drop_vacant_pages(struct shrink *shrink)
{
	struct span span;

	set_shrinking(shrink->table, true);
	for (uint32_t number = 0; find_span(shrink, &number, &span); number++) {
		if (looks_unused(span))
			drop_if_vacant(shrink, number, span);
	}
	set_shrinking(shrink->table, false);
}

hantab_status hantab_reserve(hantab *table, uint64_t capacity)
{
	return table ? grow_to(table, capacity) : HANTAB_EINVAL;
}

hantab_status hantab_shrink(hantab *table)
{
	struct shrink shrink = { .table = table };
	int cancel;

	if (!table)
		return HANTAB_EINVAL;
	if (!grace_may_wait())
		return HANTAB_EDEADLK;
	if (memory_is_heapless(&table->memory))
		return HANTAB_OK;

	cancel = os_defer_cancel();
	mutex_lock(&table->shrink_lock);
	shrink.pops = free_list_snapshot(table).pops;
	if (table->handles_are_chosen)
		drop_vacant_pages(&shrink);
	else if (room_to_keep(table) < load_relaxed(&table->growth.capacity) ||
		 any_page_looks_unused(&shrink))
		drop_unused_pages(&shrink);
	mutex_unlock(&table->shrink_lock);

	growth_lock(table);
	directory_drop_outgrown(&table->directory, &shrink.deferred);
	growth_unlock(table);
	grace_wait();
	directory_free_after_readers(&table->directory, shrink.deferred, &table->memory);
	PROBE(shrink, table, load_relaxed(&table->growth.capacity));
	os_restore_cancel(cancel);
	return shrink.status;
}
