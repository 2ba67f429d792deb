/*
 * Part of <hantab.hpp>: the three kinds of table.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef HANTAB_TABLES_HPP
#define HANTAB_TABLES_HPP

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <new>
#include <optional>
#include <type_traits>
#include <utility>

#include "basic_table.hpp"

namespace hantabxx
{
namespace detail
{
/* Adds the calls for values that are built in the table. If a constructor throws, nothing is. */
template <class T, kind Kind> class value_table : public basic_table<T, Kind>
{
public:
	template <class... Args> handle<T> emplace(Args &&...args)
	{
		return this->checked(try_emplace(std::forward<Args>(args)...));
	}

	/* Throws only what the constructor does, and leaves the arguments alone if it fails. */
	template <class... Args> [[nodiscard]] emplace_result<T> try_emplace(Args &&...args)
	{
		draft place(*this);

		return place.fill(place.prepare(), std::forward<Args>(args)...);
	}

	/* For a value that holds its own handle: make(handle) returns the T. */
	template <class Make> handle<T> emplace_with(Make &&make)
	{
		draft place(*this);

		if (!succeeded(place.prepare()))
			return {};
		return place.publish(::new (place.raw.value) T(std::invoke(
			std::forward<Make>(make), handle<T>::from_bits(place.raw.handle))));
	}

	/* As emplace, then share. Empty if another call removes or owns the entry in between. */
	template <class... Args> [[nodiscard]] ref<T> emplace_shared(Args &&...args)
	{
		draft place(*this);
		handle<T> made =
			this->checked(place.fill(place.prepare(), std::forward<Args>(args)...));

		/* NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDelete): then it is not published */
		return place.is_published ? this->share(made) : ref<T>();
	}

	/* Under a chosen handle, as in hantab_insert_at. False if the slot refuses. */
	template <class... Args> bool emplace_at(handle<T> entry, Args &&...args)
	{
		return succeeded(
			try_emplace_at(entry, no_timeout, std::forward<Args>(args)...).status());
	}

	template <class... Args>
	[[nodiscard]] emplace_result<T> try_emplace_at(handle<T> entry, timeout longest,
						       Args &&...args)
	{
		draft place(*this);
		hantab_status status = wait_if_need_be(longest, [&](std::uint64_t span) {
			return hantab_prepare_at(this->native(), entry.bits(), &place.raw, span);
		});

		return place.fill(status, std::forward<Args>(args)...);
	}

	/* Reads a trivially copyable value under the entry's lock, even if it has a key. */
	template <class Same = T> std::optional<Same> copy(handle<T> entry) const
	{
		static_assert(std::is_trivially_copyable_v<Same>, "read other values with read");
		alignas(T) unsigned char bytes[sizeof(T)];

		if (!succeeded(hantab_copy_out(this->native(), entry.bits(), bytes, sizeof bytes)))
			return std::nullopt;
		return *std::launder(static_cast<T *>(static_cast<void *>(bytes)));
	}

protected:
	using basic_table<T, Kind>::basic_table;

private:
	/* A prepared entry, which is cancelled unless it gets published. */
	struct draft {
		value_table &owner; /* T's constructor may end it, and then the publish fails */
		std::uint32_t clears_before;
		bool is_published = false;
		hantab_ref raw;

		/* NOLINTNEXTLINE(clang-analyzer-optin.cplusplus.UninitializedObject): see below */
		explicit draft(value_table &into) noexcept
			: owner(into), clears_before(into.clears())
		{
		}

		~draft()
		{
			if (raw.table)
				hantab_release(&raw);
		}

		/* Fills raw even if it fails, as does hantab_prepare_at. */
		hantab_status prepare() noexcept
		{
			return hantab_prepare(owner.native(), &raw);
		}

		template <class... Args>
		emplace_result<T> fill(hantab_status prepared, Args &&...args)
		{
			T *built;

			if (prepared != HANTAB_OK)
				return value_table::result(HANTAB_NONE, prepared);
			if constexpr (std::is_aggregate_v<T> &&
				      !std::is_constructible_v<T, Args...>)
				built = ::new (raw.value) T{ std::forward<Args>(args)... };
			else
				built = ::new (raw.value) T(std::forward<Args>(args)...);
			return value_table::result(publish(built).bits(), HANTAB_OK);
		}

		/* If the table has been cleared or has ended meanwhile, the handle is stale. */
		handle<T> publish(T *built) noexcept
		{
			handle<T> made = handle<T>::from_bits(raw.handle);

			if (hantab_publish(&raw, nullptr) != HANTAB_OK)
				built->~T();
			else if (owner.clears() == clears_before)
				is_published = true;
			else if (owner.contains(made))
				owner.remove(made);
			return made;
		}
	};
};

