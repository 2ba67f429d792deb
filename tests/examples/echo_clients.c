/*
 * Starts the echo server and drives it over loopback. Every connection carries bytes of its own, so
 * one that reaches the wrong client is seen, as is a close that hits the wrong connection.
 *
 * Usage: echo_clients SERVER
 */
#include <arpa/inet.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../examples/require.h"
#include "../common/threads.h"

enum {
	CLIENTS = 6,
	CONNECTIONS = 600, /* in each phase */
	CHUNK = 16384,
	MAX_FLOOD = 64 << 20,
	DEADLINE_SECONDS = 120
};

struct stream {
	int descriptor;
	uint32_t id;
	size_t sent, verified;
	bool ended;
};

static pid_t server;
static uint16_t port;
static atomic_uint streams;
static _Atomic uint64_t bytes_verified;

static unsigned char byte_at(const struct stream *stream, size_t offset)
{
	uint32_t mixed = (stream->id * 0x01000193U + (uint32_t)offset) * 0x9e3779b1U;

	return (unsigned char)((mixed ^ mixed >> 15) * 0x9e3779b1U >> 24);
}

static struct stream open_stream(void)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_port = htons(port),
				       .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	struct stream stream = { .descriptor =
					 check_call(socket(AF_INET, SOCK_STREAM, 0), "socket"),
				 .id = ++streams };

	check_call(connect(stream.descriptor, (struct sockaddr *)&address, sizeof address),
		   "connect");
	return stream;
}

static void close_stream(const struct stream *stream)
{
	close(stream->descriptor);
	bytes_verified += stream->verified;
}

static void send_some(struct stream *stream, size_t total)
{
	unsigned char bytes[CHUNK];
	size_t size = total - stream->sent < CHUNK ? total - stream->sent : CHUNK;
	ssize_t sent;

	for (size_t i = 0; i < size; i++)
		bytes[i] = byte_at(stream, stream->sent + i);
	sent = send(stream->descriptor, bytes, size, MSG_DONTWAIT | MSG_NOSIGNAL);
	if (sent >= 0)
		stream->sent += (size_t)sent;
	else
		require(errno == EAGAIN || errno == EPIPE || errno == ECONNRESET, "cannot send");
}

static void verify_some(struct stream *stream)
{
	unsigned char bytes[CHUNK];
	ssize_t size = recv(stream->descriptor, bytes, sizeof bytes, 0);

	require(size >= 0 || errno == ECONNRESET || errno == EPIPE, "cannot receive");
	stream->ended = size <= 0;
	for (ssize_t i = 0; i < size; i++) {
		require(stream->verified < stream->sent, "more came back than was sent");
		require(bytes[i] == byte_at(stream, stream->verified++), "a wrong byte came back");
	}
}

/* Until this many bytes in all have come back, or the server has closed the connection. */
static void exchange(struct stream *stream, size_t total)
{
	while (stream->verified < total && !stream->ended) {
		struct pollfd ready = { stream->descriptor, POLLIN, 0 };

		if (stream->sent < total)
			ready.events |= POLLOUT;
		check_call(poll(&ready, 1, -1), "poll");
		if (ready.revents & POLLOUT)
			send_some(stream, total);
		if (ready.revents & ~POLLOUT)
			verify_some(stream);
	}
}

static void verify_to_end(struct stream *stream)
{
	while (!stream->ended)
		verify_some(stream);
}

static size_t length_of(const struct stream *stream)
{
	return 1 + stream->id * 7919 % (3 * CHUNK);
}

