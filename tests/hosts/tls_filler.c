/* Each copy of this shared object that is loaded takes a little of the host's static TLS. */
static __thread char filler[16] __attribute__((tls_model("initial-exec")));

char *filler_address(void)
{
	return filler;
}
