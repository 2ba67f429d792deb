dist_doc_DATA = README.md docs/chosen-handles.md docs/cxx.md docs/gdb.md docs/guarantees.md \
	docs/guide.md docs/handles.md docs/internals.md docs/lending.md docs/linking.md \
	docs/performance.md docs/performance.svg docs/testing.md

# Concurrency Kit's licence asks for its notice to go with every binary.
dist_doc_DATA += LICENSE LICENSE.concurrency-kit
