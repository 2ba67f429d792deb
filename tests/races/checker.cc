#include "checker.h"

#include <cstring>

/* Relacy's own assertions catch an execution that does not repeat. */
#define RL_DO_ASSERT 1

/* Relacy keeps three stores a word, but a slot's state takes three steps from LIVE to LIVE. */
#include <relacy/pch.hpp>
#define atomic_history_size default_history_size
#include <relacy/defs.hpp>
#undef atomic_history_size
namespace rl
{
size_t const atomic_history_size = STORES_KEPT;
}
#include <relacy/relacy.hpp>
#undef new

struct stores : rl::atomic_data_impl<MOST_THREADS> {
};

namespace
{

constexpr size_t most_words = 512;

search *current;
alignas(stores) unsigned char words[most_words][sizeof(stores)];
size_t word_count;

struct execution : rl::test_suite<execution, 1> {
	static rl::thread_id_t const dynamic_thread_count = MOST_THREADS - 1;

	static void thread(unsigned /* index */)
	{
		word_count = 0;
		current->executions++;
		current->execute();
	}
};

struct scheduler : rl::context_bound_scheduler<MOST_THREADS> {
	using context_bound_scheduler::context_bound_scheduler;

	static inline scheduler *active;
	unsigned preemptions = 0;
	size_t choices_kept = SIZE_MAX;

	rl::thread_id_t iteration_begin(rl::iteration_t iteration)
	{
		active = this;
		preemptions = 0;
		choices_kept = SIZE_MAX;
		return context_bound_scheduler::iteration_begin(iteration);
	}

	/* Relacy takes parking for a yield, and would hold the thread back until all others ran. */
	rl::thread_id_t schedule(rl::unpark_reason &reason, unsigned /* yield */)
	{
		const auto &before = *thread_;
		rl::thread_id_t next = context_bound_scheduler::schedule(reason, 0);

		preemptions += before.state_ == rl::thread_state_running && next != before.index_;
		return next;
	}

	bool is_retracing() const
	{
		return stree_depth_ < stree_.size();
	}

	void prune()
	{
		choices_kept = stree_depth_;
	}

	bool iteration_end()
	{
		if (choices_kept != SIZE_MAX) {
			stree_.resize(choices_kept);
			stree_depth_ = choices_kept;
		}
		return current->replay || context_bound_scheduler::iteration_end();
	}
};

/* Relacy's state is an iteration, a length, and then a count, an answer and a type per choice. */
rl::string state_from(const char *choices)
{
	rl::ostringstream state;

	state << "1 " << strlen(choices) / 2;
	for (; choices[0] && choices[1]; choices += 2)
		state << ' ' << choices[0] << ' ' << choices[1] << ' ' << rl::sched_type_sched;
	return state.str();
}

void note_choices(const rl::string &text, char *choices)
{
	rl::istringstream state(text);
	uint64_t ignored = 0;
	size_t length = 0;

	state >> ignored >> length;
	for (size_t i = 0; i < length && i < MOST_CHOICES; i++, choices += 2)
		state >> choices[0] >> choices[1] >> ignored;
	*choices = '\0';
}

rl::thread_info_base &self()
{
	return *rl::ctx().threadx_;
}

} // namespace

bool checker_search(search *search)
{
	std::ostream nowhere(nullptr);
	rl::ostringstream state;
	rl::test_params params;

	params.search_type = rl::sched_bound;
	params.context_bound = search->preemptions;
	params.execution_depth_limit = UINT_MAX;
	params.output_stream = params.progress_stream = &nowhere;
	if (search->replay)
		params.initial_state = state_from(search->replay);
	current = search;
	search->executions = 0;
	if (rl::run_test<execution, scheduler>(params, state, false) == rl::test_result_success)
		return true;
	note_choices(state.str(), search->choices);
	return false;
}

void checker_abandon(void)
{
	rl::ctx().fail_test("", rl::test_result_user_assert_failed, RL_INFO);
	abort();
}

unsigned checker_choose(unsigned count)
{
	return rl::ctx().rand(count, rl::sched_type_sched);
}

void checker_allow_preemption(void)
{
	rl::ctx().sched();
}

unsigned checker_preemptions_left(void)
{
	return current->preemptions - scheduler::active->preemptions;
}

bool checker_is_retracing(void)
{
	return scheduler::active->is_retracing();
}

void checker_prune(void)
{
	scheduler::active->prune();
}

unsigned checker_thread(void)
{
	return checker_position(self().index_);
}

void checker_spawn(void *(*run)(void *), void *arg)
{
	rl::ctx().create_thread(run, arg);
}

void checker_park(void)
{
	rl::ctx().park_current_thread(false, false, false, RL_INFO);
}

void checker_unpark(unsigned thread)
{
	rl::ctx().unpark_thread(static_cast<rl::thread_id_t>(checker_position(thread)), false,
				RL_INFO);
}

size_t *checker_clock(void)
{
	return self().acq_rel_order_;
}

stores *stores_create(void)
{
	if (word_count == most_words)
		abort();

	auto *created = new (words[word_count++]) stores;
	auto &first = created->history_[0];

	first.busy_ = true;
	std::fill_n(first.acq_rel_order_, MOST_THREADS, 0);
	std::fill_n(first.first_seen_order_, MOST_THREADS, 0);
	return created;
}

/* Relacy's rule of coherence. Its own bounded search would stop after one store. */
unsigned stores_unseen(stores *stores)
{
	const size_t *clock = checker_clock();

	for (unsigned behind = 0; behind < STORES_KEPT - 1; behind++) {
		auto &store = stores->history_[(stores->current_index_ - behind) % STORES_KEPT];

		for (unsigned thread = 0; thread < MOST_THREADS; thread++) {
			if (clock[thread] >= store.first_seen_order_[thread])
				return behind;
		}
	}
	return STORES_KEPT - 1;
}

unsigned stores_load(stores *stores, unsigned behind, bool acquires)
{
	unsigned index;

	/* These two read what they are told is the latest store, and make no choice. */
	stores->current_index_ -= behind;
	index = acquires ? self().atomic_load_acquire_rmw(stores)
			 : self().atomic_load_relaxed_rmw(stores);
	stores->current_index_ += behind;
	return index;
}

unsigned stores_store(stores *stores, bool releases)
{
	return releases ? self().atomic_store_release(stores) : self().atomic_store_relaxed(stores);
}

unsigned stores_update(stores *stores, bool acquires, bool releases)
{
	bool aba = false;

	if (acquires)
		return releases ? self().atomic_rmw_acq_rel(stores, aba)
				: self().atomic_rmw_acquire(stores, aba);
	return releases ? self().atomic_rmw_release(stores, aba)
			: self().atomic_rmw_relaxed(stores, aba);
}
