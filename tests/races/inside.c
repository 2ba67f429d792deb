/* Compiled as the end of the library's one translation unit. */
#include "inside.h"

#include "../../src/core/stripe.h"
#include "../../src/core/table.h"
#include "../../src/sys/thread.h"

bool claim_stripe(hantab *table)
{
	struct stripe_ref mine = own_stripe(&table->stripes);

	return mine.stripe && !mine.is_shared;
}

bool withhold_number(uint32_t number)
{
	return thread_borrow_number(number);
}

void offer_number(uint32_t number)
{
	thread_return_number(number);
}
