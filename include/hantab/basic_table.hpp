/*
 * Part of <hantab.hpp>: what every kind of table has.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef HANTAB_BASIC_TABLE_HPP
#define HANTAB_BASIC_TABLE_HPP

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>

#include "basics.hpp"
#include "errors.hpp"
#include "orphans.hpp"
#include "references.hpp"
#include "walks.hpp"

namespace hantabxx
{
namespace detail
{
/* Any calls may overlap, except start_issuing, a move and the table's end. */
template <class T, kind Kind> class basic_table
{
public:
	using value_type = T;
	using handle_type = handle<T>;

	basic_table(const basic_table &) = delete;
	basic_table &operator=(const basic_table &) = delete;

	void swap(basic_table &other) noexcept
	{
		std::swap(native_, other.native_);
		std::swap(is_collected_by_hand_, other.is_collected_by_hand_);
		std::swap(is_heapless_, other.is_heapless_);
	}

	/* False if its creation failed, or after a move. It then has no entries, and takes none. */
	explicit operator bool() const noexcept
	{
		return native_ != nullptr;
	}

	hantab *native() const noexcept
	{
		return native_;
	}

	/* Enough for options::memory. */
	static constexpr std::size_t memory_size(std::uint64_t max_capacity) noexcept
	{
		if constexpr (Kind == kind::pointers)
			return HANTAB_MEMORY_SIZE(max_capacity, 0, 0);
		else
			return HANTAB_MEMORY_SIZE(max_capacity, sizeof(T), alignof(T));
	}

	/* ---- Looking up ---- */

	bool contains(handle<T> entry) const noexcept
	{
		return hantab_contains(native_, entry.bits());
	}

	[[nodiscard]] ref<T> acquire(handle<T> entry) noexcept
	{
		return ref<T>(native_, entry);
	}

	[[nodiscard]] ref<const T> acquire(handle<T> entry) const noexcept
	{
		return ref<const T>(native_, entry);
	}

	/* Empty if the entry is not live, has a key already, or is being modified just now. */
	[[nodiscard]] key<T> own(handle<T> entry) noexcept
	{
		key<T> made;

		made.kept_ = acquire(entry);
		if (made.kept_ && hantab_own(native_, entry.bits(), &made.raw_) != HANTAB_OK)
			made.kept_.reset();
		return made;
	}

	/*
	 * From now on the entry is removed with its last reference. False if it is not live in this
	 * table, or has a key.
	 */
	template <class U> bool share(const ref<U> &held) noexcept
	{
		return held.raw_.table == native_ && hantab_share(&held.raw_) == HANTAB_OK;
	}

	/* Acquires and shares. Empty if either fails. */
	[[nodiscard]] ref<T> share(handle<T> entry) noexcept
	{
		ref<T> held = acquire(entry);

		if (!share(held))
			held.reset();
		return held;
	}

	/* ---- Locking and removing. False if an entry is not live, or has a key. ---- */

	/* Calls change(T &) under the entry's lock. An exception unlocks it and passes through. */
	template <class Change> bool modify(handle<T> entry, Change &&change)
	{
		return lock_one<T>(entry, change);
	}

	/* modify(a, b, ..., change) locks them all, and passes each value. They must differ. */
	template <class Third, class... Rest>
	bool modify(handle<T> first, handle<T> second, Third &&third, Rest &&...rest)
	{
		return lock_all<T>(std::forward_as_tuple(first, second, third, rest...),
				   std::make_index_sequence<2 + sizeof...(Rest)>());
	}

	/* As modify, with const T &. */
	template <class Look> bool read(handle<T> entry, Look &&look) const
	{
		return lock_one<const T>(entry, look);
	}

	template <class Third, class... Rest>
	bool read(handle<T> first, handle<T> second, Third &&third, Rest &&...rest) const
	{
		return lock_all<const T>(std::forward_as_tuple(first, second, third, rest...),
					 std::make_index_sequence<2 + sizeof...(Rest)>());
	}

	/* The handle is dead on return. The value lasts for as long as anybody may be using it. */
	bool remove(handle<T> entry) noexcept
	{
		return hantab_remove(native_, entry.bits()) == HANTAB_OK;
	}

	/* Removes the entries that have no key, and returns how many. */
	std::size_t clear() noexcept
	{
		hantab *table = native_;

		if constexpr (Kind == kind::values) {
			/*
			 * hantab_clear would cancel an entry that is being built. Its emplace would
			 * then have to run ~T, perhaps beside another. So this passes over such an
			 * entry, and the emplace removes it on seeing that the count has changed.
			 */
			clears_.fetch_add(1, std::memory_order_relaxed);
			return count_entries<T>(table, [table](handle<T> entry) {
				return hantab_remove(table, entry.bits()) == HANTAB_OK;
			});
		} else {
			return to_size(hantab_clear(table));
		}
	}

	/* ---- Destructors, as the C calls of these names ---- */

	bool collect()
	{
		return succeeded(hantab_collect(native_));
	}

	std::size_t poll(std::size_t limit = SIZE_MAX) noexcept
	{
		return hantab_poll(native_, limit);
	}

	/* Whether the entry's destructor has returned in time. False at once if it is live. */
	bool wait(handle<T> entry, timeout longest = no_timeout)
	{
		return succeeded(hantab_wait(native_, entry.bits(), nanoseconds(longest)));
	}

	bool wait_all(timeout longest = no_timeout)
	{
		return succeeded(hantab_wait_all(native_, nanoseconds(longest)));
	}

	/* ---- Size. The figures are exact while no writer is active. ---- */

	std::size_t size() const noexcept
	{
		return to_size(hantab_count(native_));
	}

	[[nodiscard]] bool empty() const noexcept
	{
		return size() == 0;
	}

	std::size_t capacity() const noexcept
	{
		return to_size(stat(HANTAB_STAT_CAPACITY));
	}

	/* Above every index ever used. Read it once, to split a walk into ranges. */
	std::uint64_t index_limit() const noexcept
	{
		return stat(HANTAB_STAT_INDEX_LIMIT);
	}

	std::uint64_t stat(hantab_statistic which) const noexcept
	{
		return hantab_stat(native_, which);
	}

	bool reserve(std::size_t count)
	{
		return succeeded(hantab_reserve(native_, count));
	}

	bool shrink()
	{
		return succeeded(hantab_shrink(native_));
	}

	/* ---- Chosen handles, as in hantab_insert_at. False if the slot refuses. ---- */

	bool set_latest(handle<T> entry, timeout longest = no_timeout)
	{
		return succeeded(wait_if_need_be(longest, [&](std::uint64_t span) {
			return hantab_set_latest(native_, entry.bits(), span);
		}));
	}

	bool start_issuing()
	{
		return succeeded(hantab_start_issuing(native_));
	}

	handle<T> latest(std::uint64_t index) const noexcept
	{
		return handle<T>::from_bits(hantab_latest(native_, index));
	}

	std::uint32_t index(handle<T> entry) const noexcept
	{
		return hantab_index(native_, entry.bits());
	}

protected:
	explicit basic_table(const options &chosen)
		: is_collected_by_hand_((chosen.flags & HANTAB_MANUAL_COLLECT) != 0),
		  is_heapless_(chosen.memory != nullptr)
	{
		static_assert(std::is_nothrow_destructible_v<T>,
			      "no exception may cross the library");
		static_assert(!std::is_const_v<T> && !std::is_array_v<T>,
			      "a table holds plain objects");
		hantab_options all = native_options(chosen);

		/* The flag would make get and entries give null for live values. */
		if (Kind != kind::counted && (chosen.flags & HANTAB_DESTROY_AT_ONCE))
			throw_error(HANTAB_EINVAL);
		else
			succeeded(hantab_create(&all, &native_));
	}

	/* Handles, references and keys go along. What is left is like a table that failed. */
	basic_table(basic_table &&other) noexcept
	{
		swap(other);
	}

	/*
	 * Removes the entries, and waits for their destructors. A value that has a reference or a
	 * key lasts until that ends. native_ stays set, for destructors that use the table.
	 */
	~basic_table()
	{
		if (native_)
			orphans::end_table(native_, is_collected_by_hand_, is_heapless_);
	}

	basic_table &operator=(basic_table &&other) noexcept
	{
		basic_table(std::move(other)).swap(*this);
		return *this;
	}

	template <class Range> Range walk(const hantab_scan &start = {}) const noexcept
	{
		return Range(native_, start);
	}

	static emplace_result<T> result(hantab_handle made, hantab_status status) noexcept
	{
		return { handle<T>::from_bits(made), status };
	}

	static handle<T> checked(emplace_result<T> tried)
	{
		succeeded(tried.status());
		return tried;
	}

	std::uint32_t clears() const noexcept
	{
		return clears_.load(std::memory_order_relaxed);
	}

private:
	static void destroy(void *value, hantab_handle, void *) noexcept
	{
		if constexpr (Kind == kind::pointers)
			std::default_delete<T>()(static_cast<T *>(value));
		else
			static_cast<T *>(value)->~T();
	}

	static hantab_options native_options(const options &chosen) noexcept
	{
		hantab_options all{};

		all.name = chosen.name;
		if constexpr (Kind != kind::pointers) {
			all.value_size = sizeof(T);
			all.value_align = alignof(T);
		}
		all.initial_capacity = chosen.initial_capacity;
		all.max_capacity = chosen.max_capacity;
		if constexpr (Kind == kind::pointers || !std::is_trivially_destructible_v<T>)
			all.destructor = destroy;
		all.context = chosen.context;
		all.flags = chosen.flags;
		if constexpr (Kind == kind::counted)
			all.flags |= HANTAB_DESTROY_AT_ONCE;
		all.reuse = chosen.reuse;
		all.index_bits = chosen.index_bits;
		all.generation_bits = chosen.generation_bits;
		all.tag_bits = chosen.tag_bits;
		all.tag = chosen.tag;
		all.first_generation = chosen.first_generation;
		all.memory = chosen.memory;
		all.memory_size = chosen.memory_size;
		all.allocate = chosen.allocate;
		all.deallocate = chosen.deallocate;
		all.report = chosen.report;
		all.backlog_limit = chosen.backlog_limit;
		return all;
	}

	/* A table has fewer than 2^32 slots. */
	static std::size_t to_size(std::uint64_t count) noexcept
	{
		return static_cast<std::uint32_t>(count);
	}

	template <class Value, class Function>
	bool lock_one(handle<T> entry, Function &function) const
	{
		callback<Function> call(function);

		return call.finish(
			hantab_modify(native_, entry.bits(), call.template with_one<Value>, &call));
	}

	template <class Value, class Arguments, std::size_t... I>
	bool lock_all(Arguments arguments, std::index_sequence<I...>) const
	{
		static_assert(sizeof...(I) <= HANTAB_MODIFY_MAX, "too many entries at once");
		const hantab_handle handles[] = { handle<T>(std::get<I>(arguments)).bits()... };
		callback call(std::get<sizeof...(I)>(arguments));
		hantab_status status =
			hantab_modify_many(native_, handles, sizeof...(I),
					   call.template with_many<Value, I...>, &call);

		/* Naming an entry twice is a misuse, but two null or stale handles are ordinary. */
		if (status == HANTAB_EINVAL && !(hantab_contains(native_, handles[I]) && ...))
			return false;
		return call.finish(status);
	}

	hantab *native_ = nullptr;
	std::atomic<std::uint32_t> clears_{ 0 };
	bool is_collected_by_hand_ = false;
	bool is_heapless_ = false;
};
} // namespace detail
} // namespace hantabxx

#endif
