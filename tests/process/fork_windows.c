/* Forks at moments that only the private headers can set up. */
#include "../support/insides.h"

#include "process.h"

static void remove_a_neighbour(void)
{
	assert_ok(hantab_remove(table, values[1].handle));
	ck_assert_uint_eq(destructions_after_collect(), 2);
	assert_ok(hantab_remove(table, values[2].handle));
	ck_assert_uint_eq(destructions_after_collect(), 3);
	close_table();
}

static void fork_and_remove_a_neighbour(void)
{
	assert_child_exits_with(0, remove_a_neighbour);
	remove_a_neighbour();
}

/* The window is a few instructions wide, so the test undoes the second step of a remove by hand. */
START_TEST(remove_that_a_fork_cut_short_swallows_no_later_one)
{
	assert_ok(hantab_support_fork());
	OPEN_TABLE(.destructor = count_destruction, .flags = HANTAB_NO_THREAD);
	insert_values(RESIDENTS);
	assert_ok(hantab_remove(table, values[0].handle));
	struct stripe *stripe = busy_stripe();

	assert_child_exits_with(0, remove_a_neighbour);
	uint32_t bitmap = atomic_exchange(&stripe->dead, NO_INDEX);

	assert_child_exits_with(0, fork_and_remove_a_neighbour);
	stripe->dead = bitmap;
}
END_TEST

Suite *fork_windows_suite(void)
{
	return SUITE_OF("fork_windows", remove_that_a_fork_cut_short_swallows_no_later_one);
}
