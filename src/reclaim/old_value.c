#include "old_value.h"

#include "../alloc/alloc.h"
#include "../core/epilogue.h"
#include "../core/wakeup.h"

/* More than an entry can have holds. */
#define BIAS (INT32_C(1) << 28)

/* A head is a record's id and a lock, which says in which process it was taken. */
#define HEAD_LOCK UINT64_C(7)
#define SPARE_ID_SHIFT 3

/* In a record's RECORD_FIRST. */
#define ONE_USE_ENDED ((record_id)1)

/* ---- Getting a record, and its way through the queue ---- */

hantab_status old_value_allocate(hantab *table, record_id *id)
{
	struct slot_ref spare;
	hantab_status status;

	if (!uses_spare_slots(table)) {
		*id = (record_id)memory_allocate(&table->memory, sizeof(struct allocated_record),
						 _Alignof(struct allocated_record));
		return *id ? HANTAB_OK : HANTAB_ENOMEM;
	}
	status = alloc_slot(table, 1, false, &spare);
	if (status == HANTAB_OK)
		*id = record_in_slot(spare.index);
	return status;
}

void old_value_free(hantab *table, record_id id)
{
	if (!uses_spare_slots(table)) {
		memory_free(&table->memory, allocated(id), sizeof(struct allocated_record));
		return;
	}
	/* The slot's next entry needs an empty head. */
	record_write(table, id, NULL, HANTAB_NONE);
	free_list_push(table, own_stripe(&table->stripes).stripe,
		       chain_of(slot_of_record(table, id)));
}

hantab_status old_value_allocate_heads(hantab *table, uint32_t index)
{
	size_t size = record_heads_size(&table->directory.format);
	struct record_heads *heads =
		memory_map(&table->memory, size, _Alignof(struct record_heads), size);
	bool is_used;

	if (!heads)
		return HANTAB_ENOMEM;
	growth_lock(table);
	is_used = directory_add_record_heads(&table->directory, index, heads);
	growth_unlock(table);
	if (!is_used)
		memory_unmap(&table->memory, heads, size, _Alignof(struct record_heads));
	return HANTAB_OK;
}

/* Inside a section. Pushes the record on the table's queue of old values. */
static void old_value_submit(hantab *table, record_id id)
{
	record_id earlier = load_relaxed(&table->old_values.newest);

	if (table->destroys_at_once) {
		epilogue_add_old_value(table, id);
		return;
	}
	/* Release, for old_value_gather. That empties the whole stack, so no tag is needed. */
	do
		record_store(table, id, RECORD_LINK, earlier);
	while (!cas_release(&table->old_values.newest, &earlier, id));
	if (!earlier)
		wakeup_request(table);
}

/* Was that the record's last use? */
static bool end_use(const hantab *table, record_id id)
{
	record_id word;

	do
		word = record_load(table, id, RECORD_FIRST);
	while (!(word & ONE_USE_ENDED) &&
	       !record_cas(table, id, RECORD_FIRST, word, word | ONE_USE_ENDED));
	return word & ONE_USE_ENDED;
}

static void free_used(hantab *table, record_id id)
{
	old_value_free(table, id);
	/* Release, for count_uncollected_slots: the slot is on the free list. */
	if (uses_spare_slots(table))
		add_release(&table->old_values.borrowed, SIZE_MAX);
}

/* Inside a section. For the latest record of an era that has ended. */
static void old_value_end_heirs(hantab *table, record_id id)
{
	if (!end_use(table, id))
		return;
	if (uses_spare_slots(table) || table->destroys_at_once) {
		free_used(table, id);
		return;
	}
	/* A release may not call the allocator, so the record goes round again with no value. */
	record_write(table, id, NULL, HANTAB_NONE);
	record_store(table, id, RECORD_PREVIOUS, 0);
	old_value_submit(table, id);
}

struct dead_list old_value_gather(hantab *table)
{
	/* Acquire, for old_value_submit. */
	struct dead_list list = { .last = swap_acquire(&table->old_values.newest, 0) };

	for (record_id id = list.last, next; id; id = next) {
		next = record_load(table, id, RECORD_LINK);
		record_store(table, id, RECORD_LINK, list.first);
		list.first = id;
	}
	return list;
}

static void end_uses(hantab *table, record_id id, record_id end)
{
	for (record_id next; id && id != end; id = next) {
		record_id previous = record_load(table, id, RECORD_PREVIOUS);

		next = record_load(table, id, RECORD_LINK);
		if (previous && end_use(table, previous))
			free_used(table, previous);
		if (end_use(table, id))
			free_used(table, id);
	}
}

