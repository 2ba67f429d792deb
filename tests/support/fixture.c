#include "fixture.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "../../src/core/invariants.h"

enum {
	TIMEOUT_SECONDS = 120
};

hantab *table;
struct value values[VALUE_COUNT];
atomic_uint successes;

static const char *_Atomic first_unmet;

void check_status(hantab_status status, hantab_status expected, const char *call, const char *file,
		  int line)
{
	ck_assert_msg(status == expected, "%s:%d: %s gave \"%s\", not \"%s\"", file, line, call,
		      hantab_strerror(status), hantab_strerror(expected));
}

void note_expectation(bool met, const char *description)
{
	const char *none = NULL;

	if (!met)
		atomic_compare_exchange_strong(&first_unmet, &none, description);
}

void open_table(const hantab_options *options)
{
	assert_ok(hantab_create(options, &table));
}

void close_table(void)
{
	const char *broken = table ? hantab_broken_invariant(table) : NULL;

	ck_assert_msg(!broken, "broken invariant: %s", broken);
	assert_ok(hantab_destroy(table));
	table = NULL;
}

hantab_status destroy_checked(hantab *own)
{
	const char *broken = own ? hantab_broken_invariant(own) : NULL;

	note_expectation(!broken, broken);
	return hantab_destroy(own);
}

static void set_up(void)
{
	memset(values, 0, sizeof values);
	destructions = 0;
	successes = 0;
	unsetenv("HANTAB_DEBUG");
	first_unmet = NULL;
}

static void tear_down(void)
{
	close_table();

	const char *unmet = first_unmet;

	ck_assert_msg(!unmet, "expected in %s", unmet);
}

TCase *add_group(Suite *suite, const char *name)
{
	TCase *group = tcase_create(name);

	tcase_add_checked_fixture(group, set_up, tear_down);
	tcase_set_timeout(group, TIMEOUT_SECONDS);
	suite_add_tcase(suite, group);
	return group;
}

Suite *suite_of(const char *name, const TTest *const *tests)
{
	Suite *suite = suite_create(name);
	TCase *group = add_group(suite, name);

	for (; *tests; tests++)
		tcase_add_test(group, *tests);
	return suite;
}

void count_destruction(void *value, hantab_handle handle, void *context)
{
	struct value *counted = value;

	(void)handle;
	(void)context;
	expect(atomic_fetch_add(&counted->destructions, 1) == 0);
	destructions++;
}

unsigned destructions_after_collect(void)
{
	assert_ok(hantab_collect(table));
	return destructions;
}

hantab_handle insert_value(size_t index)
{
	assert_ok(hantab_insert(table, &values[index], &values[index].handle));
	return values[index].handle;
}

void insert_values(size_t count)
{
	for (size_t i = 0; i < count; i++)
		insert_value(i);
}

void assert_holds_values(size_t count)
{
	size_t intact = 0;

	for (size_t i = 0; i < count; i++)
		intact += look_up(values[i].handle) == &values[i] && !values[i].destructions;
	ck_assert_uint_eq(intact, count);
	ck_assert_uint_eq(hantab_count(table), count);
}

void *look_up(hantab_handle handle)
{
	hantab_read_lock();
	void *value = hantab_get(table, handle);
	hantab_read_unlock();
	return value;
}

uint64_t capacity(void)
{
	return hantab_stat(table, HANTAB_STAT_CAPACITY);
}

hantab_handle insert_number(uint64_t number)
{
	hantab_handle handle;

	assert_ok(hantab_insert_copy(table, &number, sizeof number, &handle));
	return handle;
}

uint64_t number_at(hantab_handle handle)
{
	uint64_t number;

	assert_ok(hantab_copy_out(table, handle, &number, sizeof number));
	return number;
}

void increment(void *number, void *arg)
{
	(void)arg;
	++*(uint64_t *)number;
}

bool is_filled(const void *bytes, size_t size, int filler)
{
	for (size_t i = 0; i < size; i++) {
		if (((const unsigned char *)bytes)[i] != filler)
			return false;
	}
	return true;
}

struct worker {
	pthread_t thread;
	pthread_barrier_t *start;
	void (*work)(unsigned thread);
	unsigned number;
};

static void *worker_main(void *arg)
{
	struct worker *worker = arg;

	pthread_barrier_wait(worker->start);
	worker->work(worker->number);
	return NULL;
}

void run_threads(unsigned count, void (*work)(unsigned thread))
{
	struct worker *workers = calloc(count, sizeof *workers);
	pthread_barrier_t start;

	ck_assert_ptr_nonnull(workers);
	pthread_barrier_init(&start, NULL, count);
	for (unsigned i = 0; i < count; i++) {
		workers[i] = (struct worker){ .start = &start, .work = work, .number = i };
		workers[i].thread = start_small_thread(worker_main, &workers[i]);
	}
	for (unsigned i = 0; i < count; i++)
		join_thread(workers[i].thread);
	pthread_barrier_destroy(&start);
	free(workers);
}

void wait_for(atomic_uint *counter, unsigned target)
{
	wait_until(*counter >= target);
}

void assert_child_exits_with(int expected, void (*run)(void))
{
	int status = status_of_child(run);

	ck_assert_msg(WIFEXITED(status), "the child died of signal %d", WTERMSIG(status));
	ck_assert_int_eq(WEXITSTATUS(status), expected);
}
