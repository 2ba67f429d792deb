/* An intrusive, circular, doubly linked list. A node that is in no list points to itself. */
#ifndef HANTAB_LIST_H
#define HANTAB_LIST_H

#include "base.h"

struct list {
	struct list *next;
	struct list *previous;
};

static inline void list_init(struct list *node)
{
	node->next = node;
	node->previous = node;
}

static inline bool list_is_alone(const struct list *node)
{
	return node->next == node;
}

static inline void list_remove(struct list *node)
{
	node->previous->next = node->next;
	node->next->previous = node->previous;
	list_init(node);
}

/* Takes the node out of any list that it is in. */
static inline void list_move_to_end(struct list *list, struct list *node)
{
	list_remove(node);
	node->next = list;
	node->previous = list->previous;
	list->previous->next = node;
	list->previous = node;
}

#endif
