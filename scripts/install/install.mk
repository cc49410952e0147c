# SPDX-License-Identifier: GPL-2.0 OR MIT
# make install, uninstall, amalgamation and dist, with the GNU conventions' variables.

prefix ?= $(or $(PREFIX),/usr/local)
exec_prefix ?= $(prefix)
bindir ?= $(exec_prefix)/bin
libdir ?= $(exec_prefix)/lib
includedir ?= $(prefix)/include
datarootdir ?= $(prefix)/share
mandir ?= $(datarootdir)/man
docdir ?= $(datarootdir)/doc/ashlar

quote = '$(subst ','\'',$(1))'

# The one thing that is compiled in: the way from the command to its libraries.
RELATIVE_LIBDIR := $(shell scripts/install/relative-path \
			   $(call quote,$(bindir)) $(call quote,$(libdir)))
$(eval $(call remember,RELATIVE_LIBDIR))

PRELOAD_OBJECT := $(O)/obj/userspace-shim/tools/common/preload.o
$(PRELOAD_OBJECT): $(SETTINGS)/RELATIVE_LIBDIR
$(PRELOAD_OBJECT): OBJECT_CFLAGS += \
	-DASHLAR_RELATIVE_LIBDIR=$(call quote,"$(subst ",\",$(subst \,\\,$(RELATIVE_LIBDIR)))")

INSTALL_VARIABLES := O VERSION SOVERSION DESTDIR prefix bindir libdir \
		     includedir mandir docdir

.PHONY: install uninstall dist
install: all ## copy the build to prefix=/usr/local, under DESTDIR if given
uninstall: ## remove what install copied
install uninstall:
	@$(foreach name,$(INSTALL_VARIABLES),$(name)=$(call quote,$($(name)))) \
		scripts/install/files $@

.PHONY: amalgamation
amalgamation: $(O)/amalgamation/ashlar.c ## the library as one C file, with its headers

$(O)/amalgamation/ashlar.c: FORCE
	$(Q)scripts/amalgamation/generate $(@D) >/dev/null

TARBALL := $(O)/ashlar-$(VERSION).tar.gz

# An unpacked tarball has no git to ask, and no files but its own and the build's.
LIST_SOURCES = $(if $(wildcard .git),git ls-files -z,\
	find . -path ./build -prune -o -path ./$(O:$(CURDIR)/%=%) -prune -o \
		-path ./amalgamation -prune -o \
		! -type d -printf '%P\0')
DIST_TIME = $(or $(SOURCE_DATE_EPOCH),$(if $(wildcard .git),\
	$$(git log -1 --format=%ct),$$(stat -c %Y Makefile)))

dist: amalgamation ## the source tarball, into the build directory
	@$(LIST_SOURCES) >$(O)/dist.list
	@LC_ALL=C sort -z $(O)/dist.list | tar -c -I 'gzip -9n' -f $(TARBALL) \
		--exclude-from=.gitignore --transform='s,^,ashlar-$(VERSION)/,S' \
		--owner=0 --group=0 --numeric-owner --mode=go=u,go-w \
		--mtime=@$(strip $(DIST_TIME)) --null -T - \
		-C $(O) $$(cd $(O) && find amalgamation -type f | LC_ALL=C sort)
	@echo $(TARBALL)
