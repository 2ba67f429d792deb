/* A host that is not linked with the library, and loads and unloads a plugin that is. */
#include <check.h>
#include <dlfcn.h>
#include <stdbool.h>

#include "../common/children.h"
#include "../common/threads.h"
#include "../support/runner.h"

#define PLUGIN "tests/process/.libs/plugin.so"

enum {
	TIMEOUT_SECONDS = 120,
	USERS = 3,
	RELOADS = 20
};

static void *plugin;
static pthread_t users[USERS];
static pthread_barrier_t stage;

static void load(void)
{
	plugin = dlopen(PLUGIN, RTLD_NOW | RTLD_LOCAL);
	ck_assert_msg(plugin, "%s", dlerror());
}

static void unload(void)
{
	ck_assert(!dlclose(plugin));
#ifdef __GLIBC__ /* musl never unloads anything. */
	ck_assert_msg(!dlopen(PLUGIN, RTLD_NOW | RTLD_NOLOAD), "the plugin is still loaded");
#endif
}

static void call(const char *name)
{
	bool (*function)(void) = (bool (*)(void))dlsym(plugin, name);

	ck_assert_msg(function && function(), "%s failed", name);
}

static void load_and_use(void)
{
	load();
	call("plugin_use_table");
}

static void *user_main(void *arg)
{
	pthread_barrier_wait(&stage); /* loaded */
	call("plugin_use_table");
	pthread_barrier_wait(&stage); /* used */
	pthread_barrier_wait(&stage); /* unloaded */
	return arg;
}

static void start_users(void)
{
	pthread_barrier_init(&stage, NULL, USERS + 1);
	for (int i = 0; i < USERS; i++)
		users[i] = start_thread(user_main, NULL);
}

static void use_then_unload_then_end_users(void)
{
	pthread_barrier_wait(&stage);
	pthread_barrier_wait(&stage);
	unload();
	pthread_barrier_wait(&stage);
	for (int i = 0; i < USERS; i++)
		join_thread(users[i]);
	pthread_barrier_destroy(&stage);
}

START_TEST(thread_exits_after_the_unload)
{
	ck_assert_msg(!dlsym(RTLD_DEFAULT, "hantab_version"), "the host has the library already");
	load();
	start_users();
	use_then_unload_then_end_users();
}
END_TEST

START_TEST(thread_older_than_the_load_uses_the_library)
{
	start_users();
	load();
	use_then_unload_then_end_users();
}
END_TEST

START_TEST(library_may_be_loaded_again_and_again)
{
	for (int i = 0; i < RELOADS; i++) {
		load_and_use();
		unload();
	}
}
END_TEST

START_TEST(fork_works_after_the_unload)
{
	load_and_use();
	unload();
	ck_assert_int_eq(status_of_child(load_and_use), 0);
}
END_TEST

/* The shared fixture is of no use here: it would link the library in. */
int main(void)
{
	Suite *suite = suite_create("unload");
	TCase *group = tcase_create("unload");

	tcase_set_timeout(group, TIMEOUT_SECONDS);
	tcase_add_test(group, thread_exits_after_the_unload);
	tcase_add_test(group, thread_older_than_the_load_uses_the_library);
	tcase_add_test(group, library_may_be_loaded_again_and_again);
	tcase_add_test(group, fork_works_after_the_unload);
	suite_add_tcase(suite, group);
	return run_suites((Suite *const[]){ suite, NULL });
}
