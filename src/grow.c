#include "grow.h"

#include "free_list.h"

/*
 * A thread gets neighbouring slots, so that its entries share cache lines with each other and not
 * with another thread's. Larger tables take larger steps, to need the lock less often.
 */
#define SMALLEST_BATCH 64U
#define LARGEST_BATCH 1024U
#define BATCHES_PER_CAPACITY 32U

static bool has_room(const hantab *table)
{
	return table->growth.next_index < table->directory.max_slots;
}

static bool open_page(hantab *table)
{
	if (!table->stripes.array &&
	    !stripes_allocate(&table->stripes, &table->memory, table->directory.max_slots))
		return false;
	if (!directory_add_page(&table->directory, &table->memory))
		return false;
	table->growth.end_index = directory_page_end(&table->directory, table->growth.next_index);
	return true;
}

/* Appends up to wanted new slots to the run, all from one page. */
static hantab_status extend_run(hantab *table, struct run *run, uint64_t wanted)
{
	uint32_t index = table->growth.next_index;
	uint32_t count;
	struct slot *slots;

	if (!has_room(table))
		return HANTAB_EFULL;
	if (index == table->growth.end_index && !open_page(table))
		return HANTAB_ENOMEM;
	count = (uint32_t)min_u64(wanted, table->growth.end_index - index);
	slots = directory_slot(&table->directory, index);
	for (uint32_t i = 0; i < count; i++)
		run_append(run, (struct claim){ &slots[i], index + i });
	table->growth.next_index += count;
	directory_raise_limit(&table->directory, index + count);
	store_relaxed(&table->growth.capacity, load_relaxed(&table->growth.capacity) + count);
	return HANTAB_OK;
}

static void publish_growth(hantab *table, struct stack *stack, struct run run)
{
	if (run.last)
		stack_push(stack, run);
	/* Release, for grow_is_finished. */
	store_release(&table->growth.finished, !has_room(table));
}

static hantab_status add_batch(hantab *table)
{
	uint32_t share = load_relaxed(&table->growth.capacity) / BATCHES_PER_CAPACITY;
	uint64_t batch = min_u64(round_up(share + 1, SMALLEST_BATCH), LARGEST_BATCH);
	struct run run = { 0 };

	if (extend_run(table, &run, batch) == HANTAB_ENOMEM)
		return HANTAB_ENOMEM;
	publish_growth(table, free_list_usable(table, stripes_seat(&table->stripes).stripe), run);
	return HANTAB_OK;
}

hantab_status grow_if_still_empty(hantab *table, uint32_t pops)
{
	hantab_status status = HANTAB_OK;
	struct survey survey;

	mutex_lock(&table->growth.lock);
	survey = free_list_survey(table);
	if (!survey.any_usable && survey.pops == pops)
		status = add_batch(table);
	mutex_unlock(&table->growth.lock);
	return status;
}

hantab_status grow_to(hantab *table, uint64_t capacity)
{
	hantab_status status = HANTAB_OK;
	struct run run = { 0 };

	if (capacity > table->directory.max_slots)
		return HANTAB_EFULL;
	mutex_lock(&table->growth.lock);
	while (status == HANTAB_OK && load_relaxed(&table->growth.capacity) < capacity)
		status = extend_run(table, &run, capacity - load_relaxed(&table->growth.capacity));
	publish_growth(table, &table->reserve, run);
	mutex_unlock(&table->growth.lock);
	return status;
}
