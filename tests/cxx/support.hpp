/* What the suites for hantab.hpp share. */
#ifndef CXX_SUPPORT_HPP
#define CXX_SUPPORT_HPP

#include <check.h>
#include <hantab.hpp>

#include <atomic>
#include <initializer_list>

namespace ht = hantabxx;

Suite *endings_suite();
Suite *kinds_suite();
Suite *lifetimes_suite();
Suite *tables_suite();
Suite *values_suite();

Suite *make_suite(const char *name, std::initializer_list<const TTest *> tests);
/* Returns the exit status. */
int run_suites(std::initializer_list<Suite *> suites);

/* It can be neither copied nor moved. Its number is on the heap, where the sanitizers watch it. */
class tracked
{
public:
	static inline std::atomic<int> alive{ 0 };

	explicit tracked(int number = 0) : number_(new int(number))
	{
		alive++;
	}

	~tracked()
	{
		delete number_;
		alive--;
	}

	tracked(const tracked &) = delete;
	tracked &operator=(const tracked &) = delete;

	int &number() const
	{
		return *number_;
	}

private:
	int *number_;
};

/* The status of the hantabxx::error that it throws, or HANTAB_OK. */
template <class Function> int thrown_by(Function function)
{
	try {
		function();
	} catch (const ht::error &error) {
		return error.code().value();
	}
	return HANTAB_OK;
}

inline ht::options with_flags(std::uint32_t flags)
{
	ht::options options;

	options.flags = flags;
	return options;
}

inline ht::options with_max_capacity(std::uint64_t slots)
{
	ht::options options;

	options.max_capacity = slots;
	return options;
}

#endif
