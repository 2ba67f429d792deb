/* A program that forbids itself system calls, with a seccomp filter. */
#include "process.h"

#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

static void deny_membarrier(void)
{
	struct sock_filter rules[] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_membarrier, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
		BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
	};
	struct sock_fprog filter = { LENGTH(rules), rules };

	ck_assert_int_eq(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
	ck_assert_int_eq(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter), 0);
}

START_TEST(create_is_refused_once_membarrier_is_denied)
{
	/* Where the call is missing from the start, nothing needs it. */
	bool was_there = syscall(SYS_membarrier, 0, 0, 0) > 0;

	deny_membarrier();
	assert_status(hantab_create(NULL, &table), was_there ? HANTAB_ENOSYS : HANTAB_OK);
	ck_assert(!table == was_there);
}
END_TEST

Suite *denied_calls_suite(void)
{
	return SUITE_OF("denied_calls", create_is_refused_once_membarrier_is_denied);
}
