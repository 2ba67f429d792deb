test_support = \
	tests/support/fixture.c tests/support/fixture.h \
	tests/support/insides.h \
	tests/support/invariants.c tests/support/invariants.h
