/*
 * A slot's state says where it belongs: on a free stack or in a spare record, in a queue of dead
 * slots, or on no list. One pass goes over the pages and another over the lists, and the two must
 * meet the same slots.
 */
#include "invariants.h"

#include "record.h"

#define REQUIRE(condition, invariant)     \
	do {                              \
		if (!(condition))         \
			return invariant; \
	} while (0)

#define CHECK(call)                         \
	do {                                \
		const char *broken_ = call; \
		REQUIRE(!broken_, broken_); \
	} while (0)

/* A multiset of slots in constant space, because some tests count allocations or fail them. */
struct slot_set {
	uint64_t count;
	uint64_t checksum;
};

struct audit {
	const hantab *table;
	/* From the pages. */
	struct slot_set free, reclaimable;
	uint64_t capacity, live, held_dead, retired;
	bool can_restore;
	/* From the lists. */
	struct slot_set listed_free, queued;
	uint64_t records;
};

static void add_to_set(struct slot_set *set, uint32_t index)
{
	uint64_t mixed = (uint64_t)index + 1;

	for (int i = 0; i < 3; i++)
		mixed = (mixed ^ mixed >> 32) * UINT64_C(0xd6e8feb86659fd93);
	set->count++;
	set->checksum += mixed;
}

static bool is_same_set(struct slot_set a, struct slot_set b)
{
	return a.count == b.count && a.checksum == b.checksum;
}

static bool is_not_yet_in_use(const hantab *table, uint32_t index)
{
	return index >= table->growth.next_index && index < table->growth.end_index;
}

/* ---- Pages ---- */

static size_t uncollected_records(const hantab *table)
{
	return load_relaxed(&table->old_values.displaced) -
	       load_relaxed(&table->old_values.destroyed);
}

static const char *check_entry(struct audit *audit, struct slot_ref at, uint64_t state)
{
	const hantab *table = audit->table;
	const _Atomic uint64_t *head =
		table->destructor && !stores_copies(table) ? record_head(table, at) : NULL;
	uint32_t stamp = state_stamp(state);

	REQUIRE(!state_has(state, STATE_LOCKED), "an entry is locked");
	REQUIRE(!state_has(state, STATE_WAITERS) ||
			(state_phase(state) == PHASE_DEAD && state_is_held(state)),
		"an entry has waiters, and nothing to wait for");
	REQUIRE(!state_has(state, STATE_REPLACED) || state_is_held(state),
		"an entry is marked as replaced, with no hold");
	REQUIRE((head && load_relaxed(head)) ==
			(table->destructor && state_has(state, STATE_REPLACED)),
		"an entry's head and its mark as replaced disagree");
	if (state_phase(state) == PHASE_PENDING) {
		REQUIRE(state == state_make(stamp, PHASE_PENDING) + 1,
			"a pending entry has flags, or not exactly one reference");
	} else if (state_phase(state) == PHASE_LIVE) {
		REQUIRE(!stores_copies(table) || slot_value(at.slot) == storage_of(table, at),
			"a live entry does not point to its copy");
		REQUIRE(!state_is_shared(state) ||
				(state_references(state) > 0 && !state_has(state, STATE_KEYED)),
			"a shared entry has a key, or no reference");
		audit->live++;
	} else if (state_is_held(state)) {
		audit->held_dead += !state_has(state, STATE_INHERITED);
	} else {
		add_to_set(&audit->reclaimable, at.index);
	}
	return NULL;
}

static const char *check_slot(struct audit *audit, struct slot_ref at)
{
	const hantab *table = audit->table;
	uint64_t state = slot_state(at.slot);
	uint32_t stamp = state_stamp(state);
	bool is_free = state_phase(state) == PHASE_FREE;
	bool in_use = !is_not_yet_in_use(table, at.index);

	REQUIRE((is_free && stamp == 0) || layout_could_issue(&table->layout, stamp),
		"a slot has a stamp that the table could not issue");
	REQUIRE(!in_use || at.index < directory_limit(&table->directory),
		"a slot in use is beyond the limit");
	audit->capacity += in_use;
	if (!is_free) {
		REQUIRE(in_use, "a slot that is not yet in use has an entry");
		return check_entry(audit, at, state);
	}
	REQUIRE(state == state_make(stamp, PHASE_FREE),
		"a free slot has a flag, mark or reference");
	if (layout_is_last(&table->layout, stamp))
		audit->retired++;
	else if (in_use && !table->handles_are_chosen)
		add_to_set(&audit->free, at.index);
	return NULL;
}

