/* Random options and calls, mostly ones that the table's state makes interesting. */
#ifndef TESTS_GENERATE_H
#define TESTS_GENERATE_H

#include "../common/random.h"
#include "perform.h"

enum {
	HELD_REFS = 4,
	HELD_KEYS = 3
};

/* Start from zero, with a seed. */
struct generator {
	uint64_t random;
	model_value last_value;
	hantab_ref refs[HELD_REFS];
	bool prepared[HELD_REFS];
	hantab_key keys[HELD_KEYS];
	hantab_cursor cursor;
	bool cursor_has_range;
	uint64_t range_end;
};

/* Valid, and small enough for the model. Callbacks and memory are left to the caller. */
hantab_options generate_options(struct generator *generator);
struct model_call generate_call(struct generator *generator, const struct model *model,
				struct holdings *holdings);

#endif
