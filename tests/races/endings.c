#include "endings.h"

#include "explore.h"
#include "history.h"
#include "memory.h"
#include "states.h"

#define PLACES (1U << 22)

static struct {
	uint64_t pass; /* the place is free unless this is current */
	uint64_t hash;
} places[PLACES];

static uint64_t pass, count;

void endings_forget(void)
{
	pass++;
	count = 0;
}

void endings_note(void)
{
	uint64_t hash = history_mix_state(memory_mix_contents(0));
	uint64_t place = hash % PLACES;

	for (; places[place].pass == pass; place = (place + 1) % PLACES) {
		if (places[place].hash == hash)
			return;
	}
	if (++count > PLACES / 2)
		fail("too many endings to audit");
	places[place].pass = pass;
	places[place].hash = hash;
}

uint64_t endings_count(void)
{
	return count;
}