/* Adds the calls that reach values inside a section. */
template <class T, class Base> class with_sections : public Base
{
public:
	/* Valid until the section ends. Null if the entry is not live. */
	HANTAB_FORCE_INLINE_ T *get(const section &, handle<T> entry) noexcept
	{
		return find(entry);
	}

	HANTAB_FORCE_INLINE_ const T *get(const section &, handle<T> entry) const noexcept
	{
		return find(entry);
	}

	entry_range<T> entries(const section &) noexcept
	{
		return this->template walk<entry_range<T>>();
	}

	entry_range<const T> entries(const section &) const noexcept
	{
		return this->template walk<entry_range<const T>>();
	}

	/* Those whose index is from first up to, and not including, end. */
	entry_range<T> entries(const section &, std::uint64_t first, std::uint64_t end) noexcept
	{
		return this->template walk<entry_range<T>>(hantab_scan_range(first, end));
	}

	entry_range<const T> entries(const section &, std::uint64_t first,
				     std::uint64_t end) const noexcept
	{
		return this->template walk<entry_range<const T>>(hantab_scan_range(first, end));
	}

	/* A temporary section would end before its result was used. */
	void get(const section &&, handle<T>) = delete;
	void get(const section &&, handle<T>) const = delete;
	void entries(const section &&) = delete;
	void entries(const section &&) const = delete;
	void entries(const section &&, std::uint64_t, std::uint64_t) = delete;
	void entries(const section &&, std::uint64_t, std::uint64_t) const = delete;

protected:
	using Base::Base;

private:
	/* A loop loads the table's pointer anew each time, so a branch is the cheaper test of it.
	 */
	HANTAB_FORCE_INLINE_ T *find(handle<T> entry) const noexcept
	{
		const hantab *table = this->native();

		return table ? static_cast<T *>(hantab_get(table, entry.bits())) : nullptr;
	}
};
} // namespace detail

/*
 * Values are built in place and never move. ~T runs where the C library runs destructors: by
 * default on its thread, after the last section and reference.
 */
template <class T>
class table : public detail::with_sections<T, detail::value_table<T, detail::kind::values>>
{
public:
	table() : table(options())
	{
	}

	explicit table(const options &chosen) : table::with_sections(chosen)
	{
	}
};

/*
 * As table, with HANTAB_DESTROY_AT_ONCE: ~T runs in the call that last lets go of the value. So
 * sections do not reach values.
 */
template <class T> class counted_table : public detail::value_table<T, detail::kind::counted>
{
public:
	counted_table() : counted_table(options())
	{
	}

	explicit counted_table(const options &chosen) : counted_table::value_table(chosen)
	{
	}

	entry_range<T, handle<T>> entries(const section &) const noexcept
	{
		return this->template walk<entry_range<T, handle<T>>>();
	}

	entry_range<T, handle<T>> entries(const section &, std::uint64_t first,
					  std::uint64_t end) const noexcept
	{
		return this->template walk<entry_range<T, handle<T>>>(
			hantab_scan_range(first, end));
	}

	void entries(const section &&) const = delete;
	void entries(const section &&, std::uint64_t, std::uint64_t) const = delete;
};

