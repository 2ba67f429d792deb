// Tables with static storage, in a process that forks and exits.
#include <cstdlib>
#include <map>
#include <sys/wait.h>
#include <unistd.h>

#include <hantab.hpp>

namespace
{

constexpr int sessions = 20000;
constexpr int forks = 200;

// Made after the table that uses it, and so destroyed before any handler of that table's time.
struct registry {
	std::map<int, int> open;

	registry() = default;
	registry(const registry &) = delete;
	registry &operator=(const registry &) = delete;

	~registry()
	{
		if (!open.empty())
			_exit(EXIT_FAILURE);
	}
};

std::map<int, int> &open_sessions()
{
	static registry all;
	return all.open;
}

struct session {
	int id;

	explicit session(int number) : id(number)
	{
		open_sessions()[id] = id;
	}

	session(const session &) = delete;
	session &operator=(const session &) = delete;

	~session()
	{
		open_sessions().erase(id);
	}
};

/* NOLINTNEXTLINE(cert-err58-cpp): a global table is the point */
hantabxx::table<std::map<int, int>> global;

bool child_can_exit()
{
	int status = 0;

	global.remove(global.emplace());
	pid_t child = fork();
	if (child == 0)
		std::exit(EXIT_SUCCESS);
	return waitpid(child, &status, 0) == child && status == 0;
}

} // namespace

/* NOLINTNEXTLINE(bugprone-exception-escape): that fails the test */
int main()
{
	alarm(120);
	for (int i = 0; i < forks; i++) {
		if (!child_can_exit())
			return EXIT_FAILURE;
	}
#ifdef __GLIBC__
	static auto &never_destroyed = *new hantabxx::table<session>;

	for (int i = 0; i < sessions; i++)
		(void)never_destroyed.emplace(i);
	never_destroyed.clear();
#endif
}
