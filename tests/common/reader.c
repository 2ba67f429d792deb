#include "reader.h"

#include <hantab.h>

#include "clock.h"
#include "threads.h"

static void *reader_main(void *arg)
{
	struct reader *reader = arg;

	reader->enter();
	reader->is_inside = true;
	wait_until(reader->may_leave);
	reader->leave();
	return NULL;
}

void start_reader_with(struct reader *reader, void (*enter)(void), void (*leave)(void))
{
	*reader = (struct reader){ .enter = enter, .leave = leave };
	reader->thread = start_thread(reader_main, reader);
	wait_until(reader->is_inside);
}

void start_reader(struct reader *reader)
{
	start_reader_with(reader, hantab_read_lock, hantab_read_unlock);
}

static void enter_inline(void)
{
	hantab_read_lock();
}

static void leave_inline(void)
{
	hantab_read_unlock();
}

void start_inline_reader(struct reader *reader)
{
	start_reader_with(reader, enter_inline, leave_inline);
}

void stop_reader(struct reader *reader)
{
	reader->may_leave = true;
	join_thread(reader->thread);
}
