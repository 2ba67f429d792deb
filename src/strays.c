#include "strays.h"

#include "dead_queue.h"
#include "rcu.h"

/* Null unless the row has newly dead slots, which then keep its page there. */
static struct row *row_with_dead(const struct directory *directory, uint32_t start)
{
	struct row *row = NULL;
	struct claim first;

	rcu_enter();
	first = (struct claim){ directory_slot(directory, start), start };
	if (!directory_is_stand_in(first.slot) && load_relaxed(&row_of(directory, first)->dead))
		row = row_of(directory, first);
	rcu_leave();
	return row;
}

bool strays_gather(hantab *table)
{
	const struct directory *directory = &table->directory;
	uint32_t step = row_position(directory, NO_INDEX) + 1;
	uint64_t limit = directory_limit(directory);
	bool any = false;

	if (likely(table->reclaim.era == os_era()) || !table->defers_reuse)
		return false;
	table->reclaim.era = os_era();
	for (uint64_t start = 0; start < limit; start += step) {
		struct row *row = row_with_dead(directory, (uint32_t)start);

		if (row)
			any = row->may_be_stray = true;
	}
	if (!any)
		return false;

	/* A remover that is still there stacks its row in its section, and is gathered. */
	rcu_wait_for_readers();
	for (uint32_t i = 0; i < stripes_count(&table->stripes); i++)
		dead_queue_gather(table, &table->stripes.array[i], STAGE_WAITING);
	for (uint64_t start = 0; start < limit; start += step) {
		const struct row *row = row_with_dead(directory, (uint32_t)start);

		if (row && row->may_be_stray)
			dead_queue_adopt(table, table->stripes.array, (uint32_t)start);
	}
	return true;
}
