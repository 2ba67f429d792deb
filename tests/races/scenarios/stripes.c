/*
 * Who owns a stripe, and which stack a slot goes to. A table has two stripes here. The thread that
 * sets up has number 0, and numbers 1 and 3 both lead to the other stripe.
 */
#include "../inside.h"
#include "../threads.h"
#include "steps.h"

/* ---- Owning a stripe ---- */

static unsigned old_owner;

static void skip_number_two(void)
{
	EXPECT(withhold_number(2));
}

static void *own_until_signalled(void *unused)
{
	EXPECT(claim_stripe(run.table));
	wait_until(is_signalled, NULL);
	return unused;
}

static void give_stripe_to_number_three(void)
{
	EXPECT(withhold_number(1));
	skip_number_two();
	old_owner = thread_start(own_until_signalled, NULL);
	wait_until_quiet();
	offer_number(1);
}

static void end_old_owner(void)
{
	run.signal = true;
	thread_join(old_owner);
}

static void leave_stripe_to_exited_thread(void)
{
	give_stripe_to_number_three();
	end_old_owner();
}

/* The racers then have numbers 1 and 3, and the old owner had 5. */
static void leave_stripe_to_number_five(void)
{
	for (uint32_t number = 1; number < 5; number++)
		EXPECT(withhold_number(number));
	old_owner = thread_start(own_until_signalled, NULL);
	end_old_owner();
	offer_number(1);
	offer_number(3);
}

static void take_over(void)
{
	EXPECT(claim_stripe(run.table));
}

/* Two owners at once would lose a count, or a dead slot. */
static void both_are_removed(void)
{
	EXPECT(count_entries() == 0);
	EXPECT(hantab_stat(run.table, HANTAB_STAT_UNCOLLECTED) == 2);
}

static void remove_before_and_after_exit(void)
{
	EXPECT(!claim_stripe(run.table));
	remove_first();
	end_old_owner();
	remove_second();
}

/* ---- Avoided slots ---- */

#define THIRD HANDLE(2, 1)
#define FOURTH HANDLE(3, 1)

/* Prepared entries keep their pages and count for nothing, so the table looks sparse. */
static void fill_and_avoid_second_page(void)
{
	hantab_ref refs[4];

	for (size_t i = 0; i < 4; i++)
		EXPECT(prepare(&refs[i]) == HANTAB_OK);
	shrink_once();
	for (model_value i = 0; i < 4; i++)
		EXPECT(publish(&refs[i], i + 1) == HANTAB_OK);
}

static void remove_avoided(void)
{
	remove_entry(THIRD);
	remove_entry(FOURTH);
}

static void avoid_and_remove(void)
{
	fill_and_avoid_second_page();
	remove_avoided();
}

static void avoid_with_room_below(void)
{
	fill_and_avoid_second_page();
	remove_second();
}

static void *free_second_elsewhere(void *unused)
{
	remove_second();
	return unused;
}

/* Left on this thread's stripe, the fourth slot would come before the second. */
static void avoid_free_slot(void)
{
	hantab_ref refs[4];

	for (size_t i = 0; i < 4; i++)
		EXPECT(prepare(&refs[i]) == HANTAB_OK);
	cancel(&refs[3]);
	shrink_once();
	for (model_value i = 0; i < 3; i++)
		EXPECT(publish(&refs[i], i + 1) == HANTAB_OK);
	thread_join(thread_start(free_second_elsewhere, NULL));
}

static void insert_low(void)
{
	EXPECT(insert(10) == HANDLE(1, 2));
}

static void renew_downwards(void)
{
	remove_avoided();
	insert_low();
}

/* Once an insert has needed an avoided slot, the latest freed slot comes first again. */
static void run_out_and_renew(void)
{
	hantab_handle high = insert(10);

	remove_second();
	EXPECT(remove_entry(high) == HANTAB_OK);
	EXPECT((uint32_t)insert(20) == (uint32_t)high);
}

static void use_a_slot_if_room(void)
{
	hantab_handle handle;
	hantab_status status = try_insert(30, &handle);

	EXPECT(status != HANTAB_EFULL);
	if (status == HANTAB_OK)
		EXPECT(remove_entry(handle) == HANTAB_OK);
}

/* ---- Growing for hungry stripes ---- */

static void *steal_a_slot(void *unused)
{
	insert(40);
	return unused;
}

static void make_other_stripe_hungry(void)
{
	remove_first();
	thread_join(thread_start(steal_a_slot, NULL));
}

/* A batch is one slot here. */
static void grow_for_both_then_for_one(void)
{
	insert_one();
	EXPECT(hantab_stat(run.table, HANTAB_STAT_CAPACITY) == 3);
	insert_another();
	insert_if_room();
	EXPECT(hantab_stat(run.table, HANTAB_STAT_CAPACITY) == 4);
}

const struct scenario stripe_races[] = {
	{ "stripe-claim-claim",
	  { COLLECTED(2) },
	  2,
	  skip_number_two,
	  .racers = { NULL, remove_first, remove_second },
	  both_are_removed },
	{ "stripe-claim-order",
	  { PLAIN(2), .destructor = destroy_in_order },
	  2,
	  .racers = { collect_once, remove_both } },
	{ "stripe-takeover",
	  { PLAIN(1) },
	  1,
	  leave_stripe_to_exited_thread,
	  .racers = { NULL, take_over } },
	{ "stripe-takeover-heir",
	  { COLLECTED(2) },
	  2,
	  leave_stripe_to_exited_thread,
	  .racers = { NULL, remove_first, remove_second },
	  both_are_removed },
	{ "stripe-takeover-twice",
	  { COLLECTED(2) },
	  2,
	  leave_stripe_to_number_five,
	  .racers = { NULL, remove_first, remove_second },
	  both_are_removed },
	{ "stripe-takeover-order",
	  { PLAIN(2), .destructor = destroy_in_order },
	  2,
	  give_stripe_to_number_three,
	  .racers = { collect_once, remove_before_and_after_exit },
	  .extent = LARGE },
	{ "avoided-renew", { PLAIN(4) }, 0, avoid_with_room_below, .racers = { renew_downwards } },
	{ "avoided-free-slots", { PLAIN(4) }, 0, avoid_free_slot, .racers = { insert_low } },
	{ "avoided-until-needed",
	  { PLAIN(4) },
	  0,
	  avoid_and_remove,
	  .racers = { run_out_and_renew } },
	{ "avoided-push-pop",
	  { PLAIN(4) },
	  0,
	  fill_and_avoid_second_page,
	  .racers = { remove_avoided, insert_if_room },
	  .extent = LARGE },
	{ "avoided-push-shrink",
	  { PLAIN(4) },
	  0,
	  fill_and_avoid_second_page,
	  .racers = { remove_avoided, shrink_once },
	  .extent = LARGE },
	{ "avoided-collect-pop",
	  { COPIES(4) },
	  0,
	  avoid_and_remove,
	  .racers = { collect_once, use_a_slot_if_room },
	  .extent = LARGE },
	{ "hungry-batches",
	  { PLAIN(6) },
	  1,
	  make_other_stripe_hungry,
	  .racers = { grow_for_both_then_for_one } },
	{ "hungry-grow-grow",
	  { PLAIN(3) },
	  1,
	  make_other_stripe_hungry,
	  .racers = { insert_one, insert_another },
	  .extent = LARGE },
	{ "hungry-last-slot",
	  { PLAIN(3) },
	  2,
	  make_other_stripe_hungry,
	  .racers = { insert_if_room, insert_if_room },
	  .extent = LARGE },
	{ 0 }
};
