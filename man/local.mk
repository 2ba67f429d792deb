# notrans: a program prefix or suffix does not rename functions.
notrans_dist_man7_MANS = man/hantab.7
notrans_dist_man3_MANS = \
	man/HANTAB_TYPED.3 \
	man/hantab_acquire.3 \
	man/hantab_collect.3 \
	man/hantab_contains.3 \
	man/hantab_count.3 \
	man/hantab_create.3 \
	man/hantab_describe_readers.3 \
	man/hantab_get.3 \
	man/hantab_insert.3 \
	man/hantab_insert_at.3 \
	man/hantab_modify.3 \
	man/hantab_own.3 \
	man/hantab_prepare.3 \
	man/hantab_remove.3 \
	man/hantab_reserve.3 \
	man/hantab_strerror.3 \
	man/hantab_support_fork.3 \
	man/hantab_wait.3

EXTRA_DIST += scripts/check-manual

# Prints "PAGE LINK" for each name in a page's NAME section but the page's own.
list_man_links = (cd "$(srcdir)" && $(AWK) ' \
	FNR == 1 { page = FILENAME; sub(".*/", "", page) } \
	$$1 == ".Sh" { section = $$2 } \
	section == "NAME" && $$1 == ".Nm" && $$2 ".3" != page { print page, $$2 ".3" }' \
	$(notrans_dist_man3_MANS))

install-data-hook: install-man-links
uninstall-hook: uninstall-man-links
.PHONY: install-man-links uninstall-man-links

install-man-links:
	$(MKDIR_P) "$(DESTDIR)$(man3dir)"
	$(list_man_links) | while read -r page link; do \
		(cd "$(DESTDIR)$(man3dir)" && rm -f "$$link" && $(LN_S) "$$page" "$$link") || exit; \
	done

uninstall-man-links:
	$(list_man_links) | while read -r page link; do \
		rm -f "$(DESTDIR)$(man3dir)/$$link" || exit; \
	done
