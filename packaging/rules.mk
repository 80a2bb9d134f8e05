# make man, install, uninstall, dist and deb. Documentation/install.md describes them.

PREFIX ?= /usr/local
# What Debian keeps for its own packages has other folders than /usr/local has.
IN_DEBIAN_USR = $(and $(filter /usr /usr/,$(PREFIX)),$(wildcard /etc/debian_version))
BINDIR ?= $(PREFIX)/bin
MANDIR ?= $(PREFIX)/share/man
BASHDIR ?= $(PREFIX)/share/bash-completion/completions
ZSHDIR ?= $(PREFIX)/share/zsh/$(if $(IN_DEBIAN_USR),vendor-completions,site-functions)
UNITDIR ?= $(PREFIX)/lib/systemd/system
LUADIR ?= $(PREFIX)/lib/$(if $(IN_DEBIAN_USR),$(shell $(CC) -print-multiarch)/)lua/5.1
# The command's name, and what follows the pages' section, to stand beside another perf.
PROGRAM ?= perf
MANSUFFIX ?= $(if $(filter-out perf,$(PROGRAM)),fast)
PACKAGE := perf-fast
DISTDIR ?= .

COMMAND_SOURCES := $(wildcard Documentation/perf.md Documentation/perf-*.md)
TOPIC_SOURCES := $(filter-out $(COMMAND_SOURCES),$(wildcard Documentation/*.md))
PAGES := $(COMMAND_SOURCES:Documentation/%.md=man1/%.1) \
	$(TOPIC_SOURCES:Documentation/%.md=man7/perf-%.7)
# The pages take their summaries from a perf that runs here, which a cross build does not leave.
PAGES_FROM ?= $(if $(filter $(HOST_CPU)-%,$(MAKE_HOST)),$(PERF))
NO_PAGES := $(strip $(if $(shell command -v lowdown), \
	$(if $(PAGES_FROM),,a cross build needs PAGES_FROM=NATIVE-PERF),they need lowdown))
PAGE_TOOLS := packaging/make-page packaging/page.awk Makefile

.PHONY: man install uninstall dist deb test-install

all: $(if $(NO_PAGES),,man)
man: $(addprefix $(BUILD)/man/,$(PAGES))

define make_page
	$(if $(NO_PAGES),$(error The manual pages cannot be made: $(NO_PAGES)))
	@mkdir -p $(@D)
	@packaging/make-page $(dir $(PAGES_FROM))$(notdir $(PAGES_FROM)) $(VERSION) $< $(@F) >$@
endef

.SECONDEXPANSION:
$(BUILD)/man/man1/%.1: Documentation/%.md $$(wildcard $$(subst perf-,builtin-,$$*).c) \
		$(PAGE_TOOLS) | $(PAGES_FROM)
	$(make_page)
$(BUILD)/man/man7/perf-%.7: Documentation/%.md $(PAGE_TOOLS) | $(PAGES_FROM)
	$(make_page)
$(BUILD)/man/man1/perf.1: $(BUILTINS) $(TOPIC_SOURCES)

# $(call install_text,SED-SCRIPT,SOURCE,DESTINATION)
install_text = sed $(1) $(2) | install -D -m 644 /dev/stdin $(3)
RENAME := -E 's/^(\#compdef|complete -F _perf_fast) perf$$/\1 $(PROGRAM)/'
RESECTION := -E 's/^\.TH [^ ]+ [17]/&$(MANSUFFIX)/'
# The shell does not expand the tilde of PREFIX=~/.local between quotes.
destination = "$(DESTDIR)$(if $(filter ~ ~/%,$(firstword $(1))),$(HOME)$(patsubst ~%,%,$(1)),$(1))"
PAGE_DESTINATION = $(call destination,$(MANDIR))/$${page}$(MANSUFFIX)
MODULE_DESTINATION = $(call destination,$(LUADIR)/misc.so)
# Another module may be called misc too.
MODULE_IS_OURS = grep -qs perf:stack $(MODULE_DESTINATION)
UNIT_DESTINATION = $(call destination,$(UNITDIR)/$(PROGRAM)-agent.service)
BINARY = $(PERF)

install: all
	install -D -m 755 $(BINARY) $(call destination,$(BINDIR)/$(PROGRAM))
	@$(call install_text,$(RENAME),packaging/perf.bash,$(call destination,$(BASHDIR)/$(PROGRAM)))
	@$(call install_text,$(RENAME),packaging/perf.zsh,$(call destination,$(ZSHDIR)/_$(PROGRAM)))
	@$(call install_text,'s|@PERF@|"$(BINDIR)/$(PROGRAM)"|',packaging/perf-agent.service,$(UNIT_DESTINATION))
	@if [ -z "$(NO_PAGES)" ]; then for page in $(PAGES); do \
		$(call install_text,$(RESECTION),$(BUILD)/man/$$page,$(PAGE_DESTINATION)) || exit; \
	done; else echo "The manual pages are left out: $(NO_PAGES)." >&2; fi
	@if [ -z "$(LUA_MODULE)" ]; then \
		echo "The Lua module is left out: it needs x86-64, glibc 2.35 and LuaJIT's headers." >&2; \
	elif [ -e $(MODULE_DESTINATION) ] && ! $(MODULE_IS_OURS); then \
		echo "The Lua module is left out: another misc.so is there; set LUADIR." >&2; \
	else install -D -m 644 $(LUA_MODULE) $(MODULE_DESTINATION); fi

uninstall:
	rm -f $(call destination,$(BINDIR)/$(PROGRAM))
	@rm -f $(call destination,$(BASHDIR)/$(PROGRAM)) $(call destination,$(ZSHDIR)/_$(PROGRAM))
	@rm -f $(UNIT_DESTINATION)
	@if $(MODULE_IS_OURS); then rm -f $(MODULE_DESTINATION); fi
	@for page in $(PAGES); do \
		if grep -qs '^\.\\" $(PACKAGE) ' $(PAGE_DESTINATION); then rm -f $(PAGE_DESTINATION); fi; \
	done

dist:
	@packaging/make-dist $(PACKAGE)-$(VERSION) "$(DISTDIR)"

# A package links to shared libraries, so that their security updates reach it.
$(BUILD)/perf-shared: SHARED_LIBS := 1
$(BUILD)/perf-shared: override LDFLAGS += -Wl,-z,relro,-z,now

deb: all $(BUILD)/perf-shared
	@rm -rf $(BUILD)/deb
	@$(MAKE) -s -o all install BINARY=$(BUILD)/perf-shared PREFIX=/usr PROGRAM=$(PACKAGE) \
		DESTDIR=$(BUILD)/deb/debian/$(PACKAGE)
	@packaging/make-deb $(PACKAGE) $(VERSION) $(BUILD)/deb "$(DISTDIR)"

test-install:
	@scripts/install-packages build bpf lua man deb
	scripts/test $(PYTEST_ARGUMENTS) tests/install
	@packaging/test-installs
