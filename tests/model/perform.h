/* Makes a model's call on a real table, and puts what came back in the model's terms. */
#ifndef TESTS_PERFORM_H
#define TESTS_PERFORM_H

#include "model.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
	LARGEST_VALUE = 72,
	/* The values of a value table are below this, so that one byte can hold any. */
	COPY_VALUES = 256
};

struct subject {
	hantab *table;
	size_t value_size, value_align; /* as in its options */
};

/* What a call takes or returns beside its handles. */
struct holdings {
	hantab_ref *ref;
	hantab_ref *new_ref;
	hantab_key *key;
	hantab_cursor *cursor;
};

struct model_result perform(const struct subject *subject, const struct model_call *call,
			    const struct holdings *holdings);

/* What hantab_get returns, or a destructor gets. A torn or misaligned copy matches no value. */
model_value value_at(const struct subject *subject, const void *value);

#ifdef __cplusplus
}
#endif

#endif