size_t old_value_free_spent(hantab *table, struct dead_queue *queue)
{
	record_id spent = queue->spent;
	size_t destroyed = 0;
	size_t count = 0;

	fork_block();
	for (record_id id = spent; id && id != queue->ready.first; count++) {
		struct record record = record_read(table, id);

		destroyed += record.handle != HANTAB_NONE;
		id = record.next;
	}
	queue->spent = 0;
	if (uses_spare_slots(table))
		end_uses(table, spent, queue->ready.first);
	/* Release, for count_reclaimed: the destructors have returned, and spare slots are free. */
	add_release(&table->old_values.destroyed, destroyed);
	fork_unblock();
	/* A child that is forked just now leaks these records. */
	if (!uses_spare_slots(table))
		end_uses(table, spent, queue->ready.first);
	return count;
}

/* ---- A slot's head ---- */

HOT_PATH uint64_t head_of(const hantab *table, record_id id)
{
	return uses_spare_slots(table) ? (uint64_t)id << SPARE_ID_SHIFT : id;
}

HOT_PATH record_id latest_in(const hantab *table, uint64_t head)
{
	return (record_id)(uses_spare_slots(table) ? head >> SPARE_ID_SHIFT : head & ~HEAD_LOCK);
}

HOT_PATH record_id load_latest(const hantab *table, const _Atomic uint64_t *head)
{
	/* Acquire, for set_head. */
	return latest_in(table, load_acquire(head));
}

HOT_PATH void set_head(const hantab *table, _Atomic uint64_t *head, record_id id, uint64_t lock)
{
	/* Release, for load_latest and try_lock_head: the record is filled in. */
	store_release(head, head_of(table, id) | lock);
}

HOT_PATH uint64_t own_lock(void)
{
	return fork_count() % HEAD_LOCK + 1;
}

/* It takes over a lock from before a fork, whose thread is gone. */
HOT_PATH bool try_lock_head(const hantab *table, _Atomic uint64_t *head, record_id *latest)
{
	uint64_t seen = load_relaxed(head);

	do {
		if ((seen & HEAD_LOCK) == own_lock())
			return false;
		/* Acquire, for set_head. */
	} while (!cas_acquire(head, &seen, (seen & ~HEAD_LOCK) | own_lock()));
	*latest = latest_in(table, seen);
	return true;
}

HOT_PATH record_id lock_head(const hantab *table, _Atomic uint64_t *head)
{
	ck_backoff_t delay = BACKOFF_START;
	record_id latest;

	for (int spins = SPINS_BEFORE_SLEEP; unlikely(!try_lock_head(table, head, &latest));) {
		if (spins > 0) {
			spins--;
			back_off(&delay);
		} else {
			os_sleep(POLL_INTERVAL);
		}
	}
	return latest;
}

/* ---- Counts. One of n is stored as 2n + 1, and a closed one is even. ---- */

HOT_PATH record_id open_count(int32_t holders)
{
	return 2 * (record_id)holders + 1;
}

HOT_PATH bool is_open(record_id count)
{
	return count % 2;
}

/* Changes a count unless it is closed. Returns it as it was. */
static record_id add_holders(hantab *table, record_id id, enum record_word word, int32_t change)
{
	for (;;) {
		record_id count = record_load(table, id, word);
		record_id sum = count + 2 * (record_id)change;
		bool closes = word == RECORD_LINK && sum == open_count(0);

		if (!is_open(count))
			return count;
		if (!record_cas(table, id, word, count, closes ? 0 : sum))
			continue;
		if (closes) {
			if (!record_is_inherited(table, id))
				add_relaxed(&table->old_values.held, SIZE_MAX);
			old_value_submit(table, id);
		}
		return count;
	}
}

/* Closes a record's HEIRS by storing its successor there. Returns the holders that they counted. */
static int32_t close_heirs(const hantab *table, record_id id, record_id successor)
{
	record_id count;

	do
		count = record_load(table, id, RECORD_HEIRS);
	while (!record_cas(table, id, RECORD_HEIRS, count, successor));
	return (int32_t)(count / 2);
}

static record_id first_of_era(const hantab *table, record_id id)
{
	return record_load(table, id, RECORD_FIRST) & ~ONE_USE_ENDED;
}

struct look {
	record_id latest;
	bool is_locked;
};

/*
 * With no grace period, only the head's lock keeps a thread's view of the latest record valid. A
 * close waits for the sections that have missed its flag.
 */
static struct look begin_look(const hantab *table, _Atomic uint64_t *head)
{
	if (table->destroys_at_once || load_relaxed(&table->is_closed))
		return (struct look){ lock_head(table, head), true };
	return (struct look){ load_latest(table, head), false };
}

static void end_look(const hantab *table, _Atomic uint64_t *head, struct look look)
{
	if (look.is_locked)
		set_head(table, head, look.latest, 0);
}

/*
 * Changes the count that includes this ticket. PLAIN ones are in the LINK of the era's first
 * record. HEIRS that have closed name the record whose LINK took them over.
 */
