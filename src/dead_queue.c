#include "dead_queue.h"

#include "free_list.h"

#define GROUPS 512U
#define GROUP_WIDTH 128U

void queue_join(const hantab *table, struct queue *queue, struct queue *tail)
{
	if (tail->first == NO_INDEX)
		return;
	if (queue->first == NO_INDEX)
		queue->first = tail->first;
	else
		set_dead_link(&table->directory, claim_at(table, queue->last), tail->first);
	queue->last = tail->last;
	tail->first = NO_INDEX;
}

size_t queue_follow(const hantab *table, uint32_t *index, struct claim *found, size_t most)
{
	struct directory_view view;
	uint32_t next = *index;
	size_t count = 0;

	rcu_enter();
	view = directory_view(&table->directory);
	for (; count < most && next != NO_INDEX; count++) {
		found[count] = (struct claim){ view_slot(view, next), next };
		next = dead_link(&table->directory, found[count]);
	}
	rcu_leave();
	*index = next;
	return count;
}

/*
 * A long stack is also grouped by index, or its slots would be
 * shuffled a little more at each reuse, until each was a cache miss for remover and reclaimer.
 */
struct queue queue_of_stack(const hantab *table, uint32_t top)
{
	struct claim dead[LONGEST_RUN];
	struct queue groups[GROUPS];
	size_t count = queue_follow(table, &top, dead, LONGEST_RUN);
	uint32_t last_group = top == NO_INDEX ? 0 : GROUPS - 1;

	for (uint32_t i = 0; i <= last_group; i++)
		groups[i] = (struct queue){ NO_INDEX, NO_INDEX };
	for (; count > 0; count = queue_follow(table, &top, dead, LONGEST_RUN)) {
		for (size_t i = 0; i < count; i++) {
			struct queue *group = &groups[dead[i].index / GROUP_WIDTH & last_group];

			if (group->first == NO_INDEX)
				group->last = dead[i].index;
			set_dead_link(&table->directory, dead[i], group->first);
			group->first = dead[i].index;
		}
	}
	for (uint32_t i = 1; i <= last_group; i++)
		queue_join(table, &groups[0], &groups[i]);
	return groups[0];
}
