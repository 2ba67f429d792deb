/*
 * Linked into a second build of the echo server. A close seldom lands in the moment when a worker
 * is using the descriptor, so this stretches that moment, and checks that the socket outlasts it.
 */
#include <errno.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "../../examples/require.h"
#include "../common/clock.h"

ssize_t __real_send(int descriptor, const void *bytes, size_t size, int flags);

static ino_t socket_behind(int descriptor)
{
	struct stat status;

	require(!fstat(descriptor, &status), "a descriptor was closed while in use");
	return status.st_ino;
}

ssize_t __wrap_send(int descriptor, const void *bytes, size_t size, int flags)
{
	static _Thread_local unsigned calls;
	ino_t before = socket_behind(descriptor);

	sleep_nanoseconds(100 * NS_PER_US);
	require(socket_behind(descriptor) == before, "a descriptor was reused while in use");

	/* Loopback seldom refuses a send, or takes only a part. */
	if (++calls % 16 == 0) {
		errno = EAGAIN;
		return -1;
	}
	return __real_send(descriptor, bytes, calls % 16 == 8 ? (size + 1) / 2 : size, flags);
}
