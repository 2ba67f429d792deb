/* A host that exports its symbols, with plugins that share its library or carry their own. */
#include <dlfcn.h>

#include <string>
#include <thread>

#include "plugin.hpp"
#include "support.hpp"

namespace
{
class loaded_plugin
{
public:
	explicit loaded_plugin(const std::string &name)
		: path_("tests/cxx/.libs/" + name + ".so"), object_(dlopen(path_.c_str(), RTLD_NOW))
	{
		ck_assert_msg(object_, "%s", dlerror());
	}

	const plugin_calls *operator->() const
	{
		return static_cast<const plugin_calls *>(dlsym(object_, "plugin"));
	}

	/* Returns whether it has left the process. */
	bool unload()
	{
		ck_assert_int_eq(dlclose(object_), 0);
		return !dlopen(path_.c_str(), RTLD_NOW | RTLD_NOLOAD);
	}

private:
	std::string path_;
	void *object_;
};

const char *const carriers[] = { "hidden_carrier", "visible_carrier" };

std::error_code code_thrown_by(void (*function)())
{
	try {
		function();
	} catch (const ht::error &error) {
		return error.code();
	}
	return {};
}

START_TEST(errors_work_after_the_first_to_throw_is_unloaded)
{
	loaded_plugin sharer("sharer");
	std::error_code theirs = code_thrown_by(sharer->throw_error);
	[[maybe_unused]] bool is_gone = sharer.unload();

#ifdef __GLIBC__ /* musl never unloads anything. */
	ck_assert(is_gone);
#endif
	std::error_code ours = code_thrown_by([] { throw ht::error(HANTAB_ENOMEM); });

	ck_assert(ours == HANTAB_ENOMEM && ours.message() == hantab_strerror(HANTAB_ENOMEM));
	ck_assert(theirs == HANTAB_EFULL && theirs.message() == hantab_strerror(HANTAB_EFULL));
}
END_TEST

START_TEST(users_of_one_copy_collect_each_others_orphans)
{
	loaded_plugin sharer("sharer");

	sharer->make_orphan();
	ck_assert(!ht::collect_orphans());
	sharer->drop_reference();
	ck_assert(ht::collect_orphans());
	ck_assert_int_eq(sharer->values_alive(), 0);
}
END_TEST

START_TEST(a_copy_leaves_the_orphans_of_another_alone)
{
	for (int i = 0; i < 2; i++) {
		loaded_plugin owner(carriers[i]);
		loaded_plugin other(carriers[!i]);

		ck_assert(owner->library_string() != other->library_string());
		owner->make_orphan();
		other->make_orphan();
		owner->drop_reference();
		other->drop_reference();

		other->end_a_table();
		ck_assert(other->collect_orphans() && ht::collect_orphans());
		ck_assert_int_eq(other->values_alive(), 0);
		ck_assert_int_eq(owner->values_alive(), 1);

		ck_assert(owner->collect_orphans());
		ck_assert_int_eq(owner->values_alive(), 0);
	}
}
END_TEST

START_TEST(a_thread_exits_after_unloading_a_plugin_with_its_own_copy)
{
	std::thread([] {
		loaded_plugin carrier(carriers[0]);

		carrier->end_a_table();
		ck_assert(!carrier.unload());
	}).join();
}
END_TEST
} // namespace

int main()
{
	return run_suites({ make_suite(
		"plugins", { errors_work_after_the_first_to_throw_is_unloaded,
			     users_of_one_copy_collect_each_others_orphans,
			     a_copy_leaves_the_orphans_of_another_alone,
			     a_thread_exits_after_unloading_a_plugin_with_its_own_copy }) });
}
