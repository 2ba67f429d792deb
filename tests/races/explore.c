#include "explore.h"

#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "memory.h"
#include "system.h"
#include "threads.h"
#include "urcu.h"

#define MOST_STEPS 4096
#define STEPS_PER_DIGIT 4

static const char digits[] = "0123456789abcdef";

bool is_racing;

static void execute(void);

static struct search search = { .execute = execute };
static void (*current_program)(void);
static unsigned most_stale_reads;
static bool was_contended[MOST_STEPS]; /* given, in a replay */
static char failure[2048];
static bool starts_over;

static struct {
	unsigned steps;
	unsigned stale_reads;
	uint32_t now;
	uint32_t *starts[MOST_THREADS];
} execution;

void fail(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	/* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it is, on the line above */
	vsnprintf(failure, sizeof failure, format, arguments);
	va_end(arguments);
	checker_abandon();
}

void explore_step(bool is_contended)
{
	uint32_t **start = &execution.starts[thread_self];

	if (!is_racing)
		return;
	if (execution.steps == MOST_STEPS)
		fail("livelock: %d steps", MOST_STEPS);
	if (!search.replay)
		was_contended[execution.steps] = is_contended;
	if (!was_contended[execution.steps++])
		return;
	threads_allow_preemption();
	if (*start)
		**start = ++execution.now;
	*start = NULL;
}

unsigned explore_staleness(unsigned unseen)
{
	unsigned behind;

	if (unseen == 0 || execution.stale_reads == most_stale_reads)
		return 0;
	behind = checker_choose(unseen + 1);
	execution.stale_reads += behind > 0;
	return behind;
}

bool explore_has_read_stale(void)
{
	return execution.stale_reads > 0;
}

void explore_note_start(uint32_t *start)
{
	*start = ++execution.now;
	execution.starts[thread_self] = start;
}

uint32_t explore_note_end(void)
{
	execution.starts[thread_self] = NULL;
	return ++execution.now;
}

void explore_start_over_if_due(void)
{
	starts_over = memory_found_contention() && !search.replay;
	if (starts_over)
		checker_abandon();
}

static void execute(void)
{
	memset(&execution, 0, sizeof execution);
	is_racing = false;
	memory_reset();
	threads_reset();
	system_reset();
	urcu_reset();
	current_program();
	threads_finish();
	explore_start_over_if_due();
}

/* PREEMPTIONS.STALE-READS.STEPS.CHOICES, with a bit for each step that was contended. */
static const char *describe_schedule(void)
{
	static char text[32 + MOST_STEPS / STEPS_PER_DIGIT + sizeof search.choices];
	char *end = text + sprintf(text, "%u.%u.0", search.preemptions, most_stale_reads);

	for (unsigned step = 0; step < execution.steps; step += STEPS_PER_DIGIT) {
		unsigned digit = 0;

		for (unsigned bit = 0; bit < STEPS_PER_DIGIT && step + bit < execution.steps; bit++)
			digit |= (unsigned)was_contended[step + bit] << bit;
		*end++ = digits[digit];
	}
	sprintf(end, ".%s", search.choices);
	return text;
}

static bool parse_schedule(const char *text)
{
	size_t length;
	int used = 0;

	/* NOLINTNEXTLINE(cert-err34-c): two digits cannot overflow */
	sscanf(text, "%2u.%2u.0%n", &search.preemptions, &most_stale_reads, &used);
	text += used;
	length = strspn(text, digits);
	if (!used || length > MOST_STEPS / STEPS_PER_DIGIT || text[length] != '.')
		return false;
	memset(was_contended, 0, sizeof was_contended);
	for (size_t step = 0; step < length * STEPS_PER_DIGIT; step++) {
		ptrdiff_t digit = strchr(digits, text[step / STEPS_PER_DIGIT]) - digits;

		was_contended[step] = digit >> step % STEPS_PER_DIGIT & 1;
	}
	search.replay = text + length + 1;
	return search.replay[strspn(search.replay, "0123456789")] == '\0';
}

static struct outcome search_until_settled(void)
{
	do {
		starts_over = false;
		strcpy(failure, "deadlock"); /* NOLINT(*insecureAPI.strcpy): it fits */
		memory_adopt_contention();
		if (checker_search(&search))
			return (struct outcome){ .executions = search.executions };
	} while (starts_over);
	return (struct outcome){ search.executions, failure, describe_schedule() };
}

struct outcome explore(void (*program)(void), struct bounds bounds)
{
	struct outcome outcome = { 0 };

	current_program = program;
	most_stale_reads = bounds.stale_reads;
	search.replay = NULL;
	memory_forget_contention();
	/* The cheap passes find most contention, and the simplest schedule that fails. */
	for (unsigned bound = 0; bound <= bounds.preemptions && !outcome.failure; bound++) {
		search.preemptions = bound;
		outcome = search_until_settled();
	}
	return outcome;
}

struct outcome explore_replay(void (*program)(void), const char *schedule)
{
	struct outcome outcome = { .failure = "that is not a schedule" };

	if (!parse_schedule(schedule))
		return outcome;
	current_program = program;
	outcome = search_until_settled();
	return outcome;
}

static void on_crash(int number)
{
	/* NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): a fault is synchronous */
	fail("crash: signal %d", number);
}

void explore_init(void)
{
	struct sigaction action = { .sa_handler = on_crash, .sa_flags = SA_NODEFER };

	sigaction(SIGSEGV, &action, NULL);
	sigaction(SIGBUS, &action, NULL);
	sigaction(SIGFPE, &action, NULL);
	memory_init();
	threads_init();
}
