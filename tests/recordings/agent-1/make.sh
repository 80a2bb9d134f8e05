#!/bin/sh
# Usage, as root on x86-64: make.sh BUILT-TREE OUTPUT.tar.xz
# Leaves an agent's folder with unsent pieces, in namespaces that hide this machine's names.
set -eu
if [ $$ != 1 ]; then
	exec unshare --mount --uts --pid --net --fork --mount-proc "$0" "$(realpath "$1")" \
		"$(realpath "$2")"
fi
here=$(dirname "$(realpath "$0")")
hostname example
mount -t tmpfs none /opt
cp "$1/perf" "$here/../version-1/app.c" /opt
cd /opt
gcc -O1 -fomit-frame-pointer -static -nostdlib -Wl,--build-id,-z,noseparate-code app.c -o app

# Without privileges it keeps nothing of the kernel's, and without a network it sends nothing.
for _ in 1 2; do
	setpriv --bounding-set=-all --inh-caps=-all ./perf agent --dir folder --interval 0.1s -F 500 \
		--push http://127.0.0.1:4040 /opt/app
done
./perf --buildid-dir folder/binaries buildid-cache -p '[vdso]'
release=$(uname -r)
neutral=$(echo "6.1.0-example-kernel-release-of-any-length" | cut -c1-${#release})
sed -i "s/$release/$neutral/g" folder/piece-*
tar -cJf "$2" --owner=0 --group=0 --numeric-owner folder