static const char *check_absent_page(struct audit *audit, uint32_t number)
{
	const hantab *table = audit->table;
	const struct saved_generations *saved = &directory_page(&table->directory, number)->saved;
	uint32_t start = directory_page_start(&table->directory, number);
	uint32_t length = directory_page_length(&table->directory, number);
	const struct slot *slots = directory_slot(&table->directory, start);

	REQUIRE(directory_is_placeholder(slots), "an absent page has no placeholder");
	REQUIRE(!saved->distances == !saved->bits,
		"an absent page has half a record of its generations");
	/* Chosen handles can skip a million pages, which have nothing more to check. */
	if (saved->floor == 0 && saved->bits == 0)
		length = 1;
	for (uint32_t i = 0; i < length; i++) {
		uint32_t stamp = generations_stamp(saved, &table->layout, start, i);

		REQUIRE(slot_peek(&slots[i]) == 0 && !slot_value(&slots[i]),
			"the placeholder was written to");
		REQUIRE(!is_not_yet_in_use(table, start + i), "an absent page is open for growth");
		REQUIRE(stamp == 0 || layout_could_issue(&table->layout, stamp),
			"an absent slot has a stamp that the table could not issue");
		audit->retired += layout_is_last(&table->layout, stamp);
	}
	audit->can_restore |= !generations_all_retired(saved, &table->layout);
	return NULL;
}

static bool has_flag(const struct directory *directory, uint32_t number, enum page_flag flag)
{
	return directory_find_page(directory, number, flag) == number;
}

static const char *check_summary(const hantab *table, uint32_t number)
{
	const struct directory *directory = &table->directory;
	const struct page_array *array = directory->array;
	const struct page *page = directory_page(directory, number);
	bool is_restorable = !page->slots && !generations_all_retired(&page->saved, &table->layout);

	REQUIRE(has_flag(directory, number, PAGE_PRESENT) == (page->slots != NULL) &&
			has_flag(directory, number, PAGE_RESTORABLE) == is_restorable &&
			has_flag(directory, number, PAGE_ALLOCATED) ==
				(page->slots || page->saved.distances),
		"the summary is wrong about a page");
	for (size_t node = (array->length + number) / 2; node > 0; node /= 2)
		REQUIRE(load_relaxed(&array->summary[node]) ==
				(load_relaxed(&array->summary[2 * node]) |
				 load_relaxed(&array->summary[2 * node + 1])),
			"the summary is wrong about a range of pages");
	return NULL;
}

static const char *check_page(struct audit *audit, uint32_t number)
{
	const struct directory *directory = &audit->table->directory;
	const struct page *page = directory_page(directory, number);
	uint32_t start = directory_page_start(directory, number);

	CHECK(check_summary(audit->table, number));
	if (!page->slots)
		return check_absent_page(audit, number);
	REQUIRE(directory_slot(directory, start) == page->slots,
		"readers and writers see different pages");
	REQUIRE(!page->saved.distances && !page->saved.floor,
		"a present page has a record of its generations");
	for (uint32_t i = 0; i < directory_page_length(directory, number); i++)
		CHECK(check_slot(audit, (struct slot_ref){ &page->slots[i], start + i }));
	return NULL;
}

