/*
 * An echo server on 127.0.0.1, which prints the port that it was given. SIGHUP closes every
 * connection; SIGINT or SIGTERM stops it.
 *
 * When threads share an epoll set, an event can be on its way to one while another closes the
 * connection. A pointer in that event would dangle, and a descriptor could already belong to the
 * next client. So events carry handles, any thread closes a connection by removing it, and only the
 * destructor closes the descriptor: its number cannot be reused while a worker still has it.
 */
#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include <hantab.h>

#include "require.h"

enum {
	WORKERS = 4,
	BATCH = 16
};

struct connection {
	int descriptor;
	size_t received, sent; /* of the buffer */
	char buffer[4096];
};

static hantab *connections;
static int epoll;
static atomic_uint opened, closed, late_events;
static int highest_descriptor;

static void destroy_connection(void *value, hantab_handle handle, void *context)
{
	struct connection *connection = value;

	(void)handle;
	(void)context;
	close(connection->descriptor); /* which also takes it out of the epoll set */
	free(connection);
	closed++;
}

/* False when the connection is over. */
static bool echo(struct connection *connection)
{
	ssize_t size;

	if (connection->sent == connection->received) {
		size = recv(connection->descriptor, connection->buffer, sizeof connection->buffer,
			    MSG_DONTWAIT);
		if (size <= 0)
			return size < 0 && errno == EAGAIN;
		connection->received = (size_t)size;
		connection->sent = 0;
	}
	size = send(connection->descriptor, connection->buffer + connection->sent,
		    connection->received - connection->sent, MSG_DONTWAIT | MSG_NOSIGNAL);
	if (size < 0)
		return errno == EAGAIN;
	connection->sent += (size_t)size;
	return true;
}

struct turn {
	hantab_handle handle;
	int operation; /* EPOLL_CTL_ADD the first time, then EPOLL_CTL_MOD */
	bool over;
};

/* Echoes what it can without blocking, and asks for one more event. */
static void take_turn(void *value, void *arg)
{
	struct connection *connection = value;
	struct turn *turn = arg;
	struct epoll_event event = { .events = EPOLLONESHOT, .data.u64 = turn->handle };

	turn->over = !echo(connection);
	if (turn->over)
		return;
	event.events |= connection->sent < connection->received ? EPOLLOUT : EPOLLIN;
	turn->over = epoll_ctl(epoll, turn->operation, connection->descriptor, &event) < 0;
}

/* modify lets in one thread at a time, and keeps the destructor away until it has left. */
static void serve(hantab_handle handle, int operation)
{
	struct turn turn = { .handle = handle, .operation = operation };

	if (hantab_modify(connections, handle, take_turn, &turn) != HANTAB_OK)
		late_events++; /* another thread has closed it */
	else if (turn.over)
		hantab_remove(connections, handle); /* harmless if another thread did it first */
}

static void *run_worker(void *unused)
{
	for (;;) {
		struct epoll_event events[BATCH];
		int count = epoll_wait(epoll, events, BATCH, -1);

		require(count >= 0 || errno == EINTR, "cannot wait for events");
		for (int i = 0; i < count; i++) {
			if (events[i].data.u64 == HANTAB_NONE)
				return unused;
			serve(events[i].data.u64, EPOLL_CTL_MOD);
		}
	}
}

static void accept_connection(int listener)
{
	int descriptor = accept(listener, NULL, NULL);
	struct connection *connection;
	hantab_handle handle;

	if (descriptor < 0) {
		usleep(10000); /* perhaps out of descriptors, until some destructors have run */
		return;
	}
	connection = calloc(1, sizeof *connection);
	require(connection, "out of memory");
	connection->descriptor = descriptor;
	check(hantab_insert(connections, connection, &handle));
	opened++;
	if (descriptor > highest_descriptor)
		highest_descriptor = descriptor;
	serve(handle, EPOLL_CTL_ADD);
}

static int listen_on_loopback(void)
{
	struct sockaddr_in address = { .sin_family = AF_INET,
				       .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	socklen_t size = sizeof address;
	int listener = check_call(socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0), "socket");

	check_call(setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &(int){ 1 }, sizeof(int)),
		   "setsockopt");
	check_call(bind(listener, (struct sockaddr *)&address, size), "bind");
	check_call(listen(listener, SOMAXCONN), "listen");
	check_call(getsockname(listener, (struct sockaddr *)&address, &size), "getsockname");
	printf("listening on 127.0.0.1 port %d\n", ntohs(address.sin_port));
	fflush(stdout);
	return listener;
}

/* Before any worker starts, so that they all inherit the mask. */
static int open_signals(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGHUP);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	pthread_sigmask(SIG_BLOCK, &set, NULL);
	return check_call(signalfd(-1, &set, 0), "signalfd");
}

static void accept_until_stopped(int listener, int signals)
{
	struct pollfd ready[] = { { listener, POLLIN, 0 }, { signals, POLLIN, 0 } };
	struct signalfd_siginfo info;

	for (;;) {
		check_call(poll(ready, 2, -1), "poll");
		if (ready[0].revents)
			accept_connection(listener);
		if (ready[1].revents) {
			if (read(signals, &info, sizeof info) < 0 || info.ssi_signo != SIGHUP)
				return;
			hantab_clear(connections); /* whatever the workers are doing with them */
		}
	}
}

int main(void)
{
	hantab_options options = { .name = "connections", .destructor = destroy_connection };
	struct epoll_event stop = { .events = EPOLLIN, .data.u64 = HANTAB_NONE };
	pthread_t workers[WORKERS];
	int signals = open_signals();
	int always_ready = check_call(eventfd(1, 0), "eventfd");

	epoll = check_call(epoll_create1(0), "epoll_create1");
	check(hantab_create(&options, &connections));
	for (int i = 0; i < WORKERS; i++)
		require(!pthread_create(&workers[i], NULL, run_worker, NULL), "no thread");

	accept_until_stopped(listen_on_loopback(), signals);

	check_call(epoll_ctl(epoll, EPOLL_CTL_ADD, always_ready, &stop), "epoll_ctl");
	for (int i = 0; i < WORKERS; i++)
		pthread_join(workers[i], NULL);
	check(hantab_destroy(connections));
	printf("%u connections, highest descriptor %d, %u late events dropped\n", opened,
	       highest_descriptor, late_events);
	require(closed == opened, "a connection was not closed exactly once");
	return EXIT_SUCCESS;
}
