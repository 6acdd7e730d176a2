Name:           qctl
Version:        %{qctl_version}
Release:        1
Summary:        Apply Salt state trees to Qubes OS dom0 and its qubes
# qctl's own terms, and those of the libraries in its bundle.
License:        LicenseRef-qctl AND MIT AND ISC AND BSD-2-Clause AND Apache-2.0 AND MPL-2.0
BuildArch:      noarch
AutoReqProv:    no
Requires:       nodejs >= 20
# Node's ICU data, which Fedora only recommends.
Requires:       nodejs-full-i18n
# Fedora's nodejs has epoch 1, by which even an old one passes for 20.
Conflicts:      (nodejs >= 1:0 with nodejs < 1:20)
Recommends:     git

%description
qctl is a replacement for qubesctl. It reads the same settings, states and
pillar, takes the same command lines, and can be installed beside it.
It needs Node.js 20 or later, and so the dom0 of Qubes OS 4.3.

%install
cp -a %{_sourcedir}/root/. %{buildroot}/

%files
%defattr(0644, root, root, 0755)
/usr/bin/qctl
%dir /usr/share/qctl
%attr(0755, root, root) /usr/share/qctl/qctl.js
/usr/share/qctl/api.js
/usr/share/qctl/dom0.js
/usr/share/qctl/package.json
/usr/share/qctl/sandbox.js
/usr/share/qctl/*worker.js
/usr/share/qctl/targets
/usr/share/qctl/types
/usr/share/qctl/vendor
/usr/share/qctl/view.mjs
/usr/share/bash-completion/completions/qctl
/usr/share/zsh/site-functions/_qctl
%doc /usr/share/man/man1/qctl.1.gz
%doc /usr/share/doc/qctl
%license /usr/share/licenses/qctl
