/* hantab_describe_readers: which threads hold up the wait for readers. */
#include "../support/background.h"
#include "../support/text.h"
#include "suites.h"

#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
	SHORTEST_STALL_MS = 100,
	CROWD = 300 /* more than the library has room for at first */
};

/* It sleeps on a semaphore, because hundreds that poll would keep the machine busy. */
struct named_reader {
	pthread_t thread;
	const char *name;
	bool stays_inside;
	_Atomic pid_t id;
	sem_t may_leave;
};

static char text[CROWD * 64];
static uint64_t stall_start;

static void *reader_main(void *arg)
{
	struct named_reader *reader = arg;

	prctl(PR_SET_NAME, reader->name);
	hantab_read_lock();
	if (!reader->stays_inside)
		hantab_read_unlock();
	reader->id = gettid();
	successes++;
	sem_wait(&reader->may_leave);
	if (reader->stays_inside)
		hantab_read_unlock();
	return NULL;
}

static void start_named(struct named_reader *readers, unsigned count, const char *name,
			bool stays_inside)
{
	unsigned before = successes;

	for (struct named_reader *reader = readers; reader < readers + count; reader++) {
		*reader = (struct named_reader){ .name = name, .stays_inside = stays_inside };
		sem_init(&reader->may_leave, 0, 0);
		reader->thread = start_small_thread(reader_main, reader);
	}
	wait_for(&successes, before + count);
}

static void stop_named(struct named_reader *readers, unsigned count)
{
	for (unsigned i = 0; i < count; i++) {
		sem_post(&readers[i].may_leave);
		join_thread(readers[i].thread);
	}
}

static size_t count_described(void)
{
	int length = hantab_describe_readers(text, sizeof text);

	ck_assert_uint_eq(length, strlen(text));
	return count_lines(text);
}

static void begin_stall(void)
{
	OPEN_TABLE(.destructor = count_destruction);
	stall_start = nanoseconds(CLOCK_MONOTONIC);
	assert_ok(hantab_remove(table, insert_value(0)));
	wait_until(count_described() > 0);
}

static void assert_described(const struct named_reader *reader, const char *name)
{
	uint64_t longest_ms = (nanoseconds(CLOCK_MONOTONIC) - stall_start) / NS_PER_MS;
	char start[64];
	char *unit;

	snprintf(start, sizeof start, "thread %d \"%s\": waited for ", reader->id, name);
	const char *line = strstr(text, start);

	ck_assert_msg(line, "no line starts with '%s'", start);
	unsigned long waited_ms = strtoul(line + strlen(start), &unit, 10);

	ck_assert_uint_ge(waited_ms, SHORTEST_STALL_MS);
	ck_assert_uint_le(waited_ms, longest_ms);
	ck_assert_int_eq(strncmp(unit, " ms\n", 4), 0);
}

START_TEST(only_threads_that_hold_up_the_wait_are_named)
{
	struct named_reader stalled[2], idle, late;

	start_named(&idle, 1, "idle", false);
	start_named(stalled, 2, "stalled", true);
	begin_stall();
	start_named(&late, 1, "late", true);
	ck_assert_uint_eq(count_described(), 2);
	assert_described(&stalled[0], "stalled");
	assert_described(&stalled[1], "stalled");

	stop_named(&stalled[0], 1);
	ck_assert_uint_eq(count_described(), 1);
	assert_described(&stalled[1], "stalled");
	stop_named(&stalled[1], 1);
	ck_assert_uint_eq(count_described(), 0);
	wait_for(&destructions, 1);
	stop_named(&late, 1);
	stop_named(&idle, 1);
}
END_TEST

START_TEST(section_that_nobody_waits_for_is_not_named)
{
	struct named_reader reader;

	OPEN_TABLE(.destructor = count_destruction);
	assert_ok(hantab_collect(table));
	start_named(&reader, 1, "harmless", true);
	sleep_nanoseconds(SHORTEST_STALL_MS * NS_PER_MS);
	text[0] = '#';
	ck_assert_uint_eq(count_described(), 0);
	stop_named(&reader, 1);
}
END_TEST

START_TEST(hundreds_of_threads_are_all_named)
{
	static struct named_reader crowd[CROWD];

	start_named(crowd, CROWD, "crowd", true);
	begin_stall();
	ck_assert_uint_eq(count_described(), CROWD);
	for (size_t i = 0; i < CROWD; i++)
		assert_described(&crowd[i], "crowd");
	stop_named(crowd, CROWD);
}
END_TEST

START_TEST(any_name_stays_on_one_line_of_plain_text)
{
	static const struct {
		const char *given, *shown;
	} names[] = {
		{ "", "" },
		{ "100%s%n", "100%s%n" },
		{ "a\nb\033[2J\177\n", "a?b?[2J\?\?" },
		{ "longer than fifteen", "longer than fif" },
	};
	struct named_reader readers[LENGTH(names)];

	for (size_t i = 0; i < LENGTH(names); i++)
		start_named(&readers[i], 1, names[i].given, true);
	begin_stall();
	ck_assert_uint_eq(count_described(), LENGTH(names));
	for (size_t i = 0; i < LENGTH(names); i++)
		assert_described(&readers[i], names[i].shown);
	stop_named(readers, LENGTH(readers));
}
END_TEST

START_TEST(text_is_cut_as_by_snprintf)
{
	struct named_reader readers[2];

	start_named(readers, LENGTH(readers), "stalled", true);
	begin_stall();
	assert_cuts_as_snprintf(hantab_describe_readers);
	stop_named(readers, LENGTH(readers));
}
END_TEST

static hantab_status describe_with_a_cancellation_pending(void)
{
	pthread_cancel(pthread_self());
	return hantab_describe_readers(text, sizeof text) > 0 ? HANTAB_OK : HANTAB_EUNKNOWN;
}

/* It reads each name from a file. */
START_TEST(describing_is_no_cancellation_point)
{
	struct background_call describer;
	struct named_reader reader;

	start_named(&reader, 1, "stalled", true);
	begin_stall();
	start_call(&describer, describe_with_a_cancellation_pending);
	assert_ok(finish_call(&describer));
	ck_assert(describer.was_cancelled);
	stop_named(&reader, 1);
}
END_TEST

Suite *stalled_readers_suite(void)
{
	return SUITE_OF("stalled_readers", only_threads_that_hold_up_the_wait_are_named,
			section_that_nobody_waits_for_is_not_named,
			hundreds_of_threads_are_all_named, any_name_stays_on_one_line_of_plain_text,
			text_is_cut_as_by_snprintf, describing_is_no_cancellation_point);
}
