/* For a table whose every lookup takes a reference or a lock of its own. */
#ifndef BENCH_NO_SECTIONS_H
#define BENCH_NO_SECTIONS_H

#include "loops.h"

OPERATION void section_begin(void *table)
{
	(void)table;
}

OPERATION void section_end(void *table)
{
	(void)table;
}

OPERATION uint32_t read_in_section(void *table, uint64_t handle)
{
	return read_by_reference(table, handle);
}

#endif