/* Half of the clients end politely, and half reset the connection with an echo on its way. */
static void *echo_is_whole_while_others_come_and_go(void *unused)
{
	for (int i = 0; i < CONNECTIONS / CLIENTS; i++) {
		struct stream stream = open_stream();
		struct linger reset = { .l_onoff = 1 };

		exchange(&stream, length_of(&stream));
		require(!stream.ended, "the server closed a healthy connection");
		send_some(&stream, stream.sent + CHUNK);
		if (i % 2) {
			check_call(setsockopt(stream.descriptor, SOL_SOCKET, SO_LINGER, &reset,
					      sizeof reset),
				   "setsockopt");
		} else {
			check_call(shutdown(stream.descriptor, SHUT_WR), "shutdown");
			verify_to_end(&stream);
			require(stream.verified == stream.sent, "the echo was cut short");
		}
		close_stream(&stream);
	}
	return unused;
}

/* The server's main thread closes connections under its workers. Any may end early. */
static void *no_byte_strays_while_the_server_hangs_up(void *unused)
{
	for (int i = 0; i < CONNECTIONS / CLIENTS; i++) {
		struct stream stream = open_stream();

		exchange(&stream, length_of(&stream));
		if (i % 3 == 0) {
			send_some(&stream, stream.sent + CHUNK);
			check_call(kill(server, SIGHUP), "kill");
			verify_to_end(&stream);
		}
		close_stream(&stream);
	}
	return unused;
}

/* Reads nothing until the buffers both ways are full, so that the server has to wait to send. */
static void slow_reader_loses_nothing(void)
{
	struct stream stream = open_stream();
	struct pollfd ready = { stream.descriptor, POLLOUT, 0 };

	/* TCP gives no sign that the far end is full, except that room stays away for a while. */
	while (stream.sent < MAX_FLOOD && poll(&ready, 1, 100) > 0 && ready.revents == POLLOUT)
		send_some(&stream, MAX_FLOOD);
	exchange(&stream, stream.sent);
	require(!stream.ended, "the server closed a slow connection");
	close_stream(&stream);
}

static void run_clients(void *(*client)(void *))
{
	pthread_t threads[CLIENTS];

	for (int i = 0; i < CLIENTS; i++)
		threads[i] = start_thread(client, NULL);
	for (int i = 0; i < CLIENTS; i++)
		join_thread(threads[i]);
}

/* Returns its output. It dies with this process, however that ends. */
static FILE *start_server(const char *path)
{
	int ends[2];

	check_call(pipe(ends), "pipe");
	server = check_call(fork(), "fork");
	if (!server) {
		check_call(prctl(PR_SET_PDEATHSIG, SIGKILL), "prctl");
		check_call(dup2(ends[1], STDOUT_FILENO), "dup2");
		execl(path, path, (char *)NULL);
		err(EXIT_FAILURE, "%s", path);
	}
	close(ends[1]);
	return fdopen(ends[0], "r");
}

/* From the server's next line. */
static unsigned long number_after(const char *label, FILE *output)
{
	char line[128];
	const char *found;

	require(output && fgets(line, sizeof line, output), "the server said nothing");
	fputs(line, stdout);
	found = strstr(line, label);
	require(found, "the server said something else");
	return strtoul(found + strlen(label), NULL, 10);
}

static void stopping_closes_what_is_open(void)
{
	struct stream stream = open_stream();
	int status;

	exchange(&stream, 1);
	check_call(kill(server, SIGTERM), "kill");
	verify_to_end(&stream);
	close_stream(&stream);
	check_call(waitpid(server, &status, 0), "waitpid");
	require(status == 0, "the server failed");
}

int main(int argc, char **argv)
{
	FILE *output;

	require(argc == 2, "usage: echo_clients SERVER");
	alarm(DEADLINE_SECONDS);
	output = start_server(argv[1]);
	port = (uint16_t)number_after("127.0.0.1 port ", output);

	slow_reader_loses_nothing();
	run_clients(echo_is_whole_while_others_come_and_go);
	run_clients(no_byte_strays_while_the_server_hangs_up);
	stopping_closes_what_is_open();

	require(number_after("highest descriptor ", output) < streams / 2,
		"descriptors were hardly reused");
	fclose(output);
	printf("%llu bytes verified on %u connections\n", (unsigned long long)bytes_verified,
	       streams);
	return EXIT_SUCCESS;
}