static const char *check_directory(struct audit *audit)
{
	const hantab *table = audit->table;
	const struct directory *directory = &table->directory;
	uint64_t end =
		min_u64((uint64_t)directory->page_count << directory->shift, directory->max_slots);
	uint32_t limit = directory_limit(directory);
	uint32_t any_layout_limit = load_relaxed(&directory->any_layout_limit);
	uint32_t next_index = table->growth.next_index;
	uint32_t end_index = table->growth.end_index;
	bool has_room;

	REQUIRE(limit <= end, "the limit is beyond the last page");
	REQUIRE(load_relaxed(&directory->inline_limit) ==
				(any_layout_limit && directory->index_bits == 32
					 ? min_u64(limit, INLINE_INDEX_LIMIT)
					 : 0) &&
			any_layout_limit == (directory->serves_inline_paths ? limit : 0),
		"the inline paths have another limit");
	REQUIRE(directory->page_count == 0 ||
			(directory->page_count <= directory->array->length &&
			 load_relaxed(&directory->page_bases) == directory->array->page_bases),
		"the array of pages is too short, or not the published one");
	REQUIRE(next_index == end_index || (end_index <= end &&
					    end_index == directory_page_end(directory, next_index)),
		"the slots not yet in use are not the end of one page");
	REQUIRE(!table->growth.is_shrinking, "a shrink is unfinished");
	for (uint32_t number = 0; number < directory->page_count; number++)
		CHECK(check_page(audit, number));
	has_room = next_index < end_index || audit->can_restore || end < directory->max_slots;
	REQUIRE(load_relaxed(&table->growth.finished) != has_room,
		"growth is wrong about having finished");
	return NULL;
}

/* ---- Lists ---- */

static const char *visit_slot(const struct audit *audit, struct slot_set *set, uint32_t index,
			      struct slot_ref *at)
{
	const struct directory *directory = &audit->table->directory;

	REQUIRE(index < directory_limit(directory) &&
			directory_page(directory, index >> directory->shift)->slots,
		"a list leads to a slot that does not exist");
	REQUIRE(set->count < audit->capacity, "a list has a cycle, or shares slots with another");
	add_to_set(set, index);
	*at = (struct slot_ref){ directory_slot(directory, index), index };
	return NULL;
}

static const char *check_stack(struct audit *audit, const struct stack *stack)
{
	struct slot_ref at;

	for (uint32_t index = head_top(stack_head(stack)); index != NO_INDEX;
	     index = read_link(free_links(audit->table), at))
		CHECK(visit_slot(audit, &audit->listed_free, index, &at));
	return NULL;
}

static const char *check_cache(struct audit *audit, const struct slot_cache *cache)
{
	uint64_t ring = load_acquire(&cache->ring);
	struct slot_ref at;

	REQUIRE(ring_length(ring) <= (audit->table->caches_slots ? CACHE_CELLS : 0),
		"a cache is too long");
	for (uint32_t age = 0; age < ring_length(ring); age++) {
		uint32_t index = load_relaxed(&cache->cells[ring_cell(ring, age)]);

		if (index != NO_INDEX)
			CHECK(visit_slot(audit, &audit->listed_free, index, &at));
	}
	return NULL;
}

/* A list of dead slots, or else of records. */
static const char *check_dead_list(struct audit *audit, struct dead_list list, bool has_slots)
{
	const hantab *table = audit->table;
	record_id last = list.last;
	struct slot_ref at;

	for (record_id id = list.first; id;) {
		last = id;
		if (has_slots) {
			CHECK(visit_slot(audit, &audit->queued, (uint32_t)(id - 1), &at));
			id = (uint32_t)(read_link(dead_links(table), at) + 1);
		} else {
			audit->records += record_read(table, id).handle != HANTAB_NONE;
			REQUIRE(audit->records <= uncollected_records(table),
				"there are more replaced values than were counted");
			id = record_read(table, id).next;
		}
	}
	REQUIRE(!list.last || last == list.last, "a list does not end at its last value");
	return NULL;
}