/*
 * As table, for objects that are allocated with new. They may be of derived types, and can be
 * replaced. A call that fails leaves its unique_ptr as it was. A null one is a misuse.
 */
template <class T>
class ptr_table : public detail::with_sections<T, detail::basic_table<T, detail::kind::pointers>>
{
	/* The table deletes a U through a T *. */
	template <class U>
	using if_ownable = std::enable_if_t<std::disjunction_v<
		std::is_same<U, T>,
		std::conjunction<std::is_convertible<U *, T *>, std::has_virtual_destructor<T>>>>;

public:
	ptr_table() : ptr_table(options())
	{
	}

	explicit ptr_table(const options &chosen) : ptr_table::with_sections(chosen)
	{
	}

	template <class U, class = if_ownable<U>> handle<T> insert(std::unique_ptr<U> &&object)
	{
		return this->checked(try_insert(std::move(object)));
	}

	template <class U, class = if_ownable<U>>
	[[nodiscard]] emplace_result<T> try_insert(std::unique_ptr<U> &&object) noexcept
	{
		hantab_handle made = HANTAB_NONE;
		hantab_status status = give(object, [&](void *pointer) {
			return hantab_insert(this->native(), pointer, &made);
		});

		return ptr_table::result(made, status);
	}

	template <class U = T, class... Args, class = if_ownable<U>>
	handle<T> emplace(Args &&...args)
	{
		return insert(std::make_unique<U>(std::forward<Args>(args)...));
	}

	/* As emplace, then share. Empty if another call removes or owns the entry in between. */
	template <class U = T, class... Args, class = if_ownable<U>>
	[[nodiscard]] ref<T> emplace_shared(Args &&...args)
	{
		return this->share(emplace<U>(std::forward<Args>(args)...));
	}

	/* Under a chosen handle, as in hantab_insert_at. False if the slot refuses. */
	template <class U, class = if_ownable<U>>
	bool insert_at(handle<T> entry, std::unique_ptr<U> &&object, timeout longest = no_timeout)
	{
		return detail::succeeded(give(object, [&](void *pointer) {
			return detail::wait_if_need_be(longest, [&](std::uint64_t span) {
				return hantab_insert_at(this->native(), entry.bits(), &pointer,
							sizeof pointer, span);
			});
		}));
	}

	/* The old object lasts for its readers and references. False as for remove. */
	template <class U, class = if_ownable<U>>
	bool replace(handle<T> entry, std::unique_ptr<U> &&object)
	{
		return detail::succeeded(give(object, [&](void *pointer) {
			return hantab_replace(this->native(), entry.bits(), pointer);
		}));
	}

	/* Keep the section or reference that gave you expected until this returns. */
	template <class U, class = if_ownable<U>>
	bool replace_if(handle<T> entry, const T *expected, std::unique_ptr<U> &&object)
	{
		return detail::succeeded(give(object, [&](void *pointer) {
			return hantab_replace_if(this->native(), entry.bits(),
						 const_cast<T *>(expected), pointer);
		}));
	}

private:
	/* Lets go first, because the unique_ptr may lie in an object that the call ends. */
	template <class U, class Call>
	static hantab_status give(std::unique_ptr<U> &object, Call call) noexcept
	{
		U *given = object.release();
		hantab_status status = given ? call(static_cast<T *>(given)) : HANTAB_EINVAL;

		if (status != HANTAB_OK)
			object.reset(given);
		return status;
	}
};

/*
 * Removes each entry for which condition(const T &) is true, and returns how many. The test and the
 * removal are both under the entry's lock, so no modify comes between them. It skips entries that
 * have a key.
 */
template <class T, detail::kind Kind, class Condition>
std::size_t erase_if(detail::basic_table<T, Kind> &from, Condition condition)
{
	return detail::count_entries<T>(from.native(), [&](handle<T> entry) {
		bool is_removed = false;

		from.read(entry, [&](const T &value) {
			is_removed = std::invoke(condition, value) && from.remove(entry);
		});
		return is_removed;
	});
}
} // namespace hantabxx

#endif
