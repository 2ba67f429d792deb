/*
 * Part of <hantab.hpp>: walks over a table's entries.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef HANTAB_WALKS_HPP
#define HANTAB_WALKS_HPP

#include <cstddef>
#include <iterator>
#include <type_traits>

#include "basics.hpp"

namespace hantabxx
{
template <class T> struct entry {
	hantabxx::handle<std::remove_const_t<T>> handle;
	T &value;

	/* An iterator has no entry to point to, so its -> returns one and goes on through this. */
	const entry *operator->() const noexcept
	{
		return this;
	}
};

/*
 * The live entries in slot order, each as an entry or as a bare handle. It and its iterators are
 * valid until their section ends.
 */
template <class T, class Item = entry<T>> class entry_range
{
public:
	class iterator
	{
	public:
		using iterator_category = std::input_iterator_tag;
		using value_type = Item;
		using reference = const Item; /* const, so that auto & binds to it */
		using pointer = Item;
		using difference_type = std::ptrdiff_t;

		iterator() noexcept = default;

		pointer operator->() const noexcept
		{
			return **this;
		}

		reference operator*() const noexcept
		{
			auto found = handle<std::remove_const_t<T>>::from_bits(scan_.handle);

			if constexpr (std::is_same_v<Item, entry<T>>)
				return { found, *static_cast<T *>(scan_.value) };
			else
				return found;
		}

		HANTAB_FORCE_INLINE_ iterator &operator++() noexcept
		{
			is_at_entry_ = hantab_scan_next(table_, &scan_);
			return *this;
		}

		/* NOLINTNEXTLINE(cert-dcl21-cpp): as in the standard library */
		iterator operator++(int) noexcept
		{
			iterator before = *this;

			++*this;
			return before;
		}

		friend bool operator==(const iterator &a, const iterator &b) noexcept
		{
			return a.is_at_entry_ == b.is_at_entry_ &&
			       (!a.is_at_entry_ || a.scan_.handle == b.scan_.handle);
		}

		friend bool operator!=(const iterator &a, const iterator &b) noexcept
		{
			return !(a == b);
		}

	private:
		friend class entry_range;

		const hantab *table_ = nullptr;
		hantab_scan scan_{};
		bool is_at_entry_ = false;
	};

	HANTAB_FORCE_INLINE_ iterator begin() const noexcept
	{
		iterator first;

		first.table_ = table_;
		first.scan_ = start_;
		return ++first;
	}

	iterator end() const noexcept
	{
		return {};
	}

private:
	template <class, detail::kind> friend class detail::basic_table;

	entry_range(const hantab *walked, const hantab_scan &start) noexcept
		: table_(walked), start_(start)
	{
	}

	const hantab *table_;
	hantab_scan start_;
};

namespace detail
{
/* Counts the live entries for which visit(handle) is true. It calls that outside its sections. */
template <class T, class Visit> std::size_t count_entries(const hantab *table, Visit visit)
{
	hantab_cursor cursor{};
	std::size_t count = 0;
	auto step = [&] {
		section reading;

		return hantab_next(table, &cursor);
	};

	while (step())
		count += visit(handle<T>::from_bits(cursor.handle));
	return count;
}
} // namespace detail
} // namespace hantabxx

#endif
