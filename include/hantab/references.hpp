/*
 * Part of <hantab.hpp>: references and keys. Both may outlive their table.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef HANTAB_REFERENCES_HPP
#define HANTAB_REFERENCES_HPP

#include <cstddef>
#include <functional>
#include <type_traits>
#include <utility>

#include "basics.hpp"
#include "errors.hpp"

namespace hantabxx
{
/* As a shared_ptr: it keeps the value after a remove. T may be const. */
template <class T> class ref
{
public:
	using element_type = T;
	using handle_type = hantabxx::handle<std::remove_const_t<T>>;

	constexpr ref() noexcept : raw_()
	{
	}

	constexpr ref(std::nullptr_t) noexcept : raw_()
	{
	}

	/* Fails only at 2^25 - 1 references to one entry. */
	ref(const ref &other) : raw_(), is_upcast_(other.is_upcast_)
	{
		if (other && hantab_ref_copy(&other.raw_, &raw_) != HANTAB_OK)
			detail::throw_error(HANTAB_EBUSY);
	}

	ref(ref &&other) noexcept
		: raw_(std::exchange(other.raw_, {})), is_upcast_(other.is_upcast_)
	{
	}

	/* To const, or to a base class. */
	template <class U, class = std::enable_if_t<!std::is_same_v<U, T> &&
						    std::is_convertible_v<U *, T *>>>
	ref(ref<U> other) noexcept
		: raw_(other.raw_),
		  is_upcast_(other.is_upcast_ || !std::is_same_v<const U, const T>)
	{
		/* A base may lie at an offset. The library finds the entry by its handle alone. */
		T *converted = other.get();

		raw_.value = const_cast<std::remove_const_t<T> *>(converted);
		other.raw_ = {};
	}

	~ref()
	{
		reset();
	}

	ref &operator=(ref other) noexcept
	{
		swap(other);
		return *this;
	}

	void reset() noexcept
	{
		if (raw_.table)
			hantab_release(&raw_);
	}

	void swap(ref &other) noexcept
	{
		std::swap(raw_, other.raw_);
		std::swap(is_upcast_, other.is_upcast_);
	}

	T *get() const noexcept
	{
		return static_cast<T *>(raw_.value);
	}

	T &operator*() const noexcept
	{
		return *get();
	}

	T *operator->() const noexcept
	{
		return get();
	}

	explicit operator bool() const noexcept
	{
		return raw_.table != nullptr;
	}

	/* Null after a conversion to a base: in a table of those, it could name another entry. */
	handle_type handle() const noexcept
	{
		return is_upcast_ ? handle_type() : handle_type::from_bits(raw_.handle);
	}

	friend bool operator==(const ref &a, const ref &b) noexcept
	{
		return a.get() == b.get();
	}

	friend bool operator!=(const ref &a, const ref &b) noexcept
	{
		return a.get() != b.get();
	}

private:
	template <class> friend class ref;
	template <class, detail::kind> friend class detail::basic_table;

	/* NOLINTNEXTLINE(clang-analyzer-optin.cplusplus.UninitializedObject): the call fills it */
	ref(hantab *owner, handle_type entry) noexcept
	{
		hantab_acquire(owner, entry.bits(), &raw_);
	}

	hantab_ref raw_;
	bool is_upcast_ = false;
};

/* As a unique_ptr: only the key modifies or removes its entry, and its end removes that. */
template <class T> class key
{
public:
	using element_type = T;

	constexpr key() noexcept = default;

	constexpr key(std::nullptr_t) noexcept
	{
	}

	key(key &&other) noexcept
		: raw_(std::exchange(other.raw_, {})), kept_(std::move(other.kept_))
	{
	}

	~key()
	{
		hantab_key_remove(&raw_);
	}

	key &operator=(key &&other) noexcept
	{
		key(std::move(other)).swap(*this);
		return *this;
	}

	key(const key &) = delete;
	key &operator=(const key &) = delete;

	void reset() noexcept
	{
		key().swap(*this);
	}

	void swap(key &other) noexcept
	{
		std::swap(raw_, other.raw_);
		kept_.swap(other.kept_);
	}

	/* As table::modify. False if the key is empty. */
	template <class Change> bool modify(Change &&change) const
	{
		detail::callback<Change> call(change);

		return *this &&
		       call.finish(hantab_key_modify(&raw_, call.template with_one<T>, &call));
	}

	T *get() const noexcept
	{
		return kept_.get();
	}

	T &operator*() const noexcept
	{
		return *get();
	}

	T *operator->() const noexcept
	{
		return get();
	}

	explicit operator bool() const noexcept
	{
		return raw_.table != nullptr;
	}

	hantabxx::handle<T> handle() const noexcept
	{
		return kept_.handle();
	}

	friend bool operator==(const key &a, const key &b) noexcept
	{
		return a.kept_ == b.kept_;
	}

	friend bool operator!=(const key &a, const key &b) noexcept
	{
		return a.kept_ != b.kept_;
	}

private:
	template <class, detail::kind> friend class detail::basic_table;

	hantab_key raw_{};
	ref<T> kept_; /* hantab_destroy, which ends an orphan, would not wait for a key alone */
};
} // namespace hantabxx

namespace std
{
template <class T> struct hash<hantabxx::ref<T>> {
	size_t operator()(const hantabxx::ref<T> &held) const noexcept
	{
		return hash<T *>()(held.get());
	}
};
} // namespace std

#endif
