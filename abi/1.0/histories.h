/* Seeded histories of calls, each on a table of its own, and digests of the handles they get. */
#ifndef ABI_HISTORIES_H
#define ABI_HISTORIES_H

#include <stdint.h>
#include <stdio.h>

enum {
	CHECKPOINTS = 10,
	STEPS_PER_CHECKPOINT = 100,
	HISTORY_NAME_SIZE = 64
};

extern const unsigned history_count;

void history_name(unsigned number, char name[HISTORY_NAME_SIZE]);
/* Each digest covers everything up to its checkpoint. If trace is given, it gets every result. */
void history_run(unsigned number, uint32_t digests[CHECKPOINTS], FILE *trace);

#endif
