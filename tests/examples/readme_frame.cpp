/* What the C++ code in README.md leaves to its reader. The build puts the two together. */
#include <string>

#include <hantab.hpp>

static int greeted, closed;

struct session {
	std::string user;

	~session()
	{
		closed++;
	}
};

void greet(const session &live)
{
	greeted += live.user == "ann" && !closed;
}

static void run_readme()
{
	/* The README's first C++ block goes here. */
}

int main()
{
	run_readme();
	return greeted == 1 && closed == 1 ? 0 : 1;
}
