/* Sections that are opened in a thread's exit hook, after liburcu has forgotten the thread. */
#include "../support/background.h"
#include "process.h"

enum {
	/* The collector has to look at the sections a few times. */
	MOST_HANDOVERS = 10
};

static pthread_key_t late_key;

struct late_reader {
	pthread_t thread;
	atomic_bool is_inside;
	atomic_bool may_leave;
};

static void read_at_thread_exit(void *arg)
{
	struct late_reader *reader = arg;

	hantab_read_lock();
	reader->is_inside = true;
	wait_until(reader->may_leave);
	hantab_read_unlock();
}

static void *exit_at_once(void *reader)
{
	hantab_read_lock();
	hantab_read_unlock();
	pthread_setspecific(late_key, reader);
	return NULL;
}

static void start_late_reader(struct late_reader *reader)
{
	*reader = (struct late_reader){ 0 };
	reader->thread = start_thread(exit_at_once, reader);
	wait_until(reader->is_inside);
}

static void stop_late_reader(struct late_reader *reader)
{
	reader->may_leave = true;
	join_thread(reader->thread);
}

static atomic_bool has_collected, may_end;

/* The thread stays, so that its sleeps can still be counted. */
static hantab_status collect_and_stay(void)
{
	hantab_status status = hantab_collect(table);

	has_collected = true;
	wait_until(may_end);
	return status;
}

static void wait_for_collector_to_look_again(pid_t collector)
{
	unsigned long sleeps = count_sleeps_of(collector);

	wait_until(count_sleeps_of(collector) >= sleeps + 2);
}

START_TEST(grace_period_waits_for_earlier_sections_but_not_for_a_stream_of_later_ones)
{
	struct background_call collector;
	struct late_reader readers[2];
	size_t handovers = 0;

	OPEN_TABLE(.destructor = count_destruction, .flags = HANTAB_NO_THREAD);
	assert_ok(hantab_remove(table, insert_value(0)));
	/* Younger than the keys of the library and of liburcu, so its hook runs after theirs. */
	ck_assert(!pthread_key_create(&late_key, read_at_thread_exit));
	start_late_reader(&readers[0]);
	start_blocked_call(&collector, collect_and_stay);
	wait_for_collector_to_look_again(collector.watched.thread);
	ck_assert_uint_eq(destructions, 0);

	for (; !has_collected; handovers++) {
		ck_assert_uint_lt(handovers, MOST_HANDOVERS);
		start_late_reader(&readers[(handovers + 1) % 2]);
		stop_late_reader(&readers[handovers % 2]);
		wait_for_collector_to_look_again(collector.watched.thread);
	}
	ck_assert_uint_eq(destructions, 1);
	stop_late_reader(&readers[handovers % 2]);
	may_end = true;
	assert_ok(finish_call(&collector));
}
END_TEST

Suite *exit_hooks_suite(void)
{
	return SUITE_OF("exit_hooks",
			grace_period_waits_for_earlier_sections_but_not_for_a_stream_of_later_ones);
}
