/* The value of the C++ contenders that destroy it with its last user. */
#ifndef BENCH_OWNED_OBJECT_HPP
#define BENCH_OWNED_OBJECT_HPP

#include "../contender.h"

#define OWNED_OBJECT_WORKLOADS "acquire,churn,churn-destructor"

class owned_object
{
public:
	owned_object(const object &original, lifetime kind)
		: object_(original), is_counted_(kind != LIFETIME_BORROWED)
	{
	}

	~owned_object()
	{
		if (is_counted_)
			object_count_destroyed(&object_);
	}

	owned_object(const owned_object &) = delete;
	owned_object &operator=(const owned_object &) = delete;

	uint32_t id() const
	{
		return object_.id;
	}

private:
	object object_;
	bool is_counted_;
};

#endif
