/*
 * The numbers that programs have compiled into them. None may change while the soname stays.
 * This needs no C library, so that scripts/abi can check it for any target.
 */
#include <hantab.h>
#include <hantab_inline.h>

/* i386 differs from other 32-bit targets in aligning uint64_t to 4 bytes. */
#define BY_TARGET(on_i386, on_32_bits, on_64_bits) \
	(sizeof(void *) == 8 ? (on_64_bits) : _Alignof(uint64_t) == 8 ? (on_32_bits) : (on_i386))

#define FROZEN(expression, value) _Static_assert((expression) == (value), #expression " is frozen")
#define FIELD(type, field, field_type, offset)                                                    \
	_Static_assert(                                                                           \
		offsetof(type, field) == (offset) &&                                              \
			__builtin_types_compatible_p(__typeof__(((type *)0)->field), field_type), \
		#type "." #field " is frozen")

/* NOLINTBEGIN(bugprone-branch-clone,misc-redundant-expression): targets often agree. */

/* ---- What the inline paths read ---- */

FIELD(struct hantab_inline_table, index_limit, size_t, 0);
FIELD(struct hantab_inline_table, pages, const uintptr_t *, BY_TARGET(4, 4, 8));
FIELD(struct hantab_inline_table, page_shift, uint32_t, BY_TARGET(8, 8, 16));
FIELD(struct hantab_inline_table, any_layout_limit, uint32_t, BY_TARGET(12, 12, 20));
FIELD(struct hantab_inline_table, index_mask, uint32_t, BY_TARGET(16, 16, 24));
FIELD(struct hantab_inline_table, index_bits, uint32_t, BY_TARGET(20, 20, 28));

FIELD(struct hantab_inline_slot, state, uint64_t, 0);
FIELD(struct hantab_inline_slot, value, void *, 8);
FROZEN(sizeof(struct hantab_inline_slot), 16);

FIELD(struct hantab_inline_thread, counter, unsigned long *, 0);
FIELD(struct hantab_inline_thread, reader, unsigned long *const *, BY_TARGET(4, 4, 8));
FIELD(struct hantab_inline_thread, period, const unsigned long *, BY_TARGET(8, 8, 16));
FROZEN(sizeof(struct hantab_inline_thread), BY_TARGET(20, 20, 40));
FROZEN(HANTAB_NESTING_MASK_, BY_TARGET(0xffff, 0xffff, 0xffffffff));

/* ---- Public structs ---- */

FROZEN(sizeof(hantab_handle), 8);
FROZEN(HANTAB_NONE, 0);

/* It may grow at the end, so its size is not frozen. */
FIELD(hantab_options, name, const char *, 0);
FIELD(hantab_options, value_size, size_t, BY_TARGET(4, 4, 8));
FIELD(hantab_options, value_align, size_t, BY_TARGET(8, 8, 16));
FIELD(hantab_options, initial_capacity, uint64_t, BY_TARGET(12, 16, 24));
FIELD(hantab_options, max_capacity, uint64_t, BY_TARGET(20, 24, 32));
FIELD(hantab_options, destructor, void (*)(void *, hantab_handle, void *), BY_TARGET(28, 32, 40));
FIELD(hantab_options, context, void *, BY_TARGET(32, 36, 48));
FIELD(hantab_options, flags, uint32_t, BY_TARGET(36, 40, 56));
FIELD(hantab_options, reuse, hantab_reuse, BY_TARGET(40, 44, 60));
FIELD(hantab_options, index_bits, uint32_t, BY_TARGET(44, 48, 64));
FIELD(hantab_options, generation_bits, uint32_t, BY_TARGET(48, 52, 68));
FIELD(hantab_options, tag_bits, uint32_t, BY_TARGET(52, 56, 72));
FIELD(hantab_options, tag, uint32_t, BY_TARGET(56, 60, 76));
FIELD(hantab_options, first_generation, uint64_t, BY_TARGET(60, 64, 80));
FIELD(hantab_options, memory, void *, BY_TARGET(68, 72, 88));
FIELD(hantab_options, memory_size, size_t, BY_TARGET(72, 76, 96));
FIELD(hantab_options, allocate, void *(*)(size_t, size_t, void *), BY_TARGET(76, 80, 104));
FIELD(hantab_options, deallocate, void (*)(void *, size_t, void *), BY_TARGET(80, 84, 112));
FIELD(hantab_options, report, void (*)(const char *, void *), BY_TARGET(84, 88, 120));
FIELD(hantab_options, backlog_limit, uint64_t, BY_TARGET(88, 96, 128));

FIELD(hantab_cursor, handle, hantab_handle, 0);
FIELD(hantab_cursor, value, void *, 8);
FIELD(hantab_cursor, position, uint64_t, BY_TARGET(12, 16, 16));
FROZEN(sizeof(hantab_cursor), BY_TARGET(20, 24, 24));

FIELD(hantab_scan, handle, hantab_handle, 0);
FIELD(hantab_scan, value, void *, 8);
FIELD(hantab_scan, slot_, const struct hantab_inline_slot *, BY_TARGET(12, 12, 16));
FIELD(hantab_scan, end_, const struct hantab_inline_slot *, BY_TARGET(16, 16, 24));
FIELD(hantab_scan, end_index_, uint32_t, BY_TARGET(20, 20, 32));
FIELD(hantab_scan, index_bits_, uint32_t, BY_TARGET(24, 24, 36));
FIELD(hantab_scan, limit_, uint32_t, BY_TARGET(28, 28, 40));
FROZEN(sizeof(hantab_scan), BY_TARGET(32, 32, 48));

FIELD(hantab_ref, value, void *, 0);
FIELD(hantab_ref, handle, hantab_handle, BY_TARGET(4, 8, 8));
FIELD(hantab_ref, table, hantab *, BY_TARGET(12, 16, 16));
FIELD(hantab_ref, reserved, uint64_t, BY_TARGET(16, 24, 24));
FROZEN(sizeof(hantab_ref), BY_TARGET(24, 32, 32));

FIELD(hantab_key, value, void *, 0);
FIELD(hantab_key, handle, hantab_handle, BY_TARGET(4, 8, 8));
FIELD(hantab_key, table, hantab *, BY_TARGET(12, 16, 16));
FIELD(hantab_key, reserved, uint64_t, BY_TARGET(16, 24, 24));
FROZEN(sizeof(hantab_key), BY_TARGET(24, 32, 32));

/* ---- Enums ---- */

FROZEN(sizeof(hantab_status), 4);
FROZEN(HANTAB_OK, 0);
FROZEN(HANTAB_ESTALE, 1);
FROZEN(HANTAB_EUNKNOWN, 2);
FROZEN(HANTAB_EPENDING, 3);
FROZEN(HANTAB_EFULL, 4);
FROZEN(HANTAB_EAGAIN, 5);
FROZEN(HANTAB_ENOMEM, 6);
FROZEN(HANTAB_EBUSY, 7);
FROZEN(HANTAB_EOWNED, 8);
FROZEN(HANTAB_EDEADLK, 9);
FROZEN(HANTAB_EINVAL, 10);
FROZEN(HANTAB_ETIMEDOUT, 11);
FROZEN(HANTAB_ECHANGED, 12);
FROZEN(HANTAB_ENOSYS, 13);

FROZEN(sizeof(hantab_reuse), 4);
FROZEN(HANTAB_REUSE_RETIRE, 0);
FROZEN(HANTAB_REUSE_WRAP, 1);
FROZEN(HANTAB_REUSE_NEVER, 2);

FROZEN(sizeof(hantab_statistic), 4);
FROZEN(HANTAB_STAT_CAPACITY, 0);
FROZEN(HANTAB_STAT_UNCOLLECTED, 1);
FROZEN(HANTAB_STAT_RETIRED, 2);
FROZEN(HANTAB_STAT_BYTES, 3);
FROZEN(HANTAB_STAT_REFERENCED, 4);

FROZEN(HANTAB_MANUAL_COLLECT, 1);
FROZEN(HANTAB_NO_THREAD, 2);
FROZEN(HANTAB_DEBUG, 4);
FROZEN(HANTAB_COLLECT_IN_INSERT, 8);
FROZEN(HANTAB_OWN_THREAD, 16);

FROZEN(HANTAB_FOREVER, UINT64_MAX);

/* ---- The memory that programs have set aside for heapless tables ---- */

FROZEN(HANTAB_MEMORY_SIZE(1, 0, 0), 2048 + 40);
FROZEN(HANTAB_MEMORY_SIZE(1000, 0, 0), 2048 + 1000 * 40);
FROZEN(HANTAB_MEMORY_SIZE(1000, 1, 0), 2048 + 1000 * 25);
FROZEN(HANTAB_MEMORY_SIZE(1000, 12, 0), 2048 + 1000 * 36);
FROZEN(HANTAB_MEMORY_SIZE(1000, 12, 16), 2048 + 1000 * 40);
FROZEN(HANTAB_MEMORY_SIZE(1000, 100, 256), 2432 + 1000 * 280);

/* NOLINTEND(bugprone-branch-clone,misc-redundant-expression) */
