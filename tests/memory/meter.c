#include "meter.h"

#include <string.h>

#include "../common/callbacks.h"

enum {
	DIRTY_BYTE = 0xa5 /* the library must not expect zeros */
};

atomic_size_t metered_bytes;

static atomic_uint to_grant, to_refuse, refusals;

void meter_refuse(unsigned granted, unsigned refused)
{
	refusals = 0;
	to_grant = granted;
	to_refuse = refused;
}

unsigned meter_relent(void)
{
	to_refuse = 0;
	return refusals;
}

void *meter_allocate(size_t size, size_t align, void *context)
{
	if (refusals < to_refuse) {
		if (!to_grant) {
			refusals++;
			return NULL;
		}
		to_grant--;
	}
	metered_bytes += size;
	return memset(heap_allocate(size, align, context), DIRTY_BYTE, size);
}

void meter_deallocate(void *block, size_t size, void *context)
{
	metered_bytes -= size;
	heap_deallocate(block, size, context);
}
