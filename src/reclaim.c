#include "reclaim.h"

#include "dead_queue.h"
#include "drain.h"
#include "fork.h"
#include "old_value.h"
#include "rcu.h"
#include "strays.h"

struct harvest reclaim_gather(hantab *table)
{
	struct harvest harvest = { .any = strays_gather(table) };
	uint32_t stripes = stripes_count(&table->stripes);

	fork_hold_off();
	harvest.any |= old_value_gather(table);
	fork_allow();
	for (uint32_t i = 0; i < stripes; i++) {
		struct stripe *stripe = &table->stripes.array[i];

		if (dead_queue_gather(table, stripe, STAGE_WAITING)) {
			harvest.any = true;
			harvest.on_own_stripe |= stripe == stripes_seat(&table->stripes).stripe;
		}
	}
	return harvest;
}

void reclaim_promote(hantab *table)
{
	uint32_t stripes = stripes_count(&table->stripes);

	fork_hold_off();
	old_value_promote(table);
	fork_allow();
	for (uint32_t i = 0; i < stripes; i++)
		dead_queue_promote(table, &table->stripes.array[i]);
}

size_t reclaim_drain(hantab *table, size_t limit)
{
	uint32_t stripes = stripes_count(&table->stripes);
	size_t count = 0;

	drain_after_fork(table);
	/* Stripes and old values take turns, across calls too, until a lap finds nothing. */
	for (uint32_t idle = 0; idle <= stripes && count < limit;) {
		uint32_t turn = table->reclaim.next_turn % (stripes + 1);
		size_t drained = turn == stripes ? drain_old_values(table, limit - count)
						 : drain_stripe(table, &table->stripes.array[turn],
								limit - count);

		table->reclaim.next_turn = turn + 1;
		count += drained;
		idle = drained ? 0 : idle + 1;
	}
	return count;
}

void reclaim_own_unread(hantab *table)
{
	struct stripe *stripe = stripes_seat(&table->stripes).stripe;

	while (stripe &&
	       (dead_queue_gather(table, stripe, STAGE_READY) || dead_queue_has_ready(stripe)))
		drain_stripe(table, stripe, SIZE_MAX);
}

bool reclaim_has_ready(const hantab *table)
{
	uint32_t stripes = stripes_count(&table->stripes);

	for (uint32_t i = 0; i < stripes; i++) {
		if (dead_queue_has_ready(&table->stripes.array[i]))
			return true;
	}
	return table->old_values.ready != 0;
}

bool reclaim_all(hantab *table)
{
	reclaim_gather(table);
	rcu_wait_for_readers();
	/* A remove that had returned may have joined a row that another had yet to stack. */
	if (reclaim_gather(table).any)
		rcu_wait_for_readers();
	reclaim_promote(table);
	return reclaim_drain(table, SIZE_MAX) > 0;
}
