/*
 * For MemorySanitizer with the ordinary library. Every result goes to memory that was never
 * written, and every call runs on a stack that counts as such.
 */
#include <sanitizer/msan_interface.h>
#include <stdatomic.h>
#include <string.h>

#include <hantab.h>

#include "../common/require.h"

#define check_written(object) __msan_check_mem_is_initialized(&(object), sizeof(object))

/* Makes the call, which must give that result and write the whole output. */
#define check_call(call, expected, output)                \
	do {                                              \
		__msan_poison(&(output), sizeof(output)); \
		poison_stack();                           \
		require((call) == (expected));            \
		check_written(output);                    \
	} while (0)

#define check_text(call, text)                                           \
	do {                                                             \
		__msan_poison(text, sizeof(text));                       \
		poison_stack();                                          \
		require((call) >= 0);                                    \
		__msan_check_mem_is_initialized(text, strlen(text) + 1); \
	} while (0)

enum {
	BATCH = 3
};

static uintptr_t payload = 42;
static atomic_uint reports;

static __attribute__((noinline)) void poison_stack(void)
{
	char stack[16 * 1024];

	__msan_poison(stack, sizeof stack);
}

/* In either kind of table, a value points to a word. */
static void read_value(void *value, void *unused)
{
	check_written(value);
	check_written(unused);
	check_written(*(uintptr_t *)value);
}

static void destroy_value(void *value, hantab_handle handle, void *context)
{
	check_written(handle);
	read_value(value, context);
	poison_stack();
}

static void read_report(const char *message, void *context)
{
	(void)context;
	__msan_check_mem_is_initialized(message, strlen(message) + 1);
	reports++;
}

static hantab_handle insert(hantab *table, bool copies)
{
	hantab_handle handle;

	if (copies)
		check_call(hantab_insert_copy(table, &payload, sizeof payload, &handle), HANTAB_OK,
			   handle);
	else
		check_call(hantab_insert(table, &payload, &handle), HANTAB_OK, handle);
	return handle;
}

static void read_values(void *const *values, void *unused)
{
	check_written(values);
	for (size_t i = 0; i < BATCH; i++)
		read_value(values[i], unused);
}

static void check_chosen_handles(void)
{
	hantab_options options = { .value_size = sizeof payload,
				   .flags = HANTAB_CHOSEN_HANDLES,
				   .first_generation = 1,
				   .max_capacity = BATCH };
	hantab_handle handles[BATCH];
	hantab *table;
	hantab_ref ref;

	require_ok(hantab_create(&options, &table));
	check_call(hantab_prepare_at(table, HANTAB_NONE, &ref, 0), HANTAB_EUNKNOWN, ref);
	for (size_t i = 0; i < BATCH; i++) {
		handles[i] = UINT64_C(1) << 32 | i;
		check_call(hantab_prepare_at(table, handles[i], &ref, 0), HANTAB_OK, ref);
		require_ok(hantab_publish(&ref, NULL));
	}
	poison_stack();
	require_ok(hantab_modify_many(table, handles, BATCH, read_values, NULL));
	require_ok(hantab_destroy(table));
}

static void check_batches(hantab *table)
{
	uintptr_t *const given[BATCH] = { &payload, &payload, &payload };
	hantab_handle handles[BATCH];
	void *values[BATCH];

	check_call(hantab_insert_many(NULL, given, sizeof(void *), BATCH, handles), HANTAB_EINVAL,
		   handles);
	check_call(hantab_insert_many(table, given, sizeof(void *), BATCH, handles), HANTAB_OK,
		   handles);
	hantab_read_lock();
	check_call(hantab_get_many(table, handles, BATCH, values), BATCH, values);
	for (hantab_cursor cursor = { 0 }; hantab_next(table, &cursor);)
		read_value(cursor.value, NULL);
	hantab_read_unlock();
}

static void check_references(hantab *table, bool copies)
{
	hantab_handle handle = insert(table, copies);
	hantab_ref copy;
	hantab_ref ref;

	check_call(hantab_acquire(table, HANTAB_NONE, &ref) != HANTAB_OK, true, ref);
	check_call(hantab_acquire(table, handle, &ref), HANTAB_OK, ref);
	check_call(hantab_ref_copy(&ref, &copy), HANTAB_OK, copy);
	read_value(copy.value, NULL);
	hantab_release(&copy);
	hantab_release(&ref);
	check_call(hantab_prepare(table, &ref), HANTAB_OK, ref);
	if (copies)
		memcpy(ref.value, &payload, sizeof payload);
	require_ok(hantab_publish(&ref, copies ? NULL : &payload));
	check_written(ref);
	hantab_release(&ref);
}

static void check_values(hantab *table, bool copies)
{
	hantab_handle handle = insert(table, copies);
	hantab_key key;
	uintptr_t out;

	require_ok(hantab_modify(table, handle, read_value, NULL));
	check_call(hantab_copy_out(table, handle, &out, sizeof out), HANTAB_OK, out);
	check_call(hantab_take(table, handle, &out, sizeof out), HANTAB_OK, out);
	check_call(hantab_own(table, handle, &key), HANTAB_ESTALE, key);
	handle = insert(table, copies);
	check_call(hantab_detach(table, handle, &out, sizeof out), HANTAB_OK, out);
	handle = insert(table, copies);
	check_call(hantab_own(table, handle, &key), HANTAB_OK, key);
	check_call(hantab_key_take(&key, &out, sizeof out), HANTAB_OK, out);
}

static void check_texts(hantab *table, bool copies)
{
	hantab_handle handle = insert(table, copies);
	hantab_ref ref;
	char text[1024];
	char cut[8];

	require_ok(hantab_acquire(table, handle, &ref));
	check_text(hantab_describe(table, text, sizeof text), text);
	check_text(hantab_describe(table, cut, sizeof cut), cut);
	check_text(hantab_describe_references(table, text, sizeof text), text);
	check_text(hantab_describe_readers(text, sizeof text), text);
	hantab_release(&ref);
	require_ok(hantab_remove(table, handle));
	check_text(hantab_explain(table, handle, text, sizeof text), text);
	poison_stack();
	require(hantab_remove(table, handle) == HANTAB_ESTALE);
}

static void check_table(bool copies, uint32_t flags)
{
	hantab_options options = { .name = "outputs",
				   .value_size = copies ? sizeof payload : 0,
				   .destructor = destroy_value,
				   .report = read_report,
				   .flags = flags };
	hantab *table;

	/* NOLINTNEXTLINE(bugprone-sizeof-expression): the pointer is the output */
	check_call(hantab_create(&options, &table), HANTAB_OK, table);
	check_batches(table);
	check_references(table, copies);
	check_values(table, copies);
	check_texts(table, copies);
	poison_stack();
	require_ok(hantab_wait_all(table, UINT64_C(60000000000)));
	poison_stack();
	require_ok(hantab_shrink(table));
	poison_stack();
	require_ok(hantab_destroy(table));
}

int main(void)
{
	static const uint32_t flags[] = { 0, HANTAB_DEBUG, HANTAB_NO_THREAD, HANTAB_OWN_THREAD };

	for (size_t i = 0; i < sizeof flags / sizeof *flags; i++) {
		check_table(false, flags[i]);
		check_table(true, flags[i]);
	}
	check_chosen_handles();
	require(reports > 0);
	return 0;
}
