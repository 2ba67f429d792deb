# For static programs, which load it with gdb's source command.
gdbscriptdir = $(datadir)/hantab
dist_gdbscript_DATA = gdb/hantab-gdb.py

# gdb looks here for the whole path of a library's real file, with -gdb.py added.
gdbautoloaddir = $(datadir)/gdb/auto-load
gdb_auto_loaded = $(DESTDIR)$(gdbautoloaddir)$(libdir)/$$(sed -n \
	"s/^library_names='\([^ ']*\).*/\1/p" libhantab.la)-gdb.py

if HAVE_SHARED_LIBRARY
gdb_install = install-gdb-auto-load
gdb_uninstall = uninstall-gdb-auto-load
endif
install-data-hook: $(gdb_install)
uninstall-hook: $(gdb_uninstall)

.PHONY: install-gdb-auto-load uninstall-gdb-auto-load
install-gdb-auto-load: libhantab.la
	$(MKDIR_P) "$(DESTDIR)$(gdbautoloaddir)$(libdir)"
	$(INSTALL_DATA) $(top_srcdir)/gdb/hantab-gdb.py "$(gdb_auto_loaded)"

uninstall-gdb-auto-load: libhantab.la
	rm -f "$(gdb_auto_loaded)"
