# `make install`, `make uninstall` and `make dist`. docs/library.md lists what goes where.
PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib

VERSION := $(shell sed -n 's/^.define YOCO_VERSION "\(.*\)"/\1/p' apps/command.h)
# Before 1.0 each minor version may change the structs in the headers, so it is part of the name.
SONAME := libyoco.so.$(basename $(VERSION))
LIBRARY_FOLDERS := $(wildcard ops cluster data autograd nn models tpu)
HEADERS := $(wildcard $(foreach folder,$(LIBRARY_FOLDERS),$(folder)/*.h $(folder)/*/*.h $(folder)/*/*/*.h))
DISTRIBUTED := $(wildcard Makefile LICENSE *.md *.toml yoco.h .ci .clang-format .clang-tidy \
                          .gitignore apps docs tests) $(LIBRARY_FOLDERS)

# Quoted, since either may hold spaces.
TO_PREFIX = '$(DESTDIR)$(PREFIX)'
TO_LIBDIR = '$(DESTDIR)$(LIBDIR)'

.PHONY: install uninstall dist
$(BUILD)/libyoco.so: $(LIBRARY_OBJECTS)
	@$(LINK) -shared -Wl,$(if $(findstring darwin,$(MACHINE)),-install_name,-soname),$(SONAME) $^ -lm -o $@

install: $(BUILD)/yoco $(BUILD)/libyoco.a $(BUILD)/libyoco.so
	install -d $(TO_PREFIX)/bin $(TO_PREFIX)/include $(TO_PREFIX)/share/man/man1 \
	    $(TO_PREFIX)/share/yoco/examples $(TO_LIBDIR)/pkgconfig
	install -m 755 $(BUILD)/yoco $(TO_PREFIX)/bin
	install -m 644 $(BUILD)/libyoco.a $(TO_LIBDIR)
	install -m 755 $(BUILD)/libyoco.so $(TO_LIBDIR)/$(SONAME)
	ln -sf $(SONAME) $(TO_LIBDIR)/libyoco.so
	install -m 644 yoco.h $(TO_PREFIX)/include
	@for folder in $(sort $(dir $(HEADERS))); do \
	    install -d $(TO_PREFIX)/include/yoco/$$folder && \
	    install -m 644 $$folder*.h $(TO_PREFIX)/include/yoco/$$folder || exit 1; \
	done
	install -m 644 docs/yoco.1 $(TO_PREFIX)/share/man/man1
	install -m 644 $(SHIPPED_MODEL) $(TO_PREFIX)/share/yoco
	install -m 644 apps/examples/*.c $(TO_PREFIX)/share/yoco/examples
	@{ printf '%s\n' 'prefix=$(PREFIX)' 'libdir=$(LIBDIR)' | sed 's/ /\\ /g'; \
	   printf '%s\n' 'Name: yoco' 'Version: $(VERSION)' \
	       'Description: Deep learning in plain C, and a detector of landing hazards' \
	       'Cflags: -I$${prefix}/include -I$${prefix}/include/yoco' \
	       'Libs: -L$${libdir} -lyoco -lm $(filter -pthread -fopenmp,$(REQUIRED))'; \
	} >$(TO_LIBDIR)/pkgconfig/yoco.pc
	@chmod 644 $(TO_LIBDIR)/pkgconfig/yoco.pc

# File by file in share/yoco, where someone may keep models of their own.
uninstall:
	rm -f $(TO_PREFIX)/bin/yoco $(TO_PREFIX)/include/yoco.h $(TO_PREFIX)/share/man/man1/yoco.1
	rm -f $(addprefix $(TO_LIBDIR)/,libyoco.a libyoco.so $(SONAME) pkgconfig/yoco.pc)
	rm -rf $(TO_PREFIX)/include/yoco
	rm -f $(addprefix $(TO_PREFIX)/share/yoco/,$(notdir $(SHIPPED_MODEL)) \
	                  $(patsubst apps/%,%,$(wildcard apps/examples/*.c)))
	@rmdir $(TO_PREFIX)/share/yoco/examples $(TO_PREFIX)/share/yoco 2>/dev/null || true

dist:
	rm -rf $(BUILD)/yoco-$(VERSION)
	mkdir -p $(BUILD)/yoco-$(VERSION)
	cp -R $(DISTRIBUTED) $(BUILD)/yoco-$(VERSION)
	cd $(BUILD) && tar --exclude __pycache__ -czf yoco-$(VERSION).tar.gz yoco-$(VERSION)
	rm -rf $(BUILD)/yoco-$(VERSION)
