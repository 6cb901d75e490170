# make install, uninstall and deb. docs/install.md describes them.

VERSION := $(shell sed -n 's/.*RETAG_VERSION "\(.*\)"/\1/p' src/base/version.h)
ROOT = $(DESTDIR)$(patsubst ~/%,$(HOME)/%,$(PREFIX))
SHARED_FOLDERS = conf jobs schemas slurm
MAN_PAGE = share/man/man1/retag.1
COMPLETION = share/bash-completion/completions/retag
MODULE_FILE = share/modulefiles/retag/$(VERSION)

.PHONY: install uninstall deb

# Modes are set outright, so that every user can read the files whatever the umask was. The links let
# the manual's own links work.
install: $(BUILD)/retag
	install -D -m 755 $< '$(ROOT)/bin/retag'
	@find $(SHARED_FOLDERS) -type f | while read -r file; do \
		install -D -m $$([ -x "$$file" ] && echo 755 || echo 644) "$$file" '$(ROOT)'/share/retag/"$$file" || exit; \
	done
	install -D -m 644 -t '$(ROOT)/share/doc/retag' README.md
	install -D -m 644 -t '$(ROOT)/share/doc/retag/docs' $(shell find docs -type f)
	ln -sf -t '$(ROOT)/share/doc/retag' $(SHARED_FOLDERS:%=../../retag/%)
	page=$$($< --man-page) && printf '%s\n' "$$page" | install -D -m 644 /dev/stdin '$(ROOT)/$(MAN_PAGE)'
	script=$$($< --bash-completion) && printf '%s\n' "$$script" | install -D -m 644 /dev/stdin '$(ROOT)/$(COMPLETION)'
	install -D -m 644 packaging/modulefile '$(ROOT)/$(MODULE_FILE)'

uninstall:
	rm -rf $(foreach path,bin/retag share/retag share/doc/retag share/modulefiles/retag $(MAN_PAGE) $(COMPLETION),'$(ROOT)/$(path)')

deb:
	@packaging/packages.sh install build deb
	@$(MAKE) -j$(JOBS) all
	@rm -rf $(BUILD)/deb
	@$(MAKE) -s install PREFIX=/usr DESTDIR=$(BUILD)/deb/debian/retag
	@packaging/deb.sh $(BUILD)/deb $(VERSION)
