/* Growing a table ahead of need. */
#include "grow.h"

hantab_status hantab_reserve(hantab *table, uint64_t capacity)
{
	return table ? grow_to(table, capacity) : HANTAB_EINVAL;
}
