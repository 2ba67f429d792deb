/*
 * Typed tables: the compiler catches the wrong kind of table, handle or value. Include <hantab.h>.
 *
 *	HANTAB_TYPED(texture, struct texture);     a pointer table of struct texture *
 *	HANTAB_TYPED_VALUES(point, struct point);  a value table of struct point
 *
 * Each stands at file or namespace scope, and declares these types:
 *
 *	name_table, name_handle          passed by value; the member raw is the untyped one
 *	name_ref, name_key, name_cursor  as hantab_ref and so on, with typed members
 *	name_scan                        likewise
 *
 * hantab_get becomes name_get, and so on for every call on a table, reference or key, and for the
 * ranges of walks, with the same behaviour and no size argument. The differences:
 *
 *	name_create     EINVAL if value_size or value_align contradicts the type; fills in zero ones
 *	name_insert     in a value table, the same as name_insert_copy
 *	name_insert_at  in a pointer table, takes the pointer itself, as name_insert does
 *	name_publish    in a value table, takes no pointer
 *	name_replace    and name_replace_if: in a pointer table only
 *
 * A pointer table's type may be incomplete or const. A value table's is copied as bytes.
 *
 * The wrong table or handle is always an error, as is every wrong type in C++. For a pointer to the
 * wrong type some C compilers only warn: -Werror=incompatible-pointer-types -Werror=int-conversion
 * makes them refuse it. C converts void * to any pointer, and at most warns when only the
 * signedness differs.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef HANTAB_H
#include "hantab.h"
#endif

#ifndef HANTAB_TYPED_H
#define HANTAB_TYPED_H

/* Each ends with a declaration that lacks only the caller's semicolon. */
#define HANTAB_TYPED(name, type)                            \
	HANTAB_TYPED_TYPES_(name, type)                     \
	HANTAB_TYPED_COMMON_(name, name##_type_ *)          \
	HANTAB_TYPED_POINTER_CALLS_(name)                   \
	HANTAB_TYPED_INSERT_AT_(name, name##_type_, &value) \
	struct name##_table

#define HANTAB_TYPED_VALUES(name, type)                          \
	HANTAB_TYPED_TYPES_(name, type)                          \
	HANTAB_TYPED_COMMON_(name, name##_type_)                 \
	HANTAB_TYPED_VALUE_CALLS_(name)                          \
	HANTAB_TYPED_INSERT_AT_(name, const name##_type_, value) \
	struct name##_table

/* ---- Nothing below is for direct use ---- */

/* NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression): the arguments are types. */

/* Always inline, so that HANTAB_DEBUG records the caller's call site and not a wrapper's. */
#ifdef __GNUC__
#define HANTAB_WRAPPER_ static inline __attribute__((always_inline, unused))
#define HANTAB_CALLBACK_ static inline __attribute__((unused))
#define HANTAB_EXTENSION_ __extension__
#else
#define HANTAB_WRAPPER_ static inline
#define HANTAB_CALLBACK_ static inline
#define HANTAB_EXTENSION_
#endif

#ifdef __cplusplus
#define HANTAB_ZERO_ \
	{            \
	}
#define HANTAB_ALIGNOF_(type) alignof(type)
#define HANTAB_FROM_VOID_(type, pointer) static_cast<type *>(pointer)
#define HANTAB_TO_VOID_(pointer) const_cast<void *>(static_cast<const void *>(pointer))
#define HANTAB_REQUIRE_BYTES_(type) \
	static_assert(__is_trivially_copyable(type), "a value table copies its values as bytes");
#else
#define HANTAB_ZERO_ \
	{            \
		0    \
	}
#define HANTAB_ALIGNOF_(type) (HANTAB_EXTENSION_ _Alignof(type))
#define HANTAB_FROM_VOID_(type, pointer) ((type *)(pointer))
#define HANTAB_TO_VOID_(pointer) ((void *)(uintptr_t)(pointer))
#define HANTAB_REQUIRE_BYTES_(type)
#endif

/* A null argument stays null, for the library to refuse. */
#define HANTAB_RAW_(typed) ((typed) ? &(typed)->raw : HANTAB_NULL_)
#define HANTAB_IF_GIVEN_(typed, raw) ((typed) ? &(raw) : HANTAB_NULL_)

#define HANTAB_TYPED_TYPES_(name, type) \
	typedef type name##_type_;      \
	typedef struct name##_table {   \
		hantab *raw;            \
	} name##_table;                 \
	typedef struct name##_handle {  \
		hantab_handle raw;      \
	} name##_handle;                \
	typedef struct name##_cursor {  \
		name##_handle handle;   \
		name##_type_ *value;    \
		uint64_t position;      \
	} name##_cursor;                \
	HANTAB_TYPED_HOLD_(name, ref)   \
	HANTAB_TYPED_HOLD_(name, key)

/*
 * A reference or a key. It is converted member by member, because the library may not reach one
 * struct through a pointer to another. A call that uses one up zeroes it first and puts back what
 * is left on failure, because it may live inside the very value that it keeps.
 */
#define HANTAB_TYPED_HOLD_(name, kind)                                                            \
	typedef struct name##_##kind {                                                            \
		name##_type_ *value;                                                              \
		name##_handle handle;                                                             \
		name##_table table;                                                               \
		uint64_t reserved;                                                                \
	} name##_##kind;                                                                          \
	HANTAB_WRAPPER_ hantab_##kind name##_load_##kind##_(const name##_##kind *typed)           \
	{                                                                                         \
		hantab_##kind raw = HANTAB_ZERO_;                                                 \
		if (typed) {                                                                      \
			raw.value = HANTAB_TO_VOID_(typed->value);                                \
			raw.handle = typed->handle.raw;                                           \
			raw.table = typed->table.raw;                                             \
			raw.reserved = typed->reserved;                                           \
		}                                                                                 \
		return raw;                                                                       \
	}                                                                                         \
	HANTAB_WRAPPER_ hantab_status name##_store_##kind##_(                                     \
		hantab_status status, const hantab_##kind *raw, name##_##kind *typed)             \
	{                                                                                         \
		if (typed) {                                                                      \
			typed->value = HANTAB_FROM_VOID_(name##_type_, raw->value);               \
			typed->handle.raw = raw->handle;                                          \
			typed->table.raw = raw->table;                                            \
			typed->reserved = raw->reserved;                                          \
		}                                                                                 \
		return status;                                                                    \
	}                                                                                         \
	HANTAB_WRAPPER_ hantab_##kind name##_move_##kind##_(name##_##kind *typed)                 \
	{                                                                                         \
		hantab_##kind raw = name##_load_##kind##_(typed);                                 \
		hantab_##kind none = HANTAB_ZERO_;                                                \
		name##_store_##kind##_(HANTAB_OK, &none, typed);                                  \
		return raw;                                                                       \
	}                                                                                         \
	HANTAB_WRAPPER_ hantab_status name##_restore_##kind##_(                                   \
		hantab_status status, const hantab_##kind *raw, name##_##kind *typed)             \
	{                                                                                         \
		return status == HANTAB_OK ? status : name##_store_##kind##_(status, raw, typed); \
	}

/* stored is what a slot holds: the pointer, or the value. */
#define HANTAB_TYPED_COMMON_(name, stored)  \
	typedef stored name##_stored_;      \
	HANTAB_TYPED_TABLE_CALLS_(name)     \
	HANTAB_TYPED_ENTRY_CALLS_(name)     \
	HANTAB_TYPED_LOOKUPS_(name)         \
	HANTAB_TYPED_REFERENCE_CALLS_(name) \
	HANTAB_TYPED_MODIFY_CALLS_(name)    \
	HANTAB_TYPED_KEY_CALLS_(name)       \
	HANTAB_TYPED_WAIT_CALLS_(name)      \
	HANTAB_TYPED_SCAN_(name)            \
	HANTAB_TYPED_CHOSEN_CALLS_(name)    \
	HANTAB_TYPED_MODIFY_MANY_(name)

#define HANTAB_TYPED_TABLE_CALLS_(name)                                                     \
	HANTAB_WRAPPER_ hantab_status name##_refuse_(name##_table *table)                   \
	{                                                                                   \
		if (table)                                                                  \
			table->raw = HANTAB_NULL_;                                          \
		return HANTAB_EINVAL;                                                       \
	}                                                                                   \
	HANTAB_WRAPPER_ hantab_status name##_destroy(name##_table table)                    \
	{                                                                                   \
		return hantab_destroy(table.raw);                                           \
	}                                                                                   \
	HANTAB_WRAPPER_ hantab_status name##_close(name##_table table)                      \
	{                                                                                   \
		return hantab_close(table.raw);                                             \
	}                                                                                   \
	HANTAB_WRAPPER_ hantab_status name##_collect(name##_table table)                    \
	{                                                                                   \
		return hantab_collect(table.raw);                                           \
	}                                                                                   \
	HANTAB_WRAPPER_ hantab_status name##_shrink(name##_table table)                     \
	{                                                                                   \
		return hantab_shrink(table.raw);                                            \
	}                                                                                   \
	HANTAB_WRAPPER_ size_t name##_poll(name##_table table, size_t limit)                \
	{                                                                                   \
		return hantab_poll(table.raw, limit);                                       \
	}                                                                                   \
	HANTAB_WRAPPER_ hantab_status name##_reserve(name##_table table, uint64_t capacity) \
	{                                                                                   \
		return hantab_reserve(table.raw, capacity);                                 \
	}                                                                                   \
	HANTAB_WRAPPER_ uint64_t name##_clear(name##_table table)                           \
	{                                                                                   \
		return hantab_clear(table.raw);                                             \
	}                                                                                   \
	HANTAB_WRAPPER_ uint64_t name##_count(name##_table table)                           \
	{                                                                                   \
		return hantab_count(table.raw);                                             \
	}                                                                                   \
	HANTAB_WRAPPER_ uint64_t name##_stat(name##_table table, hantab_statistic which)    \
	{                                                                                   \
		return hantab_stat(table.raw, which);                                       \
	}                                                                                   \
	HANTAB_WRAPPER_ int name##_describe(name##_table table, char *buffer, size_t size)  \
	{                                                                                   \
		return hantab_describe(table.raw, buffer, size);                            \
	}

#define HANTAB_TYPED_ENTRY_CALLS_(name)                                                        \
	HANTAB_WRAPPER_ hantab_status name##_insert_many(name##_table table,                   \
							 const name##_stored_ *values,         \
							 size_t count, name##_handle *handles) \
	{                                                                                      \
		void *raw = handles; /* each struct is its one member */                       \
		return hantab_insert_many(table.raw, values, sizeof *values, count,            \
					  HANTAB_FROM_VOID_(hantab_handle, raw));              \
	}                                                                                      \
	HANTAB_WRAPPER_ hantab_status name##_remove(name##_table table, name##_handle handle)  \
	{                                                                                      \
		return hantab_remove(table.raw, handle.raw);                                   \
	}                                                                                      \
	HANTAB_TYPED_OUT_CALL_(name, take)                                                     \
	HANTAB_TYPED_OUT_CALL_(name, detach)                                                   \
	HANTAB_TYPED_OUT_CALL_(name, copy_out)

#define HANTAB_TYPED_OUT_CALL_(name, call)                                                    \
	HANTAB_WRAPPER_ hantab_status name##_##call(name##_table table, name##_handle handle, \
						    name##_stored_ *out)                      \
	{                                                                                     \
		return hantab_##call(table.raw, handle.raw, out, sizeof *out);                \
	}

/* get_many goes through a buffer, because the library may not store a void * into a type *. */
#define HANTAB_TYPED_LOOKUPS_(name)                                                                \
	HANTAB_WRAPPER_ name##_type_ *name##_get(name##_table table, name##_handle handle)         \
	{                                                                                          \
		return HANTAB_FROM_VOID_(name##_type_, hantab_get(table.raw, handle.raw));         \
	}                                                                                          \
	HANTAB_WRAPPER_ size_t name##_get_many(name##_table table, const name##_handle *handles,   \
					       size_t count, name##_type_ **values)                \
	{                                                                                          \
		void *found[64];                                                                   \
		const size_t room = sizeof found / sizeof *found;                                  \
		size_t live = 0;                                                                   \
		while (handles && values && count > 0) {                                           \
			const void *raw = handles;                                                 \
			size_t batch = count < room ? count : room;                                \
			live += hantab_get_many(table.raw,                                         \
						HANTAB_FROM_VOID_(const hantab_handle, raw),       \
						batch, found);                                     \
			for (size_t i = 0; i < batch; i++)                                         \
				values[i] = HANTAB_FROM_VOID_(name##_type_, found[i]);             \
			handles += batch;                                                          \
			values += batch;                                                           \
			count -= batch;                                                            \
		}                                                                                  \
		return live;                                                                       \
	}                                                                                          \
	HANTAB_WRAPPER_ name##_cursor name##_cursor_range(uint64_t first, uint64_t end)            \
	{                                                                                          \
		name##_cursor cursor = HANTAB_ZERO_;                                               \
		cursor.position = hantab_cursor_range(first, end).position;                        \
		return cursor;                                                                     \
	}                                                                                          \
	HANTAB_WRAPPER_ bool name##_next(name##_table table, name##_cursor *cursor)                \
	{                                                                                          \
		hantab_cursor raw;                                                                 \
		bool found;                                                                        \
		if (!cursor)                                                                       \
			return false;                                                              \
		raw.handle = cursor->handle.raw;                                                   \
		raw.value = HANTAB_TO_VOID_(cursor->value);                                        \
		raw.position = cursor->position;                                                   \
		found = hantab_next(table.raw, &raw);                                              \
		cursor->handle.raw = raw.handle;                                                   \
		cursor->value = HANTAB_FROM_VOID_(name##_type_, raw.value);                        \
		cursor->position = raw.position;                                                   \
		return found;                                                                      \
	}                                                                                          \
	HANTAB_WRAPPER_ bool name##_contains(name##_table table, name##_handle handle)             \
	{                                                                                          \
		return hantab_contains(table.raw, handle.raw);                                     \
	}                                                                                          \
	HANTAB_WRAPPER_ hantab_status name##_status_of(name##_table table, name##_handle handle)   \
	{                                                                                          \
		return hantab_status_of(table.raw, handle.raw);                                    \
	}                                                                                          \
	HANTAB_WRAPPER_ name##_handle name##_at(name##_table table, uint64_t index)                \
	{                                                                                          \
		name##_handle handle = { hantab_at(table.raw, index) };                            \
		return handle;                                                                     \
	}                                                                                          \
	HANTAB_WRAPPER_ uint32_t name##_index(name##_table table, name##_handle handle)            \
	{                                                                                          \
		return hantab_index(table.raw, handle.raw);                                        \
	}                                                                                          \
	HANTAB_WRAPPER_ int name##_explain(name##_table table, name##_handle handle, char *buffer, \
					   size_t size)                                            \
	{                                                                                          \
		return hantab_explain(table.raw, handle.raw, buffer, size);                        \
	}

#define HANTAB_TYPED_REFERENCE_CALLS_(name)                                                      \
	HANTAB_WRAPPER_ hantab_status name##_acquire(name##_table table, name##_handle handle,   \
						     name##_ref *ref)                            \
	{                                                                                        \
		hantab_ref raw = HANTAB_ZERO_;                                                   \
		return name##_store_ref_(                                                        \
			hantab_acquire(table.raw, handle.raw, HANTAB_IF_GIVEN_(ref, raw)), &raw, \
			ref);                                                                    \
	}                                                                                        \
	HANTAB_WRAPPER_ hantab_status name##_ref_copy(const name##_ref *ref, name##_ref *copy)   \
	{                                                                                        \
		hantab_ref from = name##_load_ref_(ref);                                         \
		hantab_ref raw = HANTAB_ZERO_;                                                   \
		if (!copy || copy == ref)                                                        \
			return HANTAB_EINVAL;                                                    \
		return name##_store_ref_(hantab_ref_copy(&from, &raw), &raw, copy);              \
	}                                                                                        \
	HANTAB_WRAPPER_ void name##_release(name##_ref *ref)                                     \
	{                                                                                        \
		hantab_ref raw = name##_move_ref_(ref);                                          \
		hantab_release(&raw);                                                            \
	}                                                                                        \
	HANTAB_WRAPPER_ hantab_status name##_share(const name##_ref *ref)                        \
	{                                                                                        \
		hantab_ref raw = name##_load_ref_(ref);                                          \
		return hantab_share(&raw);                                                       \
	}                                                                                        \
	HANTAB_WRAPPER_ hantab_status name##_prepare(name##_table table, name##_ref *ref)        \
	{                                                                                        \
		hantab_ref raw = HANTAB_ZERO_;                                                   \
		return name##_store_ref_(hantab_prepare(table.raw, HANTAB_IF_GIVEN_(ref, raw)),  \
					 &raw, ref);                                             \
	}

/* The library calls name_apply_, because it may not call a function through another's type. */
#define HANTAB_TYPED_MODIFY_CALLS_(name)                                                           \
	struct name##_change_ {                                                                    \
		void (*change)(name##_type_ * value, void *arg);                                   \
		void *arg;                                                                         \
	};                                                                                         \
	HANTAB_CALLBACK_ void name##_apply_(void *value, void *arg)                                \
	{                                                                                          \
		struct name##_change_ *call = HANTAB_FROM_VOID_(struct name##_change_, arg);       \
		call->change(HANTAB_FROM_VOID_(name##_type_, value), call->arg);                   \
	}                                                                                          \
	HANTAB_WRAPPER_ hantab_status name##_modify(                                               \
		name##_table table, name##_handle handle,                                          \
		void (*change)(name##_type_ * value, void *arg), void *arg)                        \
	{                                                                                          \
		struct name##_change_ call = { change, arg };                                      \
		return hantab_modify(table.raw, handle.raw,                                        \
				     HANTAB_IF_GIVEN_(change, name##_apply_), &call);              \
	}                                                                                          \
	HANTAB_WRAPPER_ hantab_status name##_key_modify(                                           \
		const name##_key *key, void (*change)(name##_type_ * value, void *arg), void *arg) \
	{                                                                                          \
		struct name##_change_ call = { change, arg };                                      \
		hantab_key raw = name##_load_key_(key);                                            \
		return hantab_key_modify(&raw, HANTAB_IF_GIVEN_(change, name##_apply_), &call);    \
	}

#define HANTAB_TYPED_KEY_CALLS_(name)                                                              \
	HANTAB_WRAPPER_ hantab_status name##_own(name##_table table, name##_handle handle,         \
						 name##_key *key)                                  \
	{                                                                                          \
		hantab_key raw = HANTAB_ZERO_;                                                     \
		return name##_store_key_(                                                          \
			hantab_own(table.raw, handle.raw, HANTAB_IF_GIVEN_(key, raw)), &raw, key); \
	}                                                                                          \
	HANTAB_WRAPPER_ hantab_status name##_key_remove(name##_key *key)                           \
	{                                                                                          \
		hantab_key raw = name##_move_key_(key);                                            \
		return name##_restore_key_(hantab_key_remove(&raw), &raw, key);                    \
	}                                                                                          \
	HANTAB_WRAPPER_ hantab_status name##_key_take(name##_key *key, name##_stored_ *out)        \
	{                                                                                          \
		hantab_key raw = name##_move_key_(key);                                            \
		return name##_restore_key_(hantab_key_take(&raw, out, sizeof *out), &raw, key);    \
	}

#define HANTAB_TYPED_POINTER_CALLS_(name)                                                         \
	HANTAB_WRAPPER_ hantab_status name##_create(const hantab_options *options,                \
						    name##_table *table)                          \
	{                                                                                         \
		if (options && options->value_size)                                               \
			return name##_refuse_(table);                                             \
		return hantab_create(options, HANTAB_RAW_(table));                                \
	}                                                                                         \
	HANTAB_WRAPPER_ hantab_status name##_insert(name##_table table, name##_type_ *pointer,    \
						    name##_handle *handle)                        \
	{                                                                                         \
		return hantab_insert(table.raw, HANTAB_TO_VOID_(pointer), HANTAB_RAW_(handle));   \
	}                                                                                         \
	HANTAB_WRAPPER_ hantab_status name##_replace(name##_table table, name##_handle handle,    \
						     name##_type_ *pointer)                       \
	{                                                                                         \
		return hantab_replace(table.raw, handle.raw, HANTAB_TO_VOID_(pointer));           \
	}                                                                                         \
	HANTAB_WRAPPER_ hantab_status name##_replace_if(name##_table table, name##_handle handle, \
							name##_type_ *expected,                   \
							name##_type_ *pointer)                    \
	{                                                                                         \
		return hantab_replace_if(table.raw, handle.raw, HANTAB_TO_VOID_(expected),        \
					 HANTAB_TO_VOID_(pointer));                               \
	}                                                                                         \
	HANTAB_WRAPPER_ hantab_status name##_publish(name##_ref *ref, name##_type_ *pointer)      \
	{                                                                                         \
		hantab_ref raw = name##_move_ref_(ref);                                           \
		return name##_restore_ref_(hantab_publish(&raw, HANTAB_TO_VOID_(pointer)), &raw,  \
					   ref);                                                  \
	}

#define HANTAB_TYPED_VALUE_CALLS_(name)                                                            \
	HANTAB_REQUIRE_BYTES_(name##_type_)                                                        \
	HANTAB_WRAPPER_ hantab_status name##_create(const hantab_options *options,                 \
						    name##_table *table)                           \
	{                                                                                          \
		const size_t align = HANTAB_ALIGNOF_(name##_type_);                                \
		hantab_options filled = HANTAB_ZERO_;                                              \
		if (options)                                                                       \
			filled = *options;                                                         \
		if (!filled.value_size)                                                            \
			filled.value_size = sizeof(name##_type_);                                  \
		if (!filled.value_align)                                                           \
			filled.value_align = align;                                                \
		if (filled.value_size != sizeof(name##_type_) || filled.value_align < align)       \
			return name##_refuse_(table);                                              \
		return hantab_create(&filled, HANTAB_RAW_(table));                                 \
	}                                                                                          \
	HANTAB_WRAPPER_ hantab_status name##_insert_copy(                                          \
		name##_table table, const name##_type_ *value, name##_handle *handle)              \
	{                                                                                          \
		return hantab_insert_copy(table.raw, value, sizeof *value, HANTAB_RAW_(handle));   \
	}                                                                                          \
	HANTAB_WRAPPER_ hantab_status name##_insert(name##_table table, const name##_type_ *value, \
						    name##_handle *handle)                         \
	{                                                                                          \
		return name##_insert_copy(table, value, handle);                                   \
	}                                                                                          \
	HANTAB_WRAPPER_ hantab_status name##_publish(name##_ref *ref)                              \
	{                                                                                          \
		hantab_ref raw = name##_move_ref_(ref);                                            \
		return name##_restore_ref_(hantab_publish(&raw, HANTAB_NULL_), &raw, ref);         \
	}

#define HANTAB_TYPED_WAIT_CALLS_(name)                                                         \
	HANTAB_WRAPPER_ hantab_status name##_wait(name##_table table, name##_handle handle,    \
						  uint64_t timeout_ns)                         \
	{                                                                                      \
		return hantab_wait(table.raw, handle.raw, timeout_ns);                         \
	}                                                                                      \
	HANTAB_WRAPPER_ hantab_status name##_wait_all(name##_table table, uint64_t timeout_ns) \
	{                                                                                      \
		return hantab_wait_all(table.raw, timeout_ns);                                 \
	}                                                                                      \
	HANTAB_WRAPPER_ int name##_describe_references(name##_table table, char *buffer,       \
						       size_t size)                            \
	{                                                                                      \
		return hantab_describe_references(table.raw, buffer, size);                    \
	}

#define HANTAB_TYPED_SCAN_(name)                                                     \
	typedef struct name##_scan {                                                 \
		name##_handle handle;                                                \
		name##_type_ *value;                                                 \
		hantab_scan raw_;                                                    \
	} name##_scan;                                                               \
	HANTAB_WRAPPER_ name##_scan name##_scan_range(uint64_t first, uint64_t end)  \
	{                                                                            \
		name##_scan scan = HANTAB_ZERO_;                                     \
		scan.raw_ = hantab_scan_range(first, end);                           \
		return scan;                                                         \
	}                                                                            \
	HANTAB_WRAPPER_ bool name##_scan_next(name##_table table, name##_scan *scan) \
	{                                                                            \
		bool found;                                                          \
                                                                                     \
		if (!scan)                                                           \
			return false;                                                \
		found = hantab_scan_next(table.raw, &scan->raw_);                    \
		scan->handle.raw = scan->raw_.handle;                                \
		scan->value = HANTAB_FROM_VOID_(name##_type_, scan->raw_.value);     \
		return found;                                                        \
	}

#define HANTAB_TYPED_INSERT_AT_(name, type, bytes)                                               \
	HANTAB_WRAPPER_ hantab_status name##_insert_at(name##_table table, name##_handle handle, \
						       type *value, uint64_t timeout_ns)         \
	{                                                                                        \
		return hantab_insert_at(table.raw, handle.raw, bytes, sizeof(name##_stored_),    \
					timeout_ns);                                             \
	}

#define HANTAB_TYPED_CHOSEN_CALLS_(name)                                                          \
	HANTAB_WRAPPER_ hantab_status name##_prepare_at(name##_table table, name##_handle handle, \
							name##_ref *ref, uint64_t timeout_ns)     \
	{                                                                                         \
		hantab_ref raw = HANTAB_ZERO_;                                                    \
		return name##_store_ref_(hantab_prepare_at(table.raw, handle.raw,                 \
							   HANTAB_IF_GIVEN_(ref, raw),            \
							   timeout_ns),                           \
					 &raw, ref);                                              \
	}                                                                                         \
	HANTAB_WRAPPER_ hantab_status name##_set_latest(name##_table table, name##_handle handle, \
							uint64_t timeout_ns)                      \
	{                                                                                         \
		return hantab_set_latest(table.raw, handle.raw, timeout_ns);                      \
	}                                                                                         \
	HANTAB_WRAPPER_ hantab_status name##_start_issuing(name##_table table)                    \
	{                                                                                         \
		return hantab_start_issuing(table.raw);                                           \
	}                                                                                         \
	HANTAB_WRAPPER_ name##_handle name##_latest(name##_table table, uint64_t index)           \
	{                                                                                         \
		name##_handle handle = { hantab_latest(table.raw, index) };                       \
		return handle;                                                                    \
	}                                                                                         \
	HANTAB_WRAPPER_ uint32_t name##_tag(name##_table table, name##_handle handle)             \
	{                                                                                         \
		return hantab_tag(table.raw, handle.raw);                                         \
	}

/* The values go through a buffer, as in get_many. */
#define HANTAB_TYPED_MODIFY_MANY_(name)                                                           \
	struct name##_change_many_ {                                                              \
		void (*change)(name##_type_ *const *values, void *arg);                           \
		void *arg;                                                                        \
		size_t count;                                                                     \
	};                                                                                        \
	HANTAB_CALLBACK_ void name##_apply_many_(void *const *raw, void *arg)                     \
	{                                                                                         \
		struct name##_change_many_ *call =                                                \
			HANTAB_FROM_VOID_(struct name##_change_many_, arg);                       \
		name##_type_ *values[HANTAB_MODIFY_MAX];                                          \
		values[0] = HANTAB_NULL_;                                                         \
		for (size_t i = 0; i < call->count; i++)                                          \
			values[i] = HANTAB_FROM_VOID_(name##_type_, raw[i]);                      \
		call->change(values, call->arg);                                                  \
	}                                                                                         \
	HANTAB_WRAPPER_ hantab_status name##_modify_many(                                         \
		name##_table table, const name##_handle *handles, size_t count,                   \
		void (*change)(name##_type_ *const *values, void *arg), void *arg)                \
	{                                                                                         \
		struct name##_change_many_ call = { change, arg, count };                         \
		const void *raw = handles;                                                        \
		return hantab_modify_many(table.raw, HANTAB_FROM_VOID_(const hantab_handle, raw), \
					  count, HANTAB_IF_GIVEN_(change, name##_apply_many_),    \
					  &call);                                                 \
	}

/* NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression) */

#endif
