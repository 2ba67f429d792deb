/*
 * Keeps the library's code in the process for good.
 *
 * A thread that has loaded or called the library runs its exit hooks, and liburcu's, when it ends,
 * which may be long after a dlclose. So the shared object that contains the library, be it
 * libhantab.so or a plugin, tells the loader never to unload it. Its liburcu then stays too.
 */
#include <dlfcn.h>
#include <stdint.h>
#include <sys/auxv.h>

__attribute__((constructor)) static void stay_resident(void)
{
	void *(*open_object)(const char *, int);
	Dl_info program;
	Dl_info self;
	void *object;

	/* A program is never unloaded, and its name is only argv[0], which could be any file. */
	if (!dladdr((void *)(uintptr_t)stay_resident, &self) ||
	    (dladdr((void *)getauxval(AT_PHDR), &program) && program.dli_fbase == self.dli_fbase))
		return;
	/* By name, because glibc makes the linker warn of any static program that refers to it. */
	open_object = (void *(*)(const char *, int))(uintptr_t)dlsym(RTLD_DEFAULT, "dlopen");
	if (!open_object)
		return;
	object = open_object(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
	if (object)
		dlclose(object);
}