static const char *check_dead_stack(struct audit *audit, const struct dead_stacks *stacks,
				    bool is_shared)
{
	uint64_t head = load_acquire(&stacks->heads[is_shared]);
	uint32_t index = head_top(head);
	struct slot_ref at;

	for (uint32_t left = dead_depth(stacks, is_shared, head); left > 0; left--) {
		CHECK(visit_slot(audit, &audit->queued, index, &at));
		index = read_link(dead_links(audit->table), at);
	}
	return NULL;
}

static const char *check_queue(struct audit *audit, const struct dead_queue *queue, bool has_slots)
{
	/* A drain takes the whole reusable stack, and may leave part of it for the next. */
	REQUIRE(!queue->spent || (has_slots && audit->table->inserts_per_turn),
		"a run of destructors is unfinished");
	CHECK(check_dead_list(audit, (struct dead_list){ queue->spent, 0 }, has_slots));
	REQUIRE(queue->target || !queue->waiting.first, "values are waiting for no grace period");
	CHECK(check_dead_list(audit, queue->waiting, has_slots));
	return check_dead_list(audit, queue->ready, has_slots);
}

static const char *check_stripe(struct audit *audit, const struct stripe *stripe)
{
	REQUIRE(audit->table->rotates || head_top(stack_head(&stripe->free[1])) == NO_INDEX,
		"a slot rests in a table that does not rotate");
	CHECK(check_cache(audit, &stripe->cache));
	CHECK(check_stack(audit, &stripe->free[0]));
	CHECK(check_stack(audit, &stripe->free[1]));
	CHECK(check_dead_list(
		audit,
		(struct dead_list){ (uint32_t)(head_top(stack_head(&stripe->reusable)) + 1), 0 },
		true));
	CHECK(check_dead_stack(audit, &stripe->newest, false));
	CHECK(check_dead_stack(audit, &stripe->newest, true));
	return check_queue(audit, &stripe->dead, true);
}

static const char *check_lists(struct audit *audit)
{
	const hantab *table = audit->table;
	size_t borrowed = load_relaxed(&table->old_values.borrowed);

	for (uint32_t i = 0; i < stripes_count(&table->stripes); i++)
		CHECK(check_stripe(audit, &table->stripes.array[i]));
	CHECK(check_stack(audit, &table->reserve));
	CHECK(check_dead_list(
		audit, (struct dead_list){ load_acquire(&table->old_values.newest), 0 }, false));
	CHECK(check_queue(audit, &table->old_values.queue, false));
	/* A record that is in use is on no list. */
	REQUIRE(borrowed ? audit->free.count == audit->listed_free.count + borrowed
			 : is_same_set(audit->free, audit->listed_free),
		"the free stacks and borrowed slots do not hold each usable free slot once");
	REQUIRE(is_same_set(audit->reclaimable, audit->queued),
		"the queues do not hold each unreferenced dead slot once");
	return NULL;
}

/* ---- Counts ---- */

static const char *check_table(const hantab *table)
{
	size_t held_records = load_relaxed(&table->old_values.held);
	struct audit audit = { .table = table };

	CHECK(check_directory(&audit));
	CHECK(check_lists(&audit));
	REQUIRE(live_sum(&table->stripes) == audit.live, "the count of live entries is wrong");
	REQUIRE(counter_sum(&table->stripes, COUNTER_DEFERRED) -
				counter_sum(&table->stripes, COUNTER_RECLAIMED) ==
			audit.held_dead + audit.queued.count,
		"the count of uncollected slots is wrong");
	REQUIRE(held_sum(&table->stripes) == audit.held_dead,
		"the count of held dead slots is wrong");
	REQUIRE(uncollected_records(table) - held_records == audit.records,
		"there are fewer replaced values than were counted");
	REQUIRE(load_relaxed(&table->growth.capacity) == audit.capacity, "the capacity is wrong");
	REQUIRE(load_relaxed(&table->retired) == audit.retired,
		"the count of retired slots is wrong");
	return NULL;
}

const char *hantab_broken_invariant(hantab *table)
{
	const char *broken;

	mutex_lock(&table->reclaim.lock);
	broken = check_table(table);
	mutex_unlock(&table->reclaim.lock);
	return broken;
}
