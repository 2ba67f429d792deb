#include "explore.h"

#include <inttypes.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "endings.h"
#include "memory.h"
#include "run.h"
#include "states.h"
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
static bool starts_over, prunes, audits;

static struct {
	unsigned steps;
	unsigned stale_reads;
	uint32_t now;
	uint32_t *starts[MOST_THREADS];
	uint64_t calls_ended;		    /* a byte for each thread */
	uint64_t precedences[MOST_THREADS]; /* a hash of that, at each of a thread's starts */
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

static uint64_t hash_models(void)
{
	uint64_t hash = mix_bytes(0, &run, sizeof run);

	/* After a stale read, the history is judged without real time. */
	if (!explore_has_read_stale())
		hash = mix_bytes(hash, execution.precedences, sizeof execution.precedences);
	return threads_mix_state(system_mix_state(urcu_mix_state(hash)));
}

static void prune_if_repeated(void)
{
	if (!prunes || checker_is_retracing())
		return;
	if (states_visit(hash_models(), checker_preemptions_left(),
			 most_stale_reads - execution.stale_reads))
		return;
	checker_prune();
	threads_quit();
}

static void note_start(uint32_t *start)
{
	uint64_t *precedence = &execution.precedences[thread_self];

	*start = ++execution.now;
	*precedence = mix(*precedence, execution.calls_ended);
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
	trail_add(CAME_TO_STEP);
	if (threads_prepare_preemption()) {
		prune_if_repeated();
		threads_allow_preemption();
	}
	if (*start)
		note_start(*start);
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
	note_start(start);
	execution.starts[thread_self] = start;
}

uint32_t explore_note_end(void)
{
	execution.starts[thread_self] = NULL;
	execution.calls_ended += UINT64_C(1) << 8 * thread_self;
	return ++execution.now;
}

void explore_start_over_if_due(void)
{
	starts_over = memory_found_contention() && !search.replay;
	if (starts_over)
		checker_abandon();
}

void explore_note_ending(void)
{
	if (audits)
		endings_note();
}

static void execute(void)
{
	memset(&execution, 0, sizeof execution);
	is_racing = false;
	memory_reset();
	threads_reset();
	system_reset();
	urcu_reset();
	threads_run(current_program);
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
		states_forget();
		endings_forget();
		if (checker_search(&search))
			return (struct outcome){ .executions = search.executions,
						 .endings = endings_count() };
	} while (starts_over);
	return (struct outcome){ .failure = failure, .schedule = describe_schedule() };
}

static struct outcome deepen(void (*program)(void), struct bounds bounds)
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

struct outcome explore(void (*program)(void), struct bounds bounds)
{
	prunes = true;
	audits = false;
	return deepen(program, bounds);
}

struct outcome explore_audit(void (*program)(void), struct bounds bounds)
{
	struct outcome whole;
	struct outcome pruned;

	audits = true;
	prunes = false;
	whole = deepen(program, bounds);
	if (whole.failure)
		return whole;
	prunes = true;
	pruned = deepen(program, bounds);
	if (!pruned.failure && pruned.endings != whole.endings) {
		snprintf(failure, sizeof failure,
			 "pruning leaves %" PRIu64 " of %" PRIu64 " endings", pruned.endings,
			 whole.endings);
		pruned.failure = failure;
	}
	return pruned;
}

struct outcome explore_replay(void (*program)(void), const char *schedule)
{
	if (!parse_schedule(schedule))
		return (struct outcome){ .failure = "that is not a schedule" };
	current_program = program;
	prunes = audits = false;
	return search_until_settled();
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
