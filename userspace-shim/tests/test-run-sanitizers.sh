#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR MIT
# Needs: clang-19 libclang-rt-19-dev
# Sanitized programs give the same verdicts under ashlar run as without it.
# shellcheck disable=SC2016 # Child shells expand what is in single quotes.
# shellcheck source=userspace-shim/tests/lib.sh
. "$(dirname "$0")/lib.sh"

sources=$top/userspace-shim/tests/tools
ashlar=$O/ashlar
export TMPDIR=$tmp {A,L,M,T}SAN_OPTIONS=symbolize=0
cd "$tmp" || exit
printf 'all:\n\t@./faults $(MISTAKE)\n' >Makefile

# Older runtimes cannot place their shadow under a newer kernel's randomisation.
verdict() {
	local status=0

	setarch -R "$@" <<<x 2>stderr || status=$?
	echo "status $status"
	grep -oE '(ERROR|WARNING): \w+Sanitizer: [a-z-]+' stderr || true
}

compile() {
	"$@" -D_GNU_SOURCE -pthread "$sources/faults.c" -o faults
}

# unchanged COMMAND...
unchanged() {
	equal "$(verdict "$ashlar" run -- "$@")" "$(verdict "$@")"
}

# same_verdicts MISTAKE COMPILER...
same_verdicts() {
	local mistake

	compile "${@:2}"
	verdict ./faults "$1" | grep Sanitizer
	verdict ./faults none | grep 'status 0'
	for mistake in "$1" none; do
		unchanged ./faults "$mistake" '' 'a b'
		unchanged sh -c './faults "$0"; exit $?' "$mistake"
		unchanged make -s MISTAKE="$mistake"
	done
}
for case in leak:leak address:overflow thread:race; do
	for compiler in gcc clang-19; do
		check "$compiler -fsanitize=${case%:*}" \
			same_verdicts "${case#*:}" $compiler -fsanitize="${case%:*}"
	done
done
check "clang-19 -fsanitize=memory" same_verdicts uninitialised clang-19 -fsanitize=memory
check "clang's shared runtime" same_verdicts leak clang-19 -fsanitize=address \
	-shared-libsan -Wl,-rpath,"$(dirname "$(clang-19 -print-file-name=libclang_rt.asan-x86_64.so)")"

static_runtime() {
	compile gcc -fsanitize=address -static-libasan
	equal "$(verdict "$ashlar" run -- ./faults leak | tail -n 2)" \
		"$(verdict ./faults leak | tail -n 2)"
}
check "gcc's static runtime" static_runtime

compile gcc -fsanitize=address || exit

other_starts() {
	local loader

	loader=$(readelf -l faults | sed -n 's/.*interpreter: \(.*\)]/\1/p')
	equal "$(verdict "$ashlar" run -- "$loader" ./faults leak | tail -n 4)" \
		"$(verdict ./faults leak | tail -n 4)"
	echo "#!$tmp/faults leak" >script
	chmod +x script
	equal "$(verdict "$ashlar" run -- ./script word | tail -n +2)" \
		"$(verdict ./script word | tail -n +2)"
}
check "started by the loader, or as a script's interpreter" other_starts

other_preloads() {
	local runtime

	runtime=$(gcc -print-file-name=libasan.so)
	verdict "$ashlar" run -- LD_PRELOAD="$runtime libm.so.6" ./faults leak >out
	grep -F "LD_PRELOAD=$runtime:libm.so.6" out
	grep LeakSanitizer out
}
check "other preloaded libraries stay" other_preloads

awkward_path() {
	mkdir 'a b'
	cp "$ashlar" "$O"/libashlar-{malloc,gcc}.so 'a b'
	ashlar='a b/ashlar' unchanged ./faults leak
}
check "from a path that LD_PRELOAD cannot hold" awkward_path

never_twice() {
	compile gcc -fsanitize=leak
	verdict env LD_PRELOAD="$O/libashlar-gcc.so" ./faults dlopen "$O/libashlar-malloc.so" >out
	equal "$(grep -c LD_PRELOAD= out)" 1
	grep 'status 0' out
}
check "dlopen() does not start a program again" never_twice

says_so() {
	"$ashlar" run -- ./faults none </dev/null 2>&1 | grep "warning: .* sanitizer's malloc"
	fails "$ashlar" race -- ./faults none 2>stderr
	grep "sanitizer's malloc" stderr
}
check "run warns of such a command, and race refuses it" says_so

undefined_stays() {
	compile gcc -fsanitize=undefined
	verdict "$ashlar" run -- ./faults none | grep libashlar-malloc
}
check "UBSan has no allocator, so its programs stay on Ashlar" undefined_stays