void holders_recount(hantab *table, struct slot_ref at, ticket held, int32_t change)
{
	record_id id = held & ~(record_id)1;

	if (held == TICKET_PLAIN) {
		_Atomic uint64_t *head = record_head(table, at);
		struct look look = begin_look(table, head);

		id = first_of_era(table, look.latest);
		end_look(table, head, look);
	} else if (held == id) {
		id = add_holders(table, id, RECORD_HEIRS, change);
	}
	if (id && !is_open(id))
		add_holders(table, id, RECORD_LINK, change);
}

/* ---- Holders ---- */

SLOW_PATH void *holders_join(hantab *table, struct slot_ref at, ticket *held)
{
	_Atomic uint64_t *head;
	record_id latest;
	void *value;
	bool has_joined;
	bool is_old;

	rcu_enter();
	head = record_head(table, at);
	do {
		struct look look = begin_look(table, head);

		latest = look.latest;
		value = slot_value(at.slot);
		is_old = value == record_value(table, latest);
		has_joined =
			load_latest(table, head) == latest &&
			is_open(add_holders(table, latest, is_old ? RECORD_LINK : RECORD_HEIRS, 1));
		end_look(table, head, look);
	} while (!has_joined);
	holders_recount(table, at, *held, -1);
	rcu_leave();
	*held = latest + is_old;
	return value;
}

SLOW_PATH ticket holders_leave(hantab *table, struct slot_ref at, ticket held)
{
	_Atomic uint64_t *head = record_head(table, at);
	record_id latest;

	if (held != TICKET_NONE) {
		holders_recount(table, at, held, -1);
		return TICKET_NONE;
	}
	/* The caller has ended the era. Another may have begun, and then counts it as PLAIN. */
	if (try_lock_head(table, head, &latest)) {
		bool has_ended = !state_has(slot_state(at.slot), STATE_REPLACED);

		set_head(table, head, has_ended ? 0 : latest, 0);
		if (has_ended && latest)
			old_value_end_heirs(table, latest);
	}
	return TICKET_PLAIN;
}

/* ---- Replacing ---- */

/* Steps 1 and 2. Returns how many have the old value, or -1 if the entry refuses. */
HOT_PATH int32_t displace(hantab *table, const struct entry *entry, _Atomic uint64_t *head,
			  record_id id, record_id previous, hantab_status *status)
{
	void *old = slot_value(entry->at.slot);
	uint64_t state;

	record_write(table, id, old, entry_handle(table, entry));
	record_store(table, id, RECORD_LINK, open_count(BIAS));
	record_store(table, id, RECORD_HEIRS, open_count(0));
	record_store(table, id, RECORD_PREVIOUS, previous);
	record_store(table, id, RECORD_FIRST, previous ? first_of_era(table, previous) : id);
	set_head(table, head, id, own_lock());
	if (previous) {
		/* Only if a fork cut that replace off before step 3. Its hold keeps the value. */
		bool is_kept = record_value(table, previous) == old;

		return close_heirs(table, previous, id) + is_kept;
	}
	*status = slot_begin_era(entry->at.slot, entry->stamp, &state);
	return *status == HANTAB_OK ? (int32_t)state_holds(state) - 1 : -1;
}

bool holders_replace(hantab *table, const struct entry *entry, ticket *held,
		     struct replacement *replacement, hantab_status *status)
{
	struct slot *slot = entry->at.slot;
	record_id id = replacement->record;
	_Atomic uint64_t *head = record_head(table, entry->at);
	record_id latest = lock_head(table, head);
	uint64_t state = slot_state(slot);
	record_id previous = state_has(state, STATE_REPLACED) ? latest : 0;
	bool is_holding = true;
	int32_t holders = -1;

	*status = state_admits(state, entry->stamp, ACCESS_HANDLE);
	if (replacement_is_due(replacement, slot_value(slot), status))
		holders = displace(table, entry, head, id, previous, status);
	if (unlikely(holders < 0)) {
		set_head(table, head, previous, 0);
	} else {
		replacement->record = 0;
		*held = previous ? *held : TICKET_NONE;
		add_relaxed(&table->old_values.displaced, 1);
		if (uses_spare_slots(table))
			add_relaxed(&table->old_values.borrowed, 1);
		/* Step 3. */
		slot_set_value(slot, (uintptr_t)replacement->pointer);
		/* A spare slot's head is in use as soon as a detach has freed the slot. */
		is_holding = previous || uses_spare_slots(table) ||
			     !slot_try_end_lone_era(slot, (uint32_t)entry->stamp);
		set_head(table, head, is_holding ? id : 0, 0);
	}
	if (!is_holding) {
		record_store(table, id, RECORD_FIRST, ONE_USE_ENDED);
		old_value_submit(table, id);
	} else if (holders >= 0) {
		add_relaxed(&table->old_values.held, 1);
		/* Step 4. */
		add_holders(table, id, RECORD_LINK, holders - BIAS);
	}
	if (unlikely(latest != previous))
		old_value_end_heirs(table, latest);
	return is_holding;
}
