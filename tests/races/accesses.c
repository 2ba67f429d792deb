/*
 * What -fsanitize=thread makes the compiler call for each access, in place of that sanitizer's
 * runtime. Memory always holds a word's latest value; the older ones are in its struct word.
 */
#include <inttypes.h>
#include <string.h>

#include "explore.h"
#include "hooks.h"
#include "memory.h"
#include "states.h"
#include "system.h"
#include "trace.h"
#include "urcu.h"

struct step {
	void *address;
	size_t size;
	const void *site;
};

#define STEP(address) ((struct step){ (void *)(address), sizeof *(address), SITE })

static const char *const order_names[] = { "relaxed", "consume", "acquire", "release", "acq_rel" };

static bool acquires(int order)
{
	return (order != __ATOMIC_RELAXED && order != __ATOMIC_RELEASE) || STORES_STAY_IN_ORDER;
}

static bool releases(int order)
{
	return order >= __ATOMIC_RELEASE || STORES_STAY_IN_ORDER;
}

static uint64_t latest(struct step step)
{
	if (step.size == sizeof(uint64_t))
		return *(uint64_t *)step.address;
	if (step.size == sizeof(uint32_t))
		return *(uint32_t *)step.address;
	return step.size == sizeof(uint16_t) ? *(uint16_t *)step.address : *(uint8_t *)step.address;
}

static void set_latest(struct step step, uint64_t value)
{
	if (step.size == sizeof(uint64_t))
		*(uint64_t *)step.address = value;
	else if (step.size == sizeof(uint32_t))
		*(uint32_t *)step.address = (uint32_t)value;
	else if (step.size == sizeof(uint16_t))
		*(uint16_t *)step.address = (uint16_t)value;
	else
		*(uint8_t *)step.address = (uint8_t)value;
}

static bool was_racing;

void assertion_begin(void)
{
	was_racing = is_racing;
	is_racing = false;
}

void assertion_end(bool holds, const char *condition)
{
	is_racing = was_racing;
	if (!holds)
		fail("the assertion %s fails", condition);
}

/* Null if no other thread could tell. */
static struct word *begin(struct step step, enum access access, int order)
{
	if (order > __ATOMIC_ACQ_REL)
		fail("sequential consistency is not modelled");
	if (!memory_is_shared(step.address) && memory_is_on_own_stack(step.address))
		return NULL;
	memory_step(step.address, step.size, access, step.site);
	return is_racing ? memory_word(step.address, latest(step)) : NULL;
}

static uint64_t read_store(struct word *word, unsigned behind, int order)
{
	unsigned index = stores_load(word->stores, behind, acquires(order));

	trail_add(word->origins[index]);
	return word->values[index];
}

static void keep_store(struct word *word, unsigned index, uint64_t value)
{
	word->values[index] = value;
	word->origins[index] = word->latest_origin = trail_add(word->latest_origin);
}

static uint64_t load(struct step step, int order)
{
	struct word *word;
	unsigned behind;
	uint64_t value;

	if (urcu_hides(step.address))
		return latest(step);
	word = begin(step, ATOMIC_READ, order);
	if (!word)
		return latest(step);
	behind = explore_staleness(stores_unseen(word->stores));
	value = read_store(word, behind, order);
	trace(step.site, "load %s %p: %" PRIx64 "%s", order_names[order], step.address, value,
	      behind ? ", STALE" : "");
	return value;
}

static void store(struct step step, uint64_t value, int order)
{
	struct word *word;

	word = urcu_hides(step.address) ? NULL : begin(step, ATOMIC_WRITE, order);
	urcu_note_store(step.address, (unsigned long)value, step.site);
	set_latest(step, value);
	if (word)
		keep_store(word, stores_store(word->stores, releases(order)), value);
	if (!urcu_hides(step.address))
		trace(step.site, "store %s %p: %" PRIx64, order_names[order], step.address, value);
}

/* Returns the value before. */
static uint64_t finish_update(struct step step, struct word *word, uint64_t value, int order)
{
	uint64_t before = latest(step);

	set_latest(step, value);
	if (word)
		keep_store(word, stores_update(word->stores, acquires(order), releases(order)),
			   value);
	trace(step.site, "update %s %p: %" PRIx64 " to %" PRIx64, order_names[order], step.address,
	      before, latest(step));
	return before;
}

