#include "meter.h"

#include <stdlib.h>
#include <string.h>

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
	void *block;

	(void)context;
	if (refusals < to_refuse) {
		if (!to_grant) {
			refusals++;
			return NULL;
		}
		to_grant--;
	}
	if (posix_memalign(&block, align < sizeof block ? sizeof block : align, size))
		abort();
	metered_bytes += size;
	return memset(block, DIRTY_BYTE, size);
}

void meter_deallocate(void *block, size_t size, void *context)
{
	(void)context;
	metered_bytes -= size;
	free(block);
}
