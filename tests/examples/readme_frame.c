/* What the code in README.md leaves to its reader. The build puts the two together. */
#include <stdio.h>
#include <stdlib.h>

#include <hantab.h>

struct session {
	int opened, greeted, closed;
};

static struct session only;

struct session *open_session(void)
{
	only.opened++;
	return &only;
}

void greet(struct session *session)
{
	if (!session->closed)
		session->greeted++;
}

void close_session(void *session, hantab_handle handle, void *context)
{
	(void)handle;
	(void)context;
	((struct session *)session)->closed++;
}

static int run_readme(void)
{
	/* The README's first C block goes here. */
	return 0;
}

int main(void)
{
	int result = run_readme();

	printf("returned %d; opened %d, greeted %d, closed %d\n", result, only.opened, only.greeted,
	       only.closed);
	if (result || only.opened != 1 || only.greeted != 1 || only.closed != 1)
		return EXIT_FAILURE;
	return EXIT_SUCCESS;
}
