dist_doc_DATA = README.md docs/guarantees.md docs/guide.md docs/handles.md docs/internals.md \
	docs/performance.md docs/performance.svg docs/testing.md
