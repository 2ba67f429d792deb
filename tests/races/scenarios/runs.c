/*
 * Pages that share a block. One that is dropped while its run stays is opened again in place, with
 * no grace period between. Here the first run has the pages of slots 4 and 5, and of slot 6.
 */
#include "steps.h"

#define RUN_START 4
#define SLOTS 7
#define FIRST_IN_RUN HANDLE(RUN_START, 1)
#define SECOND_IN_RUN HANDLE(RUN_START + 1, 1)
#define LAST_IN_RUN HANDLE(SLOTS - 1, 1)
#define REOPENED HANDLE(RUN_START, 2)

static void remove_second_in_run(void)
{
	EXPECT(remove_entry(SECOND_IN_RUN) == HANTAB_OK);
}

static void empty_page(void)
{
	remove_second_in_run();
	EXPECT(remove_entry(FIRST_IN_RUN) == HANTAB_OK);
}

static void finish_page_and_shrink(void)
{
	EXPECT(remove_entry(FIRST_IN_RUN) == HANTAB_OK);
	shrink_once();
}

static void leave_page_in_run(void)
{
	empty_page();
	shrink_once();
	EXPECT(hantab_stat(run.table, HANTAB_STAT_CAPACITY) == SLOTS - 2);
}

static void leave_last_page_in_run(void)
{
	EXPECT(remove_entry(LAST_IN_RUN) == HANTAB_OK);
	shrink_once();
	EXPECT(hantab_stat(run.table, HANTAB_STAT_CAPACITY) == SLOTS - 1);
}

static void leave_page_and_empty_run(void)
{
	leave_page_in_run();
	EXPECT(remove_entry(LAST_IN_RUN) == HANTAB_OK);
}

static void get_old_and_reopened(void)
{
	get(FIRST_IN_RUN);
	get(REOPENED);
}

static void scan_run(void)
{
	EXPECT(scan_range(RUN_START, SLOTS) >= 1);
}

static void put_in_run(void)
{
	EXPECT(insert_at(LAST_IN_RUN, 1, 0) == HANTAB_OK);
	EXPECT(insert_at(FIRST_IN_RUN, 2, 0) == HANTAB_OK);
	EXPECT(remove_entry(FIRST_IN_RUN) == HANTAB_OK);
}

static void leave_chosen_page_in_run(void)
{
	put_in_run();
	shrink_once();
	EXPECT(hantab_stat(run.table, HANTAB_STAT_CAPACITY) == 1);
}

static void put_second_in_run(void)
{
	EXPECT(insert_at(SECOND_IN_RUN, 10, 0) == HANTAB_OK);
}

static void put_and_get(void)
{
	EXPECT(insert_at(REOPENED, 20, 0) == HANTAB_OK);
	EXPECT(get(REOPENED) == 20);
}

/* The scan starts on an absent page, and so asks the directory's summary for the next. */
static void put_and_scan(void)
{
	EXPECT(insert_at(REOPENED, 20, 0) == HANTAB_OK);
	EXPECT(scan_range(0, RUN_START + 1) == 1);
}

#define CHOSEN .max_capacity = SLOTS, .flags = HANTAB_NO_THREAD | HANTAB_CHOSEN_HANDLES

const struct scenario run_races[] = { { "run-drop-scan",
					{ PLAIN(SLOTS) },
					SLOTS,
					remove_second_in_run,
					.racers = { finish_page_and_shrink, scan_run },
					.extent = LARGE },
				      { "run-reopen-get",
					{ PLAIN(SLOTS) },
					SLOTS,
					remove_second_in_run,
					.racers = { finish_page_and_shrink, insert_one,
						    get_old_and_reopened },
					.extent = VAST },
				      { "run-reopen-scan",
					{ PLAIN(SLOTS) },
					SLOTS,
					leave_last_page_in_run,
					.racers = { insert_one, scan_run } },
				      { "run-reopen-shrink",
					{ PLAIN(SLOTS) },
					SLOTS,
					empty_page,
					.racers = { shrink_once, insert_one },
					.extent = LARGE },
				      { "run-reopen-pop",
					{ PLAIN(SLOTS) },
					SLOTS,
					empty_page,
					.racers = { shrink_once, insert_one, insert_another },
					.extent = VAST },
				      { "run-reopen-last-drop",
					{ PLAIN(SLOTS) },
					SLOTS,
					leave_page_and_empty_run,
					.racers = { shrink_once, insert_one },
					.extent = LARGE },
				      { "run-reopen-claim-scan",
					{ CHOSEN },
					0,
					leave_chosen_page_in_run,
					.racers = { put_second_in_run, put_and_scan },
					.extent = LARGE },
				      { "run-reopen-stale-claim",
					{ CHOSEN },
					0,
					put_in_run,
					.racers = { put_and_get, shrink_once, put_second_in_run },
					.extent = LARGE },
				      { 0 } };
