/*
 * Part of <hantab.hpp>: statuses as exceptions, and exceptions kept out of the C library.
 *
 * SPDX-License-Identifier: MIT
 */
#ifndef HANTAB_ERRORS_HPP
#define HANTAB_ERRORS_HPP

#include <cstddef>
#include <exception>
#include <functional>
#include <string>
#include <system_error>
#include <type_traits>

#include "basics.hpp"

namespace hantabxx
{
namespace detail
{
class status_category final : public std::error_category
{
public:
	const char *name() const noexcept override
	{
		return "hantab";
	}

	std::string message(int status) const override
	{
		return hantab_strerror(
			static_cast<hantab_status>(status & HANTAB_STATUS_INT_SIZED_));
	}
};

/* Never destroys the category, since the destructor of another static object may throw an error. */
union lasting_category {
	constexpr lasting_category() noexcept : value()
	{
	}

	~lasting_category()
	{
	}

	status_category value;
};
} // namespace detail

HANTAB_SHARED_ inline const std::error_category &category() noexcept
{
	/*
	 * Initialised as a constant, so its vtable comes from the shared object that defines it,
	 * which the loader keeps while others use it. Its first caller may be unloaded at any time.
	 */
	static detail::lasting_category shared;

	return shared.value;
}

/* Its code() can be compared with a hantab_status. */
class HANTAB_SHARED_ error : public std::system_error
{
public:
	explicit error(hantab_status status)
		: std::system_error(static_cast<int>(status), category())
	{
	}
};

namespace detail
{
[[gnu::cold]] inline void throw_error([[maybe_unused]] hantab_status status)
{
#ifdef __cpp_exceptions
	throw error(status);
#endif
}

/* Throws unless the status only tells of the state of an entry. */
inline bool succeeded(hantab_status status)
{
	if (status == HANTAB_OK)
		return true;
	if (status != HANTAB_ESTALE && status != HANTAB_EUNKNOWN && status != HANTAB_EPENDING &&
	    status != HANTAB_EBUSY && status != HANTAB_EOWNED && status != HANTAB_ECHANGED &&
	    status != HANTAB_ETIMEDOUT)
		throw_error(status);
	return false;
}

/* Runs a function for the C library, and keeps what it throws until the library has returned. */
template <class Function> class callback
{
public:
	explicit callback(Function &function) noexcept : function_(function)
	{
	}

	template <class T> static void with_one(void *value, void *self) noexcept
	{
		static_cast<callback *>(self)->run(*static_cast<T *>(value));
	}

	template <class T, std::size_t... I>
	static void with_many(void *const *values, void *self) noexcept
	{
		static_cast<callback *>(self)->run(*static_cast<T *>(values[I])...);
	}

	bool finish(hantab_status status) const
	{
		if (thrown_)
			std::rethrow_exception(thrown_);
		return succeeded(status);
	}

private:
	template <class... Values> void run(Values &...values) noexcept
	{
#ifdef __cpp_exceptions
		try {
			std::invoke(function_, values...);
		} catch (...) {
			thrown_ = std::current_exception();
		}
#else
		std::invoke(function_, values...);
#endif
	}

	Function &function_;
	std::exception_ptr thrown_;
};

} // namespace detail
} // namespace hantabxx

namespace std
{
template <> struct is_error_code_enum<hantab_status> : true_type {
};
} // namespace std

/* Beside hantab_status, where std::error_code looks for it. */
inline std::error_code make_error_code(hantab_status status) noexcept
{
	return { static_cast<int>(status), hantabxx::category() };
}

#endif