/* Returns what it found. It fails only if that is not as expected. */
static uint64_t compare_and_swap(struct step step, uint64_t expected, uint64_t value, int success,
				 int failure)
{
	struct word *word = begin(step, ATOMIC_WRITE, success);

	if (latest(step) == expected)
		return finish_update(step, word, value, success);
	if (word)
		read_store(word, 0, failure);
	trace(step.site, "failed update %p: %" PRIx64, step.address, latest(step));
	return latest(step);
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define UPDATE(bits, type, name, result)                                        \
	type __tsan_atomic##bits##_##name(type *address, type value, int order) \
	{                                                                       \
		struct word *word = begin(STEP(address), ATOMIC_WRITE, order);  \
                                                                                \
		return (type)finish_update(STEP(address), word, result, order); \
	}

#define COMPARE(bits, type, strength)                                                             \
	int __tsan_atomic##bits##_compare_exchange_##strength(                                    \
		type *address, type *seen, type value, int success, int failure)                  \
	{                                                                                         \
		type expected = *seen;                                                            \
                                                                                                  \
		*seen = (type)compare_and_swap(STEP(address), expected, value, success, failure); \
		return *seen == expected;                                                         \
	}

#define ATOMICS(bits, type)                                                                       \
	type __tsan_atomic##bits##_load(const type *address, int order)                           \
	{                                                                                         \
		return (type)load(STEP(address), order);                                          \
	}                                                                                         \
	void __tsan_atomic##bits##_store(type *address, type value, int order)                    \
	{                                                                                         \
		store(STEP(address), value, order);                                               \
	}                                                                                         \
	type __tsan_atomic##bits##_compare_exchange_val(type *address, type expected, type value, \
							int success, int failure)                 \
	{                                                                                         \
		return (type)compare_and_swap(STEP(address), expected, value, success, failure);  \
	}                                                                                         \
	COMPARE(bits, type, weak)                                                                 \
	COMPARE(bits, type, strong)                                                               \
	UPDATE(bits, type, exchange, value)                                                       \
	UPDATE(bits, type, fetch_add, *address + value)                                           \
	UPDATE(bits, type, fetch_sub, *address - value)                                           \
	UPDATE(bits, type, fetch_and, *address &value)                                            \
	UPDATE(bits, type, fetch_or, *address | value)
/* NOLINTEND(bugprone-macro-parentheses) */

#define PLAIN(name, size, access)                           \
	void __tsan_##name##size(const void *address)       \
	{                                                   \
		memory_access(address, size, access, SITE); \
	}

#define PLAINS(size)                            \
	PLAIN(read, size, PLAIN_READ)           \
	PLAIN(write, size, PLAIN_WRITE)         \
	PLAIN(unaligned_read, size, PLAIN_READ) \
	PLAIN(unaligned_write, size, PLAIN_WRITE)

ATOMICS(8, uint8_t)
ATOMICS(16, uint16_t)
ATOMICS(32, uint32_t)
ATOMICS(64, uint64_t)
PLAINS(1)
PLAINS(2)
PLAINS(4)
PLAINS(8)
PLAINS(16)

void __tsan_read_range(const void *address, size_t size)
{
	memory_access(address, size, PLAIN_READ, SITE);
}

void __tsan_write_range(const void *address, size_t size)
{
	memory_access(address, size, PLAIN_WRITE, SITE);
}

void *modelled_memmove(void *to, const void *from, size_t size)
{
	memory_access(from, size, PLAIN_READ, SITE);
	memory_access(to, size, PLAIN_WRITE, SITE);
	return memmove(to, from, size);
}

void *modelled_memcpy(void *to, const void *from, size_t size)
	__attribute__((alias("modelled_memmove")));

void *modelled_memset(void *to, int byte, size_t size)
{
	memory_access(to, size, PLAIN_WRITE, SITE);
	return memset(to, byte, size);
}

void __tsan_atomic_signal_fence(int order)
{
	(void)order;
	if (scenario_caches_slots || scenario_grace != BY_LIBURCU)
		system_light_fence();
}

void __tsan_func_entry(const void *caller)
{
	(void)caller;
}

void __tsan_func_exit(void)
{
}

void __tsan_init(void)
{
}
